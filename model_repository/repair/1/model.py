from pathlib import Path

from postedit_ensemble.steps.repair import Repair
from postedit_ensemble.steps.work import Step
from postedit_ensemble.triton import StepModel, infer


class TritonPythonModel(StepModel):
    def load(self, folder: Path) -> Step:
        return Repair(infer)
