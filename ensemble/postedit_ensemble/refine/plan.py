"""One refinement, before the model and after it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

import regex

from postedit.actions import Action
from postedit.glossary import Term
from postedit.results import Change, Problem, ProblemKind
from postedit_ensemble.mt.formality import is_polite
from postedit_ensemble.refine import marking, rules, writing
from postedit_ensemble.refine.template import Hole, Mark, Spelling
from postedit_ensemble.refine.units import Unit, read
from postedit_ensemble.refine.windows import Window, windows
from postedit_ensemble.text import numbers, terms
from postedit_ensemble.text.protect import MARKER
from postedit_ensemble.text.words import Span

Casing = Callable[[str], bool]  # whether a word would have no capital if it did not come first
Filled = list[tuple[Hole, str | None]]
_MARKER = regex.compile(rf"\b{MARKER.pattern}\b")


@dataclass(frozen=True)
class Plan:
    source: str
    target: str
    rejected: list[str]
    body: Span  # the target without the white space around it
    begins: bool  # with a sentence
    units: list[Unit]  # in their new order
    windows: list[Window]
    terms: tuple[Term, ...]

    @classmethod
    def of(
        cls,
        source: str,
        target: str,
        actions: list[Action],
        rejected: list[str],
        adjust: bool,
        spelling: Spelling,
        casing: Casing,
        wanted: tuple[Term, ...] = (),
    ) -> Self:
        units = read(target)
        body = (len(units[0].space), units[-1].end or 0) if units else (0, 0)
        begins = next((unit.first for unit in units if unit.is_word), True)
        units = marking.marked(units, actions, source, target)
        if adjust:
            marking.loosen(units, source, rejected)
        shown, cased = terms.switched(source, wanted), _recased(units, begins, source, casing)
        found = windows(cased, shown, target, spelling, lambda unit: unit.mark.is_slot)
        return cls(source, target, rejected, body, begins, units, found, wanted)

    @property
    def lacking(self) -> list[Term]:
        """The terms that the words which stay do not have."""
        staying = (unit.text if unit.mark in (Mark.KEEP, Mark.ADJUST) else "…" for unit in self.units)
        return terms.missing(self.terms, " ".join(staying), "de")

    def finish(self, filled: list[Filled], casing: Casing) -> tuple[str, list[Change], list[Problem]]:
        """Given the holes of each window, with what the model wrote in them."""
        units, problems = list(self.units), []
        for window, holes in zip(self.windows, filled, strict=True):
            for hole, filling in holes:
                if filling is None:
                    problems += _leave(units, [window.units[slot] for slot in hole.slots])
                for slots, text in rules.shares(window.words, hole, filling) if filling else []:
                    self._put(units, window, slots, text)
        target, changes = writing.written(_recased(units, self.begins, self.source, casing), self.target, self.body)
        lost_before, lost = (numbers.compare(self.source, text, "de")[0] for text in (self.target, target))
        problems += [Problem(ProblemKind.LOST_NUMBER, number.text) for number in lost if number not in lost_before]
        return target, changes, problems + terms.problems(self.terms, target, "de")

    def _put(self, units: list[Unit], window: Window, slots: list[int], filling: str) -> None:
        places, word = [window.units[slot] for slot in slots], window.words[slots[0]]
        text = filling.upper() if window.shouted else filling
        if word.mark is Mark.ADJUST:
            units[places[0]] = units[places[0]] if filling == word.text else replace(units[places[0]], text=text[1:])
            return
        new = writing.written_unit(text, [units[at] for at in places], self.target)
        text = _MARKER.sub(lambda marker: window.missing.get(marker[0], marker[0]), new.text)
        for at in places:
            units[at] = replace(units[at], mark=Mark.DELETE, stops=False)
        units[places[0]] = replace(new, text=text, protected=bool(_MARKER.match(new.text)))


def _recased(units: list[Unit], begins: bool, source: str, casing: Casing) -> list[Unit]:
    def is_capital_by_place(word: str) -> bool:
        polite = is_polite(word, source)
        return casing(word) if polite is None else not polite

    return writing.recased(units, begins, is_capital_by_place)


def _leave(units: list[Unit], places: list[int]) -> list[Problem]:
    """Words for which the model found nothing stay as they were."""
    asked = [units[at].text for at in places if units[at].mark is not Mark.ADJUST]
    for at in places:
        units[at] = replace(units[at], mark=Mark.KEEP if units[at].text else Mark.DELETE)
    return [Problem(ProblemKind.NOT_FILLED, " ".join(filter(None, asked)))] if asked else []
