"""The layout of plain text: which stretches are prose, without their indents, bullets and line ends."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import regex

from postedit.batching import FENCE
from postedit_ensemble.text.words import Span

_LINE = regex.compile(r"([^\r\n\v\f\x85\u2028\u2029]*+)(?:\r\n|[^$]|\Z)")
_MARGIN = regex.compile(r"[\s\ufeff]*+(?:>++[ \t]*+)*+")
_BULLET = regex.compile(
    r"""(?:[-*+–—·•‣⁃▪▫■□●○◦►▶→✓✔☐☑]|\#{1,6}|\(?(?:\d{1,3}|[a-zA-Z]|[ivx]{2,4})\)|(?:\d{1,3}\.)++
    (?:\d{1,2}(?=\s+(?:[AI]\b|(?![MB]illion)\p{Lu}\p{Ll}|\p{Lu}{4})))?  # a heading's number, but not 2.5 GB
    |(?:[a-z]|[ivx]{2,4}|[IVX]{2,4})\.|\[[ xX]\])\s++|[•‣▪■●○◦►]""",
    regex.VERBOSE,
)
_FINISHED = regex.compile(r"""[.!?…]["”’')\]]*$""")
_UNFINISHED = regex.compile(
    r"\b(?:the|an?|of|to|and|or|but|for|with|by|from|as|at|that|which|is|are|was|were|its|their|your|our)$"
    r"|\b(?:Mrs?|Ms|Dr|Prof|vs|e\.g|i\.e)\.$"
)
_ABBREVIATED = regex.compile(r"\b(?:\pL\.\pL|etc|Inc|Ltd|Co|Jr)\.$")
_FULL_LINE, _WIDEST_WRAP = 40, 132  # a line that was broken for its width is about this long


@dataclass(frozen=True)
class _Line:
    start: int
    text: str
    width: int
    bulleted: bool


def block_spans(text: str) -> Iterator[Span]:
    """Each line, or each run of lines over which a sentence was wrapped. Fenced code is left out."""
    run: list[_Line] = []
    for line in _lines(text):
        if run and not _may_continue(run[-1], line):
            yield from _unwrapped(run)
            run = []
        if line.text:
            run.append(line)
    yield from _unwrapped(run)


def _lines(text: str) -> Iterator[_Line]:
    fences = [match.start() for match in FENCE.finditer(text)]
    edges, in_code = set(fences[: len(fences) // 2 * 2]), False  # a fence that never closes is none
    for match in _LINE.finditer(text):
        line = match[1].rstrip()
        start = margin = _MARGIN.match(line).end()  # type: ignore[union-attr]
        while bullet := _BULLET.match(line, start):
            start = bullet.end()
        hidden = in_code or match.start() in edges
        in_code ^= match.start() in edges
        yield _Line(match.start() + start, "" if hidden else line[start:], len(line), start > margin)


def _may_continue(line: _Line, following: _Line) -> bool:
    if not following.text or following.bulleted or "\t" in line.text + following.text:
        return False
    lower = following.text.lstrip("\"'“‘(")[:1].islower()
    if line.text.endswith((".", "!", "?")):
        return bool(_UNFINISHED.search(line.text) or (lower and _ABBREVIATED.search(line.text)))
    if line.width < _FULL_LINE:
        return " " in line.text and bool(_UNFINISHED.search(line.text) or (lower and line.width >= 20))
    return lower or not (line.text.endswith(":") or _FINISHED.search(line.text))


def _unwrapped(run: list[_Line]) -> Iterator[Span]:
    """Items of a list end without a full stop, start alike, and are as long as they happen to be."""
    if not run:
        return
    widest = max(line.width for line in run)
    is_prose = any(_FINISHED.search(line.text) or ". " in line.text for line in run[1:]) or run[-1].text.endswith(":")
    has_lower = any(line.text[0].islower() for line in run[1:])
    start = run[0].start
    for line, following in pairwise(run):
        is_full = line.width + 1 + len(following.text.split()[0]) > widest and widest <= _WIDEST_WRAP
        goes_on = following.text[0].islower() or line.text.endswith(",") or (is_full and (has_lower or widest >= 60))
        is_label = line.width < _FULL_LINE and not (is_prose or following.text[0].islower())  # such as "Save as"
        if not ((_UNFINISHED.search(line.text) and not is_label) or (is_prose and goes_on)):
            yield start, line.start + len(line.text)
            start = following.start
    yield start, run[-1].start + len(run[-1].text)
