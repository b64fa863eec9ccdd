"""How ONNX Runtime is started, and on how many cores."""

import contextlib
import math
import os
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import onnxruntime
from numpy.typing import NDArray

_workers: set[int] = set()  # of this process, whose models all share its cores


def cores() -> int:
    """The cores that this process may use, within a container's CPU limit."""
    count = len(os.sched_getaffinity(0))
    limit = Path("/sys/fs/cgroup/cpu.max")
    quota, period = limit.read_text(encoding="ascii").split() if limit.exists() else ("max", "")
    return count if quota == "max" else min(count, math.ceil(int(quota) / int(period)))


@contextlib.contextmanager
def working() -> Iterator[None]:
    """Says that this thread keeps a core busy."""
    _workers.add(threading.get_ident())
    try:
        yield
    finally:
        _workers.discard(threading.get_ident())


class Session:
    """A graph for threads to share. Each runs it on one core, but a thread that works alone takes two.

    ONNX Runtime fixes a session's threads when it opens, and a second one halves the throughput of a busy
    server, so the graph is opened twice. The sums are integers, and the same either way.
    """

    def __init__(self, path: Path) -> None:
        # The wrapper's checks take longer than a small product does.
        self._narrow = open_session(path)._sess
        self._wide = open_session(path, threads=2)._sess if cores() > 1 else self._narrow

    def run(self, output: str, inputs: dict[str, NDArray[Any]]) -> NDArray[Any]:
        result: NDArray[Any] = (self._wide if len(_workers) == 1 else self._narrow).run([output], inputs, None)[0]
        return result


def open_session(path: Path, threads: int = 1) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.enable_cpu_mem_arena = options.enable_mem_pattern = False  # these would grow in each session
    options.add_session_config_entry("session.force_spinning_stop", "1")  # the next graph's thread needs the core
    return onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
