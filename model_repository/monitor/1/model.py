from postedit_ensemble.triton import MonitorModel


class TritonPythonModel(MonitorModel):
    pass
