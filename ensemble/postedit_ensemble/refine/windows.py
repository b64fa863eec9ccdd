"""What the model reads of a pair: the marked words in stretches that it handles well, each with its source."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from postedit_ensemble.refine.template import UNKNOWN, Mark, Marked, Spelling, spaced
from postedit_ensemble.refine.units import Unit
from postedit_ensemble.text import protect, typography
from postedit_ensemble.text.sentences import sentence_spans
from postedit_ensemble.text.words import Span, word_spans

_SHORT, _LONGEST = 50, 150  # pieces: a long target is cut at the first sentence end after one, or else at the other
_LONGEST_WORD, _LONGEST_SOURCE = 40, 300  # characters, pieces
_TYPED_ENDS, _MARKER_PIECES = 4, 4  # words; the most that a marker takes
_FAR = 300  # characters, past which moved words need another part of the source
_DRIFT = 100  # characters of the source on each side, where its sentences do not pair off with the target's


@dataclass(frozen=True)
class Window:
    source: list[int]
    words: list[Marked]
    units: list[int]  # the index of each word's
    missing: dict[str, str]  # the source's protected spans that the target lacks, by their markers
    firsts: set[int]  # the words that begin a sentence
    shouted: bool


def windows(
    units: list[Unit], source: str, target: str, spelling: Spelling, wanted: Callable[[Unit], bool]
) -> list[Window]:
    """Those that hold a wanted unit."""
    shouted = typography.is_shouted(" ".join(unit.text for unit in units if not unit.protected))
    spelt = [_spelt(unit, spelling, shouted) for unit in units]
    sizes = [sum(_MARKER_PIECES if word is None else len(spelling.word(word)) or 3 for word in own) for own in spelt]
    stretches, found = _stretches(units, sizes), []
    kept = "".join(unit.text for unit in units if unit.mark is not Mark.DELETE)
    places = _source_spans(units, stretches, source, target) if len(stretches) > 1 else [(0, len(source))]
    for stretch, (start, end) in zip(stretches, places, strict=True):
        if any(wanted(units[at]) for at in stretch):
            masked, spans = protect.mask(protect.without_tags(source[start:end]), spelling.alphabet)
            ids = spelling.source(typography.plain(typography.unshouted(masked) if shouted else masked))
            ids[_LONGEST_SOURCE:-1] = []
            words, indices = zip(*_words(units, spelt, stretch, spans), strict=True)
            missing = {protect.marker(at): span.text for at, span in enumerate(spans) if span.text not in kept}
            firsts = {word for word, at in enumerate(indices) if units[at].first}
            found.append(Window(ids, list(words), list(indices), missing, firsts, shouted))
    return found


def _spelt(unit: Unit, spelling: Spelling, shouted: bool) -> list[str | None]:
    """A unit's words, with None for one that travels as a marker. Of long typed text, the model reads the ends."""
    if unit.protected or unit.mark is Mark.INSERT:
        return [None if unit.protected else ""]
    text = ("." if unit.closes else " ") + typography.plain(unit.text)
    text = text if not shouted else text.title() if unit.first else text.lower()
    spans = [(start + 1, end + 1) for start, end in word_spans(text[1:])] if unit.typed else [(1, len(text))]
    spans[_TYPED_ENDS:-_TYPED_ENDS] = []
    words = [spaced(text, span)[:_LONGEST_WORD] for span in spans if span[0] < span[1]]
    return [None if UNKNOWN in spelling.word(word) or protect.MARKER.search(word) else word for word in words] or [None]


def _stretches(units: list[Unit], sizes: list[int]) -> list[range]:
    cuts, size, last = [0], 0, 0
    for at, unit in enumerate(units if sum(sizes) > _LONGEST else []):
        has_come_far, last = abs((unit.end or last) - last) > _FAR + len(unit.text), unit.end or last
        if size and (size + sizes[at] > _LONGEST or (size > _SHORT and unit.first) or has_come_far):
            cuts.append(at)
            size = 0
        size += sizes[at]
    return list(map(range, cuts, [*cuts[1:], len(units)]))


def _source_spans(units: list[Unit], stretches: list[range], source: str, target: str) -> list[Span]:
    ours, theirs = ([start for start, _ in sentence_spans(*side)][1:] for side in ((target, "de"), (source, "en")))
    drift = 0 if ours and len(ours) == len(theirs) else _DRIFT
    ours, theirs = [0, *ours * (not drift), len(target)], [0, *theirs * (not drift), len(source)]
    spans, old = [], [0]
    for stretch in stretches:
        own = (units[at] for at in stretch if not units[at].new)
        old = [edge for unit in own if unit.end for edge in (unit.end - len(unit.text), unit.end)] or old
        start, end = np.interp([min(old), max(old)], ours, theirs)
        spans.append((max(0, int(start) - drift), round(end) + drift + 1))
    return spans


def _words(
    units: list[Unit], spelt: list[list[str | None]], stretch: range, spans: list[protect.Protected]
) -> Iterator[tuple[Marked, int]]:
    """Tags and line breaks are left out, unless one has to keep two runs of new words apart."""
    after_slot, barrier = False, None
    for at in stretch:
        unit = units[at]
        if unit.silent:
            barrier = at if after_slot and unit.mark is Mark.KEEP else barrier
            continue
        if unit.mark.is_slot and barrier is not None:
            yield Marked(f" {protect.marker(len(spans))}", Mark.KEEP), barrier
        if unit.mark is not Mark.DELETE:
            after_slot, barrier = unit.mark.is_slot, None
        for word in spelt[at]:
            if word is None:
                index = next((index for index, span in enumerate(spans) if unit.text in span.text), len(spans))
                word = f" {protect.marker(index)}"
            yield Marked(word, unit.mark), at
