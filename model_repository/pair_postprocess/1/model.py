from pathlib import Path

from postedit_ensemble.steps.postprocess import finish_pairs
from postedit_ensemble.steps.work import Step
from postedit_ensemble.triton import StepModel


class TritonPythonModel(StepModel):
    def load(self, folder: Path) -> Step:
        return finish_pairs
