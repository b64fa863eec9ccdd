"""The one module that speaks Triton's Python backend API."""

import json
import os
import sys
import threading
import traceback
from collections.abc import Callable
from concurrent.futures import Future
from functools import cache, partial
from pathlib import Path
from typing import Any, ClassVar

import triton_python_backend_utils as pb

from postedit.errors import InvalidInput, Overloaded, Timeout, Unavailable
from postedit.wire import EXPIRED, OVERLOADED
from postedit_ensemble import board, futures, staging
from postedit_ensemble.admission import Gate
from postedit_ensemble.runtime import Threads, free_memory, handing_on
from postedit_ensemble.steps.work import Step, Tensors

_METRICS_SECONDS = 0.25
_COUNTERS = ("_total", "_bucket", "_count", "_sum")


class StepModel:
    """The base of each `TritonPythonModel`. Every request gets its own answer, when its step has one."""

    gate: ClassVar[Gate]  # a process has one model

    def load(self, folder: Path) -> Step:
        """`folder` is the model's own, in the repository."""
        raise NotImplementedError

    def initialize(self, arguments: dict[str, str]) -> None:
        name = arguments["model_name"]
        self._board = board.Member(board.default_path(), name)
        StepModel.gate = Gate(self._board, name.removesuffix("_preprocess") if name.endswith("_preprocess") else None)
        try:
            self._step = self.load(staging.real_folder(Path(arguments["model_repository"])))
        except BaseException:
            self._board.close()  # it has not died: if this was a reload, the model before it serves on
            raise
        free_memory()
        self._board.beat()
        # The first and last steps work as they are called. Without threads, requests would wait for them unbounded
        # in Triton's own queue, and a sentence would wait for a document.
        self._threads = Threads(1) if name.endswith("process") else None
        self._stopping = threading.Event()
        self._reporter = threading.Thread(target=self._report, daemon=True)
        self._reporter.start()

    def execute(self, requests: list[Any]) -> None:
        for request in requests:
            outputs = futures.start(partial(self._run, request))
            outputs.add_done_callback(partial(_answer, request.get_response_sender(), request.requested_output_names()))

    def finalize(self) -> None:
        if self._threads:
            self._threads.close()
        if close := getattr(self._step, "close", None):
            close()
        self._stopping.set()
        self._reporter.join()
        self._board.close()

    def _run(self, request: Any) -> Tensors | Future[Tensors]:
        try:
            parameters = json.loads(request.parameters())
        except ValueError:
            raise InvalidInput("an option is not valid UTF-8") from None
        inputs = {tensor.name(): tensor.as_numpy().copy() for tensor in request.inputs()}
        call = partial(self._step, inputs, parameters)

        def run(lane: board.Lane) -> Tensors | Future[Tensors]:
            with handing_on(bulk=lane == "bulk"):
                return futures.then(self._threads.submit(call), lambda outputs: outputs) if self._threads else call()

        return self.gate.through(run, inputs, parameters)

    def _report(self) -> None:
        """Puts the step's own metrics on the board, and a sign of life."""
        read: Callable[[], dict[str, int]] = getattr(self._step, "metrics", dict)
        last = dict.fromkeys(read(), 0)
        while not self._stopping.wait(_METRICS_SECONDS):
            self._board.beat()
            for name, value in read().items():
                self._board.add(name, value - last[name])
                last[name] = value
        for name, value in last.items():
            self._board.add(name, 0 if name.endswith(_COUNTERS) else -value)


class MonitorModel(StepModel):
    """Owns every metric, since a model that is reloaded would take its successor's with it when it ends."""

    def load(self, folder: Path) -> Step:
        from postedit_ensemble.steps.monitor import Monitor

        self._monitor = Monitor(self._board)
        return self._monitor

    def _report(self) -> None:
        @cache
        def family(name: str) -> Any:
            kind = pb.MetricFamily.COUNTER if name.endswith(_COUNTERS) else pb.MetricFamily.GAUGE
            return pb.MetricFamily(name, name.replace("_", " "), kind)

        metrics, last = dict[str, Any](), dict[str, float]()
        while not self._stopping.wait(_METRICS_SECONDS):
            self._board.beat()  # each metric below waits for Triton, so this stops when Triton hangs
            for series, value in self._monitor.series().items():
                if series not in metrics:
                    name, *labels = series.split()
                    metrics[series] = family(name).Metric(dict(label.split("=") for label in labels))
                    last[series] = metrics[series].value()
                if not series.split()[0].endswith(_COUNTERS):
                    metrics[series].set(value)
                elif value > last[series]:
                    metrics[series].increment(value - last[series])
                last[series] = value
        metrics.clear()  # Triton wants them gone before their families


def infer(model: str, inputs: Tensors, parameters: dict[str, object] | None = None) -> Tensors:
    """Calls another model of the repository."""
    tensors = [pb.Tensor(name, array) for name, array in inputs.items()]
    parameters = StepModel.gate.pass_for_call() | (parameters or {})
    request = pb.InferenceRequest(model_name=model, requested_output_names=[], inputs=tensors, parameters=parameters)
    response = request.exec()
    if response.has_error():
        message = response.error().message()
        if EXPIRED in message:
            raise Timeout(message.partition(EXPIRED)[2])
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
    try:
        sender.send(response, flags=pb.TRITONSERVER_RESPONSE_COMPLETE_FINAL)
    except pb.TritonModelException as error:
        if "shared memory" not in str(error):
            raise
        # No error can be sent in its place, so only a restart tells the caller.
        print(f"postedit: /dev/shm has no room for an answer. {error}", file=sys.stderr, flush=True)
        os._exit(1)


def _triton_error(error: Exception) -> Any:
    if isinstance(error, InvalidInput):
        return pb.TritonError(str(error), pb.TritonError.INVALID_ARG)
    if isinstance(error, Overloaded | Timeout | Unavailable):
        prefix = OVERLOADED if isinstance(error, Overloaded) else EXPIRED if isinstance(error, Timeout) else ""
        return pb.TritonError(prefix + str(error), pb.TritonError.UNAVAILABLE)
    # The log gets the place but not the message, which may quote a user's text.
    pb.Logger.log_error("".join([*traceback.format_tb(error.__traceback__), type(error).__name__]))
    return pb.TritonError(f"internal error: {error!a}", pb.TritonError.INTERNAL)
