"""What the steps of one Triton know of each other: who lives, how much work each holds, and what each has counted.

Every step is a process, so this is a mapped file with a row for each. A step writes only its own row, and holds a lock
on it, which the kernel drops if it dies.
"""

import contextlib
import fcntl
import mmap
import os
import secrets
import tempfile
import threading
import time
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal, get_args

import numpy as np
from numpy.typing import NDArray

from postedit.errors import Unavailable

Lane = Literal["editing", "short", "bulk"]
LANES: tuple[Lane, ...] = get_args(Lane)
PATH_VARIABLE = "POSTEDIT_BOARD"
DRAIN_SECONDS = 90

_ROWS, _SERIES = 64, 512
_QUIET_SECONDS = 0.5  # a request between two steps is in neither's row
_ROW = np.dtype(
    [
        ("step", "S64"),
        ("beats", "i8"),
        ("held", "f8", len(LANES)),
        ("used", "i8"),
        ("names", "S96", _SERIES),
        ("values", "f8", _SERIES),
    ]
)
_LAYOUT = np.dtype([("token", "S32"), ("closed", "i8"), ("rows", _ROW, _ROWS)])


def default_path() -> Path:
    """A step's parent is its Triton."""
    return Path(os.environ.get(PATH_VARIABLE) or Path(tempfile.gettempdir(), f"postedit-{os.getppid()}.board"))


class Board:
    def __init__(self, path: Path) -> None:
        self._path, self._file = path, os.open(path, os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW, 0o600)
        if os.fstat(self._file).st_uid != os.geteuid():
            raise Unavailable(f"{path} belongs to another user")
        os.posix_fallocate(self._file, 0, _LAYOUT.itemsize)  # a full disk is then an error here, and no crash later
        self._all: NDArray[Any] = np.ndarray((), _LAYOUT, mmap.mmap(self._file, _LAYOUT.itemsize))
        self._rows = self._all["rows"]
        self._own: int | None = None

    @property
    def token(self) -> str:
        """A secret of this server's steps."""
        return str(self._all["token"].item().decode())

    @property
    def is_closed(self) -> bool:
        return bool(self._all["closed"])

    def held(self, lane: Lane) -> float:
        return float(self._rows["held"][:, LANES.index(lane)].sum())

    def totals(self) -> dict[str, float]:
        totals = defaultdict[str, float](float)
        for row in self._rows:
            for name, value in zip(row["names"][: row["used"]], row["values"], strict=False):
                totals[name.decode()] += float(value)
        return totals

    def dead(self) -> list[str]:
        """It does not wait for the board's lock, whose holder may be the step that hangs."""
        with contextlib.suppress(BlockingIOError), self._alone(fcntl.LOCK_NB):
            return [step.decode() for at, step in enumerate(self._rows["step"]) if step and not self._lives(at)]
        return []

    def step(self, row: int) -> str:
        return str(self._rows["step"][row].decode())

    def beats(self) -> dict[int, int]:
        """By row, of the steps that have loaded. Each count rises for as long as its process runs."""
        return {at: int(count) for at, count in enumerate(self._rows["beats"]) if count}

    def drain(self) -> None:
        """Closes the server to new requests, and waits for those that it has admitted."""
        self._all["closed"] = True
        start = busy = time.monotonic()
        while (now := time.monotonic()) < min(start + DRAIN_SECONDS, busy + _QUIET_SECONDS) and not self.dead():
            busy = now if self._rows["held"].any() else busy
            time.sleep(0.02)

    def close(self) -> None:
        os.close(self._file)

    def _lives(self, row: int) -> bool:
        if row == self._own:
            return True
        try:
            fcntl.lockf(self._file, fcntl.LOCK_EX | fcntl.LOCK_NB, 1, row)
        except OSError:
            return True
        fcntl.lockf(self._file, fcntl.LOCK_UN, 1, row)
        return False

    @contextlib.contextmanager
    def _alone(self, flags: int = 0) -> Iterator[None]:
        fcntl.flock(self._file, fcntl.LOCK_EX | flags)
        try:
            yield
        finally:
            fcntl.flock(self._file, fcntl.LOCK_UN)


class Member(Board):
    """The board as a step has it. A row's counts outlive the step, so that no total falls when one is reloaded."""

    def __init__(self, path: Path, step: str) -> None:
        super().__init__(path)
        self._lock = threading.RLock()
        with self._alone():
            free = [at for at in range(_ROWS) if not self._lives(at)]
            if len(free) == _ROWS:  # what is there is from an earlier server
                self._all[...] = np.zeros((), _LAYOUT)
                self._all["token"] = secrets.token_hex(16)
            self._own = next(at for name in (step.encode(), b"") for at in free if self._rows["step"][at] == name)
            fcntl.lockf(self._file, fcntl.LOCK_EX, 1, self._own)
            self._row = self._rows[self._own]
            self._row["step"], self._row["beats"], self._row["held"] = step, 0, 0
        self._places = {name.decode(): at for at, name in enumerate(self._row["names"][: self._row["used"]])}

    def beat(self) -> None:
        self._row["beats"] += 1

    def hold(self, lane: Lane, amount: int) -> None:
        with self._lock:
            self._row["held"][LANES.index(lane)] += amount

    def add(self, metric: str, amount: float, **labels: str) -> None:
        name = " ".join([metric, *map("=".join, labels.items())])
        with self._lock:
            if name not in self._places:
                self._places[name] = place = len(self._places)
                self._row["names"][place] = name
                self._row["used"] += 1
            self._row["values"][self._places[name]] += amount

    def dead(self) -> list[str]:
        with self._lock:  # the file's locks do not keep a process's own threads apart
            return super().dead()

    def close(self) -> None:
        with self._alone():
            self._row["step"], self._row["beats"] = "", 0
            if not any(self._lives(at) for at in range(_ROWS) if at != self._own):
                self._path.unlink(missing_ok=True)
        super().close()
