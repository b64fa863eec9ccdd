"""Chooses among each hole's fillings by how well the kept words go on after them.

Given the marks, the model is sure of every kept word, whatever it has just written. Given no draft, it translates,
and then a filling that does not fit makes the next words unlikely.
"""

from postedit_ensemble.refine.filling import Fillings
from postedit_ensemble.refine.template import END, INSERTION, START, Mark, Template
from postedit_ensemble.search.beam import Hypothesis, Options, Tokens, Turn
from postedit_ensemble.search.layers import POSITIONS
from postedit_ensemble.search.network import Marks

NO_DRAFT = Marks([INSERTION, END], [Mark.INSERT, Mark.KEEP])
_AHEAD = 5  # pieces
_WEIGHT = 0.8  # the weight of their log-probability, chosen on newstest2013


class Choosing:
    """Two turns for each hole that has a choice: one up to it, and one with a row for each filling."""

    breadth = 2  # the least for which the engine gives probabilities

    def __init__(self, template: Template, found: list[Fillings]) -> None:
        self._holes, self._found = template.holes, found
        self._following = [hole.kept[:_AHEAD] for hole in self._holes[1:]] + [[*template.tail, END][:_AHEAD]]
        longest = sum(max((len(own.tokens) for own in fillings), default=0) for fillings in found)
        self.width, self.extras = max(map(len, found)), template.tokens
        self.limit = longest + sum(len(hole.kept) for hole in self._holes) + _AHEAD
        self.live: list[Hypothesis] = []
        self._chosen: list[Tokens | None] = []
        self._known: list[int] = []
        self._fed = 0
        self._go_on()

    def turn(self, start: int) -> Turn:
        if len(self.live) == 1:
            return self._with_places(Turn([self._known[self._fed : -1]], cut=self._fed))
        rows = [[self._known[-1], *own.tokens, *self._following[len(self._chosen)][:-1]] for own in self.live]
        return self._with_places(Turn(rows, forced=True))

    def advance(self, options: Options) -> None:
        if len(self.live) == 1:
            self._fed, self.live = len(self._known) - 1, self._found[len(self._chosen)]
            return
        scored, row = [], 0
        for own in self.live:
            following = enumerate(self._following[len(self._chosen)], row + len(own.tokens))
            scored.append((own.score + _WEIGHT * sum(options.score(*place) for place in following), own.tokens))
            row += len(own.tokens) + len(self._following[len(self._chosen)])
        self._choose(max(scored)[1])
        self._go_on()

    def result(self) -> list[Tokens | None]:
        return self._chosen

    def _with_places(self, turn: Turn) -> Turn:
        """The insertion is used up with the first word."""
        return turn._replace(places=[[int(token != START) for token in row] for row in turn.tokens])

    def _go_on(self) -> None:
        """To the next hole that has a choice."""
        self.live = []
        for hole, fillings in zip(self._holes[len(self._chosen) :], self._found[len(self._chosen) :], strict=True):
            self._known += hole.kept
            if len(fillings) > 1 and self.limit <= POSITIONS:
                self.live = fillings[:1] if self._fed < len(self._known) - 1 else fillings
                return
            self._choose(fillings[0].tokens if fillings else None)

    def _choose(self, tokens: Tokens | None) -> None:
        self._chosen.append(tokens)
        self._known += tokens or ()
