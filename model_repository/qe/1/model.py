from pathlib import Path

from postedit_ensemble.steps.qe import Estimate
from postedit_ensemble.steps.work import Step
from postedit_ensemble.triton import StepModel


class TritonPythonModel(StepModel):
    def load(self, folder: Path) -> Step:
        return Estimate(folder.parent)
