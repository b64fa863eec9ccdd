"""A linear layer in int8: its ONNX graph in ONNX Runtime, or its weights in our own kernel where that is faster."""

import threading
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from postedit_ensemble.arrays import Bytes, Floats
from postedit_ensemble.runtime import free_memory, is_alone
from postedit_ensemble.search import avx2
from postedit_ensemble.search.kernels import Quantized, Sums

_WORTH_TWO = 1_500_000  # bytes of weights; a smaller product is done before a second thread has woken


class Product:
    """The kernel that reads its integer sums applies the scales, at no cost."""

    def __init__(self, path: Path, columns: Floats) -> None:
        self._columns = columns
        self._sums: Callable[[Bytes], NDArray[np.int32]]
        if avx2.IS_FASTEST:
            weights = np.asarray(np.memmap(weights_file(path), np.int8, "r")).reshape(-1, columns.shape[1])
            self._sums = partial(avx2.product, avx2.pack(weights))
        else:
            self._sums = _Sessions(path)

    def __call__(self, x: Quantized) -> Sums:
        return self._sums(x[0]), x[1], self._columns


class _Sessions:
    """A graph for threads to share. Each runs it on one core, but an interactive one that works alone takes two.

    ONNX Runtime fixes a session's threads when it opens, and a second one halves the throughput of a busy server, so
    the graph is opened for each use when that first comes. The sums are integers, and the same either way.
    """

    def __init__(self, path: Path) -> None:
        self._path, self._opened, self._lock = path, dict[int, Any](), threading.Lock()
        self._widest = 2 if weights_file(path).stat().st_size > _WORTH_TWO else 1

    def __call__(self, x: NDArray[Any]) -> NDArray[Any]:
        threads = self._widest if is_alone() else 1
        result: NDArray[Any] = (self._opened.get(threads) or self._open(threads)).run(["sums"], {"x": x}, None)[0]
        return result

    def _open(self, threads: int) -> Any:
        with self._lock:
            if threads not in self._opened:  # the wrapper's checks take longer than a small product does
                self._opened[threads] = open_session(self._path, threads)._sess
                free_memory()
        return self._opened[threads]


def weights_file(graph: Path) -> Path:
    """Where a graph keeps its large tensors, as bare bytes."""
    return graph.with_suffix(".data")


def open_session(path: Path, threads: int = 1) -> Any:
    import onnxruntime  # most steps run no graph, and each is a process

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.enable_cpu_mem_arena = options.enable_mem_pattern = False  # these would grow in each session
    # A thread that spins takes the core from the one that it waits for, whenever the machine has other work.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    return onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
