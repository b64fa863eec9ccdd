from pathlib import Path

from postedit_ensemble.steps.preprocess import prepare_post_edit
from postedit_ensemble.steps.work import Step
from postedit_ensemble.triton import StepModel


class TritonPythonModel(StepModel):
    def load(self, folder: Path) -> Step:
        return prepare_post_edit
