"""The one module that speaks Triton's Python backend API."""

import json
import threading
import traceback
from collections.abc import Callable
from concurrent.futures import Future
from functools import partial
from pathlib import Path
from typing import Any

import triton_python_backend_utils as pb

from postedit.errors import InvalidInput, Overloaded, Timeout, Unavailable
from postedit.wire import EXPIRED, OVERLOADED
from postedit_ensemble import futures
from postedit_ensemble.steps.work import Step, Tensors

_METRICS_SECONDS = 0.5


class StepModel:
    """The base of each `TritonPythonModel`. Every request gets its own answer, when its step has one."""

    def load(self, folder: Path) -> Step:
        """`folder` is the model's own, in the repository."""
        raise NotImplementedError

    def initialize(self, arguments: dict[str, str]) -> None:
        self._step = self.load(Path(arguments["model_repository"]))
        self._stopping = threading.Event()
        self._reporter = threading.Thread(target=self._report, daemon=True)
        self._reporter.start()

    def execute(self, requests: list[Any]) -> None:
        for request in requests:
            outputs = futures.start(partial(self._run, request))
            outputs.add_done_callback(partial(_answer, request.get_response_sender(), request.requested_output_names()))

    def finalize(self) -> None:
        self._stopping.set()
        self._reporter.join()
        if close := getattr(self._step, "close", None):
            close()

    def _run(self, request: Any) -> Tensors | Future[Tensors]:
        try:
            parameters = json.loads(request.parameters())
        except ValueError:
            raise InvalidInput("an option is not valid UTF-8") from None
        return self._step({tensor.name(): tensor.as_numpy().copy() for tensor in request.inputs()}, parameters)

    def _report(self) -> None:
        read: Callable[[], dict[str, int]] = getattr(self._step, "metrics", dict)
        last = dict.fromkeys(read(), 0)
        kinds = {name: pb.MetricFamily.COUNTER if name.endswith("_total") else pb.MetricFamily.GAUGE for name in last}
        families = {name: pb.MetricFamily(name, name.replace("_", " "), kind) for name, kind in kinds.items()}
        metrics = {name: family.Metric() for name, family in families.items()}
        while metrics and not self._stopping.wait(_METRICS_SECONDS):
            for name, value in read().items():
                metrics[name].increment(value - last[name])
                last[name] = value
        metrics.clear()  # Triton wants them gone before their families


class OnnxModel(StepModel):
    def load(self, folder: Path) -> Step:
        from postedit_ensemble.steps.onnx import RunGraph  # only this model needs ONNX Runtime in memory

        return RunGraph(folder / "1/model.onnx")


def infer(model: str, inputs: Tensors, parameters: dict[str, object] | None = None) -> Tensors:
    """Calls another model of the repository."""
    tensors = [pb.Tensor(name, array) for name, array in inputs.items()]
    request = pb.InferenceRequest(
        model_name=model, requested_output_names=[], inputs=tensors, parameters=parameters or {}
    )
    response = request.exec()
    if response.has_error():
        message = response.error().message()
        for prefix, kind in ((OVERLOADED, Overloaded), (EXPIRED, Timeout)):
            if prefix in message:
                raise kind(message.partition(prefix)[2])
        raise Unavailable(f"{model} failed: {message}")
    return {tensor.name(): tensor.as_numpy().copy() for tensor in response.output_tensors()}


def _answer(sender: Any, wanted: set[str], outputs: Future[Tensors]) -> None:
    """The stub crashes if it has to drop an output that was not asked for."""
    try:
        response = pb.InferenceResponse(
            [pb.Tensor(*output) for output in outputs.result().items() if output[0] in wanted]
        )
    except Exception as error:
        response = pb.InferenceResponse(error=_triton_error(error))
    sender.send(response, flags=pb.TRITONSERVER_RESPONSE_COMPLETE_FINAL)


def _triton_error(error: Exception) -> Any:
    if isinstance(error, InvalidInput):
        return pb.TritonError(str(error), pb.TritonError.INVALID_ARG)
    if isinstance(error, Overloaded | Timeout | Unavailable):
        prefix = OVERLOADED if isinstance(error, Overloaded) else EXPIRED if isinstance(error, Timeout) else ""
        return pb.TritonError(prefix + str(error), pb.TritonError.UNAVAILABLE)
    # The log gets the place but not the message, which may quote a user's text.
    pb.Logger.log_error("".join([*traceback.format_tb(error.__traceback__), type(error).__name__]))
    return pb.TritonError(f"internal error: {error!a}", pb.TritonError.INTERNAL)
