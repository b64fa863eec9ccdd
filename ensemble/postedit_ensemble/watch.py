"""Notices from outside Triton that a step has died or hangs. Triton itself stays healthy by its own account."""

import time

from postedit_ensemble.board import Board

SILENT_SECONDS = 30
_LOOK_SECONDS = 0.1


class Watch:
    """Silence is counted in looks and not by the clock, which runs on while a container or a machine is paused."""

    def __init__(self, board: Board) -> None:
        self._board, self._beats, self._silent = board, dict[int, int](), dict[int, int]()

    def look(self) -> str | None:
        """Waits a moment, and then names the fault if there is one."""
        time.sleep(_LOOK_SECONDS)
        if dead := self._board.dead():
            return f"the process of the model {dead[0]} died, perhaps for lack of memory"
        before, self._beats = self._beats, self._board.beats()
        self._silent = {row: self._silent.get(row, 0) + 1 for row, n in self._beats.items() if n == before.get(row)}
        for row, looks in self._silent.items():
            if looks * _LOOK_SECONDS >= SILENT_SECONDS:
                step = self._board.step(row)
                silent = "Triton" if step == "monitor" else f"the model {step}"  # the monitor beats through Triton
                return f"{silent} has not responded for {SILENT_SECONDS} seconds"
        return None
