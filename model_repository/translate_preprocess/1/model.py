from pathlib import Path

from postedit_ensemble.steps.preprocess import PrepareTranslation
from postedit_ensemble.steps.work import Step
from postedit_ensemble.triton import StepModel


class TritonPythonModel(StepModel):
    def load(self, folder: Path) -> Step:
        return PrepareTranslation(folder.parent)
