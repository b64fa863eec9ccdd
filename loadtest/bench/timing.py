"""Systems take turns on the same slices of items."""

import statistics
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

TURNS = 3

type System[Item] = Callable[[Sequence[Item]], Sequence[Any]]  # gives an output for each item


@dataclass
class Runs:
    seconds: list[float] = field(default_factory=list)  # of each turn
    outputs: list[Any] = field(default_factory=list)

    @property
    def rate(self) -> float:
        return len(self.outputs) / sum(self.seconds)

    def times_as_fast(self, other: "Runs") -> float:
        return statistics.median(theirs / ours for ours, theirs in zip(self.seconds, other.seconds, strict=True))


def slices[Item](items: Sequence[Item]) -> list[Sequence[Item]]:
    return [items[start:end] for start, end in pairwise(len(items) * turn // TURNS for turn in range(TURNS + 1))]


def in_turns[Item](
    systems: Mapping[str, System[Item]], items: Sequence[Item], warm_up: Sequence[Item] = ()
) -> dict[str, Runs]:
    runs = {name: Runs() for name in systems}
    for system in systems.values() if warm_up else ():
        system(warm_up)
    for turn, own in enumerate(slices(items)):
        for name in list(systems)[:: -1 if turn % 2 else 1]:
            seconds, outputs = timed(systems[name], own)
            if len(outputs) != len(own):
                raise ValueError(f"{name} gave {len(outputs)} outputs for {len(own)} items")
            runs[name].seconds.append(seconds)
            runs[name].outputs += outputs
    return runs


def timed[Given, Result](call: Callable[[Given], Result], given: Given) -> tuple[float, Result]:
    start = time.perf_counter()
    result = call(given)
    return time.perf_counter() - start, result


def one_at_a_time[Item](system: System[Item]) -> System[Item]:
    return lambda items: [system([item])[0] for item in items]


def percentile_95(values: Sequence[float]) -> float:
    return statistics.quantiles(values, n=20, method="inclusive")[-1]
