"""A row of the load tests' report."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

from loadtest import traffic


@dataclass(frozen=True)
class Finding:
    what: str
    measured: str
    floor: str = ""
    holds: bool = True

    @classmethod
    def of_outcomes(cls, samples: Iterable[traffic.Sample], *also_allowed: str) -> Self:
        counts, allowed = traffic.outcomes(samples), [traffic.RIGHT, *also_allowed]
        measured = ", ".join(f"{count:,} {name}" for name, count in counts.items())
        return cls(
            "calls", measured, f"only {' or '.join(allowed)}", traffic.RIGHT in counts and {*counts} <= {*allowed}
        )

    @property
    def row(self) -> str:
        verdict = "" if not self.floor else "holds" if self.holds else "**missed**"
        return f"| {self.what} | {self.measured} | {self.floor} | {verdict} |"
