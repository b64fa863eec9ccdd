"""The step that speaks for the whole server: it says whether all the others live, and has their metrics."""

import time

import numpy as np

from postedit.errors import Unavailable
from postedit_ensemble.board import LANES, Board
from postedit_ensemble.runtime import cores
from postedit_ensemble.steps.work import Tensors


class Monitor:
    """Triton's own health endpoints answer 200 even when a step is dead."""

    def __init__(self, board: Board) -> None:
        self._board, self._cores, self._start = board, cores(), int(time.time())

    def __call__(self, _: Tensors, __: dict[str, object]) -> Tensors:
        if dead := self._board.dead():
            raise Unavailable(f"the process of {', '.join(dead)} has died")
        return {"state": np.array([b"stopping" if self._board.is_closed else b"ready"], dtype=object)}

    def series(self) -> dict[str, float]:
        """Each is named as on the board: the metric, and then each label as NAME=VALUE."""
        queues = {f"postedit_queue_seconds lane={lane}": self._board.held(lane) / 1000 / self._cores for lane in LANES}
        own = {"postedit_dead_steps": len(self._board.dead()), "postedit_start_time_seconds": self._start}
        return self._board.totals() | queues | own
