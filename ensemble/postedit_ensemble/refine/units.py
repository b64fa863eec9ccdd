"""A target as the units that marks apply to, each with what it takes to space and case it somewhere else."""

from bisect import bisect_left
from dataclasses import dataclass, replace
from itertools import pairwise

import regex

from postedit_ensemble.refine.template import Mark
from postedit_ensemble.text.protect import COLOUR, TAG, protected_spans
from postedit_ensemble.text.sentences import sentence_spans
from postedit_ensemble.text.words import Span, word_spans

_BREAK = regex.compile(r"(?<!\s)[\p{Zs}]*+[^\S\p{Zs}]\s*+")  # white space that is more than spaces
_SILENT = regex.compile(rf"{TAG}|{COLOUR}|\\[nrt]|[\W_]+")
_SOFT_HYPHEN = regex.compile(r"(?<=\pL)[\u00ad\u2060](?=\pL)")
_QUOTED = regex.compile(r"""(?<=: ["„»«“])\p{Lu}""")
_BLOCK = regex.compile(r"(?i)</?(?:p|h[1-6]|li|d[td]|t[dh]|div|br|title)\b[^<>]*>")
_STOP = regex.compile(r"[.!?:…\s]+")


@dataclass
class Unit:
    text: str
    span: Span | None = None  # in the old target, while it stands where it stood
    protected: bool = False
    silent: bool = False  # a tag, an emoji or a line break, which the model does not read
    follows: int | None = None  # the old end of the unit before, to which `space` joins it
    end: int | None = None
    space: str = ""
    opens: bool = False  # it clings to what follows, as an opening bracket does
    closes: bool = False
    first: bool = False  # the word that begins a sentence, unless in lower case
    stops: bool = False  # the next word will be such a one
    mark: Mark = Mark.KEEP
    new: bool = False
    typed: bool = False

    @property
    def is_word(self) -> bool:
        return not self.silent and any(map(str.isalnum, self.text))


def read(target: str) -> list[Unit]:
    """Words, signs, protected spans and line breaks. Between them are only spaces and invisible characters."""
    protected, shadow = protected_spans(target), list(_SOFT_HYPHEN.sub("x", target))
    for start, end in protected:
        shadow[start:end] = "\u200b" * (end - start)
    rest = "".join(shadow)
    breaks = [match.span() for match in _BREAK.finditer(rest) if match.start() and match.end() < len(rest)]
    locked, units, done = {*protected, *breaks}, [], 0
    for start, end in sorted([*locked, *word_spans(rest)]):
        if start < done:  # an accent on a space
            continue
        text, is_locked = target[start:end], (start, end) in locked
        silent = is_locked and bool(_SILENT.fullmatch(text))
        units.append(Unit(text, (start, end), is_locked, silent, done, end, target[done:start]))
        done = end
    _find_clinging(units)
    _find_sentences(target, units)
    return units


def cut(units: list[Unit], offsets: list[int]) -> list[Unit]:
    """Words are parted at these offsets, which are in order."""
    result = []
    for unit in units:
        start, end = unit.span or (0, 0)
        inside = [] if unit.protected else offsets[bisect_left(offsets, start + 1) : bisect_left(offsets, end)]
        for a, b in pairwise([start, *inside, end]):
            part = replace(
                unit, text=unit.text[a - start : b - start], span=(a, b), end=b, stops=unit.stops and b == end
            )
            result.append(part if a == start else replace(part, follows=a, space="", first=False))
    return result


def _find_clinging(units: list[Unit]) -> None:
    """Signs before the first word of an unspaced run open, those after it close, and those between words do both."""
    runs: list[list[Unit]] = []
    for unit in units:
        if unit.space or unit.text.isspace() or not runs or runs[-1][-1].text.isspace():
            runs.append([])
        runs[-1].append(unit)
    for run in runs:
        words = [at for at, unit in enumerate(run) if unit.is_word] or [0]
        for at, unit in enumerate(run):
            if not unit.is_word:
                unit.opens = unit.text.isspace() or at < words[-1]
                unit.closes = unit.text.isspace() or at > words[0]


def _find_sentences(target: str, units: list[Unit]) -> None:
    starts = [start for start, _ in sentence_spans(target, "de")]
    starts += [match.start() for match in _QUOTED.finditer(target)] + [match.end() for match in _BLOCK.finditer(target)]
    words = [at for at, unit in enumerate(units) if unit.is_word]
    ends = [units[at].end or 0 for at in words]
    firsts = {words[place] for start in starts if (place := bisect_left(ends, start + 1)) < len(words)}
    for before, at in pairwise([-1, *words, len(units)]):
        stops = [unit for unit in units[before + 1 : at] if _STOP.fullmatch(unit.text)]
        if at in firsts and not units[at].text[0].islower():
            units[at].first = True
            if before >= 0:
                (stops or [units[at - 1]])[-1].stops = True
        elif at == len(units) and stops and stops[-1].text in ".!?":
            stops[-1].stops = True
