"""How ONNX Runtime is started, on how many cores, and which work gets them first."""

import contextlib
import ctypes
import math
import os
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from postedit_ensemble.cgroups import cpu_limit

_CPU_LIMIT = cpu_limit()
_WORTH_TWO = 1_500_000  # bytes of weights; a smaller product is done before a second thread has woken
_BULK_NICENESS = 10  # a tenth of a core beside an interactive thread, and all of one that is idle


class _Thread(threading.local):
    is_bulk = False


_thread = _Thread()
_workers: set[int] = set()  # the interactive ones of this process


def cores() -> int:
    """The cores that this process may use, within a container's CPU limit."""
    return math.ceil(min(len(os.sched_getaffinity(0)), _CPU_LIMIT))


_HAS_TWO_CORES = cores() > 1


def is_bulk() -> bool:
    """Whether the work that this thread hands on is to wait for interactive work."""
    return _thread.is_bulk


@contextlib.contextmanager
def handing_on(bulk: bool) -> Iterator[None]:
    before, _thread.is_bulk = _thread.is_bulk, bulk
    try:
        yield
    finally:
        _thread.is_bulk = before


def keep_to_bulk() -> None:
    """For good, since a thread may not raise its priority again. Linux then shares the cores out among all models."""
    _thread.is_bulk = True
    usual = os.getpriority(os.PRIO_PROCESS, os.getpid())
    os.setpriority(os.PRIO_PROCESS, threading.get_native_id(), usual + _BULK_NICENESS)


@contextlib.contextmanager
def working() -> Iterator[None]:
    """Says that this thread keeps a core busy."""
    if not is_bulk():
        _workers.add(threading.get_ident())
    try:
        yield
    finally:
        _workers.discard(threading.get_ident())


def is_alone() -> bool:
    """Whether this thread does its process's only interactive work, and so may take a second core."""
    return len(_workers) == 1 and not _thread.is_bulk and _HAS_TWO_CORES


class Threads:
    """Some for interactive work, and as many for bulk."""

    def __init__(self, count: int) -> None:
        self._pools = ThreadPoolExecutor(count), ThreadPoolExecutor(count, initializer=keep_to_bulk)

    def submit[Result](self, action: Callable[[], Result]) -> Future[Result]:
        return self._pools[is_bulk()].submit(action)

    def close(self) -> None:
        for pool in self._pools:
            pool.shutdown()


class Session:
    """A product for threads to share. Each runs it on one core, but an interactive one that works alone takes two.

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


def free_memory() -> None:
    """Gives back what loading has left in the heap."""
    ctypes.CDLL(None).malloc_trim(0)


def open_session(path: Path, threads: int = 1) -> Any:
    import onnxruntime  # most steps run no graph, and each is a process

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.enable_cpu_mem_arena = options.enable_mem_pattern = False  # these would grow in each session
    # A thread that spins takes the core from the one that it waits for, whenever the machine has other work.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    return onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
