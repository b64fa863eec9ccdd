"""How many cores there are, and which work gets them first."""

import contextlib
import ctypes
import math
import os
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor

from postedit_ensemble.cgroups import cpu_limit

_CPU_LIMIT = cpu_limit()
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


def free_memory() -> None:
    """Gives back what loading has left in the heap."""
    ctypes.CDLL(None).malloc_trim(0)
