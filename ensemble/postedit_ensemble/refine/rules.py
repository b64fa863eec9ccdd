"""What the model may write in a hole."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

import regex

from postedit.glossary import Term
from postedit_ensemble.refine import agreement
from postedit_ensemble.refine.template import END, Hole, Mark, Marked, Spelling
from postedit_ensemble.refine.windows import Window
from postedit_ensemble.search.beam import Tokens
from postedit_ensemble.text import typography
from postedit_ensemble.text.protect import MARKER
from postedit_ensemble.text.terms import missing
from postedit_ensemble.text.words import words_of

_LONGEST = 300  # characters of an offer, by which it is known
_DIGITS = regex.compile(r"\d+")
_JOINS_THE_WORD_BEFORE = regex.compile(r"\S*\w")


@dataclass(frozen=True)
class Rule:
    spelling: Spelling
    shape: regex.Pattern[str]
    banned: list[str]  # phrases, with a space on both sides of each word
    first: bool  # of its sentence, so that it will get a capital
    shouted: bool
    numbers: set[str]
    markers: set[str]
    lacking: list[Term]
    tokens: Sequence[int] = ()

    def progress(self, written: Tokens) -> int | None:
        text, ended = self.spelling.decode(written), written[-1] == END
        if _JOINS_THE_WORD_BEFORE.match(text) or not self.shape.fullmatch(text, partial=not ended):
            return None
        whole = words_of(text)[: None if ended else -1]
        phrase = _phrase(whole, self.shouted)
        phrases = phrase + (typography.capitalized(phrase) if self.first else "")
        if any(banned in phrases for banned in self.banned):
            return None
        if _DIGITS.search(phrase):
            markers = [word for word in whole if MARKER.search(word)]
            numbers = _DIGITS.findall(" ".join(word for word in whole if word not in markers))
            if len(markers) > len(self.markers.intersection(markers)) or not self.numbers.issuperset(numbers):
                return None
        return 0

    def wanted(self, written: Tokens) -> Sequence[int]:
        return ()


class Rules:
    """No marked or rejected word comes back, no number is invented, and an adjusted word stays the same word."""

    def __init__(
        self, window: Window, rejected: list[str], known: str, spelling: Spelling, lacking: Sequence[Term] = ()
    ) -> None:
        known, self._lacking = " ".join([known, *(term.target for term in lacking)]), lacking
        self._window, self._spelling, self._numbers = window, spelling, set(_DIGITS.findall(known))
        self.rejected = [words for offer in rejected if (words := words_of(typography.plain(offer[:_LONGEST])))]
        self._markers = {marker for marker, text in window.missing.items() if text not in rejected}

    def of(self, hole: Hole, fillings: list[str]) -> Rule:
        window = self._window
        banned = [_phrase(words, window.shouted) for words in self.rejected + _marked(window.words, hole)]
        spare = self._markers.difference(match[0] for text in fillings for match in MARKER.finditer(text))
        first = hole.slots[0] in window.firsts
        banned += map(typography.capitalized, banned[:] if first else [])
        shape, lacking = _shape(window.words, hole), missing(self._lacking, " … ".join(fillings), "de")
        return Rule(self._spelling, shape, banned, first, window.shouted, self._numbers, spare, lacking)


def shares(words: list[Marked], hole: Hole, filling: str) -> list[tuple[list[int], str]]:
    """A filling's parts, each with its slots: one for an adjusted word, and one for each run of new ones."""
    match = _shape(words, hole).fullmatch(filling)
    return list(zip(_runs(words, hole), match.groups() if match else (), strict=True))


def _marked(words: list[Marked], hole: Hole) -> list[list[str]]:
    """What each mark in the hole or beside it covers."""
    start, end = hole.slots[0], hole.slots[-1] + 1
    while start and words[start - 1].mark is Mark.DELETE:
        start -= 1
    while end < len(words) and words[end].mark is Mark.DELETE:
        end += 1
    marked: list[list[str]] = []
    for word in words[start:end]:
        if word.mark is Mark.PHRASE and marked:
            marked[-1] += words_of(word.text)
        elif word.mark in (Mark.SUBSTITUTE, Mark.PHRASE) or (word.mark is Mark.DELETE and word.text[-1].isalnum()):
            marked.append(words_of(word.text))
    return marked


def _phrase(words: list[str], shouted: bool) -> str:
    phrase = f" {' '.join(words)} "
    return phrase.lower() if shouted else phrase


def _runs(words: list[Marked], hole: Hole) -> list[list[int]]:
    return [list(run) for _, run in groupby(hole.slots, lambda slot: words[slot].mark is Mark.ADJUST and slot + 1)]


def _shape(words: list[Marked], hole: Hole) -> regex.Pattern[str]:
    def part(word: Marked) -> str:
        if word.mark is not Mark.ADJUST:
            return r"((?: \S|[^\w ]).*)"
        forms = "|".join(map(regex.escape, agreement.forms(word.text.strip())))
        return f"( (?:{forms}))"

    return regex.compile("".join(part(words[run[0]]) for run in _runs(words, hole)))
