"""Runs a `backend: "onnxruntime"` model on the embedded Triton, which lacks the native backend."""

from concurrent.futures import Future
from pathlib import Path

from postedit_ensemble.runtime import Threads, cores, open_session
from postedit_ensemble.steps.work import Tensors


class RunGraph:
    """A request a core, which for graphs of this size is faster than all cores on each."""

    def __init__(self, path: Path) -> None:
        self._session = open_session(path)
        self._outputs = [output.name for output in self._session.get_outputs()]
        self._threads = Threads(cores())

    def __call__(self, inputs: Tensors, _: dict[str, object]) -> Future[Tensors]:
        return self._threads.submit(lambda: dict(zip(self._outputs, self._session.run(None, inputs), strict=True)))

    def close(self) -> None:
        self._threads.close()
