"""The search that fills a window's holes from left to right. Kept words are known, and are fed all at once."""

import math
from itertools import islice, takewhile

from postedit.wire import MAX_BEAM
from postedit_ensemble.refine.rules import Rule, Rules
from postedit_ensemble.refine.template import END, Hole, Spelling, Template
from postedit_ensemble.search.beam import Beam, Constraint, Hypothesis, Options, Tokens, Turn
from postedit_ensemble.search.layers import POSITIONS
from postedit_ensemble.text import terms
from postedit_ensemble.text.words import word_spans

_PIECES_A_SLOT, _SPARE_PIECES = 6, 18
# In log-probability, chosen on newstest2013. A person who marks many single words counts them, so with each further
# one, a filling gains more by having a word for each mark.
_AS_MARKED, _MOST_GAIN = 1.0, 7.0
_TERM = 4.0  # what a filling gains by each term of the glossary that it brings
_MARGIN = 5.0  # how far behind the best a filling may be

type Fillings = list[Hypothesis]  # of one hole, the best first and without END; none if the rules allowed none


class Filling:
    """The model ends each hole with END, which it is never fed. Its best words are then read again with the kept ones,
    so all rows of the beam share what comes before a hole."""

    def __init__(self, template: Template, rules: Rules, spelling: Spelling) -> None:
        self.width, self.extras = max(_width(hole, rules) for hole in template.holes), template.tokens
        self.limit = min(POSITIONS, sum(len(hole.kept) + _room(hole) for hole in template.holes))
        self._holes, self._rules, self._spelling = template.holes, rules, spelling
        self._found: list[Fillings] = []
        self._fed, self._gain = 0, min(_MOST_GAIN, _AS_MARKED * max(0, template.single_marks - 1))
        self._begin(())

    @property
    def live(self) -> list[Hypothesis]:
        return self._beam.live

    @property
    def breadth(self) -> int:
        return self._beam.breadth + len(self._rules.rejected)

    def turn(self, start: int) -> Turn:
        if not self.live[0].tokens:
            return self._opening
        places = [[self._place(self._hole, hypothesis.tokens)] for hypothesis in self.live]
        return Turn(self._beam.turn(start).tokens, places)

    def advance(self, options: Options) -> None:
        self._beam.advance(options)
        if not self.live:
            self._found.append(fillings := self._beam.fillings)
            if len(self._found) < len(self._holes):
                self._begin(fillings[0].tokens if fillings else ())

    def result(self) -> list[Fillings]:
        return self._found

    def _begin(self, written: Tokens) -> None:
        done = len(self._found)
        places = [self._place(self._holes[done - 1], written[: count + 1]) for count in range(len(written))]
        self._hole = hole = self._holes[done]
        self._opening = Turn([[*written, *hole.kept]], [places + hole.kept_places], cut=self._fed)
        self._fed += len(written) + len(hole.kept)
        left = self.limit - self._fed - sum(len(later.kept) for later in self._holes[done + 1 :])
        rule = self._rules.of(hole, [self._spelling.decode(own.tokens) for found in self._found for own in found])
        self._beam = _HoleBeam(_width(hole, self._rules), min(_room(hole), left + 1), rule, len(hole.slots), self._gain)

    def _place(self, hole: Hole, written: Tokens) -> int:
        return hole.place_after(self._spelling.decode(written))


class _HoleBeam(Beam):
    """Ranks by the whole probability: a mean would favour long fillings."""

    def __init__(self, width: int, limit: int, rule: Rule, slots: int, gain: float) -> None:
        super().__init__(width, limit, END, rule)
        self._spelling, self._slots, self._gain = rule.spelling, slots, gain
        self._lacking = rule.lacking
        self.fillings: Fillings = []
        self._seen = 0

    def _share_out(self, going: list[Hypothesis], constraint: Constraint) -> list[Hypothesis]:
        """Only those that may still become one of the fillings go on."""
        new, self._seen = self._ended[self._seen :], len(self._ended)
        found = sorted([*self.fillings, *map(self._filling, new)], reverse=True)[: self.width]
        self.fillings = [own for own in found if own.score > found[0].score - _MARGIN]
        least = found[0].score - _MARGIN if found else -math.inf
        least = max(least, found[-1].score) if len(found) == self.width else least
        hopeful = takewhile(lambda own: own.score + self._gain + _TERM * len(self._lacking) > least, going)
        return list(islice((own for own in hopeful if constraint.progress(own.tokens) is not None), self.width))

    def _is_settled(self, going: list[Hypothesis]) -> bool:
        return False

    def _filling(self, ended: Hypothesis) -> Hypothesis:
        text = self._spelling.decode(ended.tokens)
        as_marked, brought = (
            len(word_spans(text)) == self._slots,
            sum(map(bool, terms.places(self._lacking, text, "de"))),
        )
        return Hypothesis(ended.score + self._gain * as_marked + _TERM * brought, ended.tokens[:-1], 0)


def _width(hole: Hole, rules: Rules) -> int:
    """A rejected offer holds a place in the beam until its last piece."""
    return min(4 + 2 * len(hole.slots) + len(rules.rejected), MAX_BEAM)


def _room(hole: Hole) -> int:
    return _SPARE_PIECES + _PIECES_A_SLOT * len(hole.slots)
