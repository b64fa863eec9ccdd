from pathlib import Path

from postedit_ensemble.steps.ape import PostEdit
from postedit_ensemble.steps.work import Step
from postedit_ensemble.triton import StepModel


class TritonPythonModel(StepModel):
    def load(self, folder: Path) -> Step:
        return PostEdit(folder.parent)
