"""The rows of the table, and their file."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import msgspec


@dataclass(frozen=True)
class Goal:
    """Less is better where the target is below the floor."""

    floor: float
    target: float

    def verdict(self, figure: float) -> str:
        sign = -1 if self.target < self.floor else 1
        if sign * figure >= sign * self.target:
            return "target"
        return "floor" if sign * figure >= sign * self.floor else "missed"


@dataclass(frozen=True)
class Row:
    name: str
    what: str
    items: int
    value: float
    unit: str = "a second"
    quality: str = ""
    against: str = ""
    other_value: float | None = None
    other_quality: str = ""
    ratio: float | None = None
    goal: Goal | None = None  # for the ratio, or else for the value
    short_ms: float | None = None
    long_ms: float | None = None
    note: str = ""
    machine: str = ""

    @property
    def verdict(self) -> str:
        return self.goal.verdict(self.value if self.ratio is None else self.ratio) if self.goal else ""


def load(file: Path) -> dict[str, Row]:
    return {row.name: row for row in msgspec.json.decode(file.read_bytes(), type=list[Row])} if file.exists() else {}


def save(file: Path, rows: Iterable[Row]) -> None:
    """Each takes the place of an earlier one of its name."""
    merged = load(file) | {row.name: row for row in rows}
    file.parent.mkdir(parents=True, exist_ok=True)
    partial = file.with_suffix(".partial")
    partial.write_bytes(msgspec.json.format(msgspec.json.encode(list(merged.values()))))
    partial.replace(file)
