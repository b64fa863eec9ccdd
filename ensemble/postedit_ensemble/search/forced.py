"""A pass over a target that is known, for its probabilities."""

from postedit_ensemble.search.beam import Hypothesis, Options, Turn


class Forced:
    width, breadth = 1, 2  # the least breadth for which the engine gives probabilities

    def __init__(self, tokens: list[int]) -> None:
        self.extras, self.limit, self.live = tokens, len(tokens), [Hypothesis(0.0, (), 0)]
        self._tokens, self._scores = tokens, list[float]()

    def turn(self, start: int) -> Turn:
        return Turn([[start, *self._tokens[:-1]]], forced=True)

    def advance(self, options: Options) -> None:
        self._scores = [options.score(at, token) for at, token in enumerate(self._tokens)]
        self.live = []

    def result(self) -> list[float]:
        """The log-probability of each token."""
        return self._scores
