"""How a peer uses the machine, and the search for its best way."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache

_SMALLEST_BATCH, _LARGEST_BATCH = 64, 65536


@dataclass(frozen=True)
class Layout:
    device: str
    precision: str
    workers: int
    threads: int  # of each
    batch: int  # tokens; 0 for a peer that gets one item a call

    def __str__(self) -> str:
        batches = f", batches of {self.batch:,} tokens" * bool(self.batch)
        return f"{self.precision}, {self.workers} × {self.threads} threads{batches}"


def splits(device: str, precisions: Sequence[str], cores: int, batch: int) -> list[Layout]:
    if device == "cuda":
        shapes = [(workers, 1) for workers in ((1, 2) if batch else (1,))]
    else:
        shapes = [(cores // threads if batch else 1, threads) for threads in range(1, cores + 1) if not cores % threads]
    return [Layout(device, precision, *shape, batch) for precision in precisions for shape in shapes]


def fastest(candidates: Sequence[Layout], measure: Callable[[Layout], float]) -> Layout:
    seconds = cache(measure)
    best = min(candidates, key=seconds)
    for factor in (2, 0.5):
        while _SMALLEST_BATCH <= (batch := int(best.batch * factor)) <= _LARGEST_BATCH:
            if seconds(other := replace(best, batch=batch)) >= seconds(best):
                break
            best = other
    return best
