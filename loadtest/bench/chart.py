"""One SVG chart: ours against each peer, and each interface against gRPC."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from html import escape

from loadtest.bench.interfaces import INTERFACES
from loadtest.bench.results import Goal, Row

_WIDTH, _MARGIN, _LEFT, _BARS, _LINE = 820, 20, 345, 400, 26  # pixels
_INK, _FAINT, _MET, _MISSED = "#1f2328", "#59636e", "#6ea8dc", "#eba265"


@dataclass(frozen=True)
class _Bar:
    label: str
    ratio: float
    goal: Goal


def svg(rows: Sequence[Row]) -> str:
    held = [(row, _Bar(f"{row.what} · {row.against}", row.ratio, row.goal)) for row in rows if row.ratio and row.goal]
    shares = []
    for way, (label, _) in INTERFACES.items():
        if own := [(bar.ratio, row.name.split("/")[0], bar.goal) for row, bar in held if row.name.endswith(f"/{way}")]:
            ratio, group, goal = min(own, key=lambda share: share[0])
            shares.append(_Bar(f"{label} · {group}", ratio, goal))
    panels = {
        "Times as fast as the peer": [bar for row, bar in held if row.name.endswith("/peer")],
        "Share of gRPC's bulk throughput, at each interface's worst": shares,
    }
    parts, y = list[str](), 0
    for title, bars in panels.items():
        if bars:
            parts += _panel(title, bars, y := y + 32)
            y += _LINE * len(bars) + 22
    machines = sorted({f"Measured on {row.machine}." for row, _ in held})
    for line in ("Dashed mark: the floor. Solid mark: the target. Orange: below the floor.", *machines):
        parts.append(_text(_MARGIN, y := y + 17, line, f'fill="{_FAINT}" font-size="11"'))
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {_WIDTH} {y + 16}" width="{_WIDTH}" role="img" '
        f'font-family="system-ui, sans-serif" font-size="13" fill="{_INK}">\n<title>The speed of postedit</title>\n'
        '<rect width="100%" height="100%" fill="#fff"/>\n' + "\n".join(parts) + "\n</svg>\n"
    )


def _panel(title: str, bars: list[_Bar], top: int) -> Iterator[str]:
    unit = _BARS / max(max(bar.ratio, bar.goal.target, 1) for bar in bars)
    yield _text(_MARGIN, top, title, 'font-size="15" font-weight="600"')
    for index, bar in enumerate(bars):
        y, fill = top + 12 + _LINE * index, _MISSED if bar.ratio < bar.goal.floor else _MET
        yield _text(_LEFT - 10, y + 14, bar.label, 'text-anchor="end"')
        yield f'<rect x="{_LEFT}" y="{y}" width="{unit * bar.ratio:.1f}" height="18" fill="{fill}"/>'
        for mark, dashes in ((bar.goal.floor, "3 2"), (bar.goal.target, "none")):
            path = f"M{_LEFT + unit * mark:.1f} {y - 2}v22"
            yield f'<path d="{path}" stroke="{_INK}" stroke-width="1.5" stroke-dasharray="{dashes}"/>'
        yield _text(_WIDTH - _MARGIN, y + 14, f"{bar.ratio:.2f}", 'text-anchor="end" font-weight="600"')
    for tick in range(0, int(_BARS / unit) + 1, 1 + int(_BARS / unit) // 10):
        style = f'text-anchor="middle" fill="{_FAINT}" font-size="11"'
        yield _text(_LEFT + unit * tick, top + 20 + _LINE * len(bars), str(tick), style)


def _text(x: float, y: float, text: str, style: str) -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" {style}>{escape(text)}</text>'
