from pathlib import Path

from postedit_ensemble.steps.refine import PrepareRefinement
from postedit_ensemble.steps.work import Step
from postedit_ensemble.triton import StepModel


class TritonPythonModel(StepModel):
    def load(self, folder: Path) -> Step:
        return PrepareRefinement(folder.parent)
