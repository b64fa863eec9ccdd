"""The rows as one table, for a terminal or the docs."""

from collections.abc import Sequence

from rich.table import Table

from loadtest.bench.results import Row

_HEADS = "Row", "What", "Items", "Ours", "Against", "Ratio", "Floor, target", "Quality", "Short, long (ms)", "Note"
_STYLES = {"missed": "red", "floor": "yellow", "target": "green"}


def terminal(rows: Sequence[Row]) -> Table:
    table = Table(*_HEADS[:1], *_HEADS[2:], box=None, title=machines(rows), title_justify="left")
    for row in rows:
        name, _, *cells = _cells(row)
        table.add_row(name, *cells, style=_STYLES.get(row.verdict))
    return table


def markdown(rows: Sequence[Row]) -> str:
    lines = [_HEADS, ["---"] * len(_HEADS), *([f"`{name}`", *cells] for name, *cells in map(_cells, rows))]
    return f"Measured on {machines(rows)}.\n\n" + "".join(f"| {' | '.join(line)} |\n" for line in lines)


def machines(rows: Sequence[Row]) -> str:
    """The commonest, and then any other with its rows."""
    names: dict[str, list[str]] = {}
    for row in rows:
        names.setdefault(row.machine, []).append(row.name)
    first, *others = sorted(names, key=lambda machine: -len(names[machine]))
    return "; ".join([first, *(f"{', '.join(names[machine])} on {machine}" for machine in others)])


def _cells(row: Row) -> list[str]:
    differs = row.other_quality not in ("", row.quality)
    return [
        row.name,
        row.what,
        f"{row.items:,}",
        f"{_number(row.value)} {row.unit}".replace(" %", "%"),
        "" if row.other_value is None else f"{row.against}: {_number(row.other_value)}",
        "" if row.ratio is None else f"{row.ratio:.2f}",
        f"{row.goal.floor:g}, {row.goal.target:g}: {row.verdict}" if row.goal else "",
        row.quality + (f" against {row.other_quality.split()[-1]}" if differs else ""),
        "" if row.short_ms is None else f"{row.short_ms:.0f}, {row.long_ms:.0f}",
        row.note,
    ]


def _number(value: float) -> str:
    return f"{value:,.{0 if abs(value) >= 100 else 1 if abs(value) >= 10 else 2}f}"
