"""A second core for a thread that works alone: a helper takes pieces of each product while that thread takes others.

A product is over before a sleeping thread has woken, so the helper stays awake between them. It offers its core all the
while, and is waited for only over a piece that it has begun.
"""

import threading
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import types
from numba.extending import intrinsic

from postedit_ensemble.arrays import Ints
from postedit_ensemble.runtime import is_alone
from postedit_ensemble.search.kernels import kernel
from postedit_ensemble.search.simd import call

# A job is an array: the pieces that nobody has taken, those that are not done, and from TASK on what they are.
_UNTAKEN, _UNDONE, TASK, _SIZE = 0, 1, 2, 16
_SPINS, _YIELDS = 20_000, 2000  # each about half a millisecond


class Helper:
    """`assist` is a kernel that works on a job's pieces for as long as they keep coming."""

    def __init__(self, assist: Callable[[Ints], None]) -> None:
        self._assist, self._job = assist, np.zeros(_SIZE, np.int64)
        self._in_use, self._awake = threading.Lock(), threading.Event()
        self._thread = threading.Thread(target=self._work, daemon=True)

    def run[Result](self, action: Callable[..., Result], *arguments: object) -> Result:
        """Calls a kernel with a job as its last argument."""
        if not (is_alone() and self._in_use.acquire(blocking=False)):
            return action(*arguments, np.zeros(_SIZE, np.int64))
        try:
            if not self._awake.is_set():
                self._awake.set()
                if not self._thread.ident:
                    self._thread.start()
            return action(*arguments, self._job)
        finally:
            self._in_use.release()

    def _work(self) -> None:
        while self._awake.wait():
            self._assist(self._job)
            self._awake.clear()


@kernel
def offer(job: Ints, pieces: int) -> None:
    """Once its task is written."""
    _atomic_add(job, _UNDONE, pieces)
    _atomic_swap(job, _UNTAKEN, pieces)


@kernel
def take(job: Ints) -> int:
    """A piece, counted from 1, or less if none is left. The task may be read only by a thread that holds one."""
    return _atomic_add(job, _UNTAKEN, -1)


@kernel
def finish(job: Ints) -> None:
    _atomic_add(job, _UNDONE, -1)


@kernel
def wait_until_done(job: Ints) -> None:
    spins = 0
    while _atomic_add(job, _UNDONE, 0):
        spins += 1
        if spins > _SPINS:
            _yield_core()


@kernel
def is_offered_soon(job: Ints) -> bool:
    for _ in range(_YIELDS):
        if _atomic_add(job, _UNTAKEN, 0) > 0:
            return True
        _yield_core()
    return False


def _atomic(operation: str) -> Callable[[Ints, int, int], int]:
    """Gives the value before."""

    def define(_: Any, job: Any, index: Any, value: Any) -> Any:
        def generate(context: Any, builder: Any, _: Any, values: Any) -> Any:
            pointer = builder.gep(context.make_array(job)(context, builder, values[0]).data, [values[1]])
            return builder.atomic_rmw(operation, pointer, values[2], "seq_cst")

        return types.int64(job, types.int64, types.int64), generate

    compiled: Callable[[Ints, int, int], int] = intrinsic(define)
    return compiled


_atomic_add, _atomic_swap = _atomic("add"), _atomic("xchg")
_yield_core: Callable[[], int] = intrinsic(
    lambda _: (types.int32(), lambda context, builder, *_: call(builder, "sched_yield", ir.IntType(32)))
)
