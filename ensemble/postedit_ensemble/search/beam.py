"""Beam search for one sentence, a step at a time. A beam of one is greedy search."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

Tokens = tuple[int, ...]


class Constraint(Protocol):
    """What a search must and must not write."""

    @property
    def tokens(self) -> Sequence[int]:
        """All that `wanted` may name."""

    def progress(self, written: Tokens) -> int | None:
        """How much of what is required has been written, or None if these tokens are ruled out."""

    def wanted(self, written: Tokens) -> Sequence[int]:
        """Tokens that would make progress. While there are any, the sentence may not end."""


class Hypothesis(NamedTuple):
    score: float  # its log-probability; a greedy search has no use for it
    tokens: Tokens
    parent: int

    @property
    def mean_score(self) -> float:
        return self.score / max(1, len(self.tokens))


@dataclass(frozen=True)
class Options:
    """What may follow each live hypothesis."""

    best: list[list[tuple[int, float]]]  # tokens and log-probabilities, best first
    score: Callable[[int, int], float]  # of any token, after that hypothesis


class Turn(NamedTuple):
    """What the decoder is to read next."""

    tokens: list[list[int]]  # for each live hypothesis
    places: list[list[int]] | None = None  # where each token stands in the hypothesis, for a dual encoder
    cut: int | None = None  # how many of the tokens so far to go on from, if not all
    forced: bool = False  # options are wanted after every token, and not only after each row's last


class Search[Result](Protocol):
    """What the engine steps."""

    width: int
    limit: int  # the most tokens that a row will be fed

    @property
    def live(self) -> list[Hypothesis]:
        """None once the search is over."""

    @property
    def breadth(self) -> int:
        """How many options each live hypothesis needs."""

    @property
    def extras(self) -> Sequence[int]:
        """Tokens to score beside the usual ones."""

    def turn(self, start: int) -> Turn: ...
    def advance(self, options: Options) -> None: ...
    def result(self) -> Result: ...


class Beam:
    def __init__(self, width: int, limit: int, end: int, constraint: Constraint | None = None) -> None:
        self.width, self.limit, self.constraint = width, limit, constraint
        self.live = [Hypothesis(0.0, (), 0)]
        self._ended: list[Hypothesis] = []
        self._end = end

    @property
    def breadth(self) -> int:
        """One more than the width, since one may be the end."""
        return self.width + 4 if self.constraint else 1 if self.width == 1 else self.width + 1

    @property
    def extras(self) -> Sequence[int]:
        return self.constraint.tokens if self.constraint else ()

    def turn(self, start: int) -> Turn:
        return Turn([[hypothesis.tokens[-1] if hypothesis.tokens else start] for hypothesis in self.live])

    def advance(self, options: Options) -> None:
        candidates = sorted(self._candidates(options), reverse=True)
        going = []
        for place, (score, parent, token) in enumerate(candidates):
            written = self.live[parent].tokens
            if token != self._end:
                going.append(Hypothesis(score, (*written, token), parent))
                if len(going) == self.width and not self.constraint:
                    break
            elif self._may_end(written, place):
                self._ended.append(Hypothesis(score, (*written, token), parent))
        going = self._share_out(going, self.constraint) if self.constraint else going
        if not going or len(going[0].tokens) == self.limit or self._is_settled(going):
            self._ended, going = self._ended or going or self.live, []
        self.live = going

    def result(self) -> Hypothesis:
        """The best by log-probability a token. It lacks the end token if the search ran out of room."""
        return max(self._ended, key=lambda hypothesis: hypothesis.mean_score)

    def _candidates(self, options: Options) -> set[tuple[float, int, int]]:
        found = set()
        for parent, (hypothesis, best) in enumerate(zip(self.live, options.best, strict=True)):
            if self.constraint:
                wanted = set(self.constraint.wanted(hypothesis.tokens)) - {token for token, _ in best}
                best = best + [(token, options.score(parent, token)) for token in wanted]
            found |= {(hypothesis.score + score, parent, token) for token, score in best}
        return found

    def _may_end(self, written: Tokens, place: int) -> bool:
        if self.constraint:
            return not self.constraint.wanted(written) and self.constraint.progress((*written, self._end)) is not None
        return place < self.width

    def _is_settled(self, going: list[Hypothesis]) -> bool:
        if len(self._ended) < self.width:
            return False
        # Under constraints, endings that were forced come early and are poor: wait for the natural one.
        return not self.constraint or self.result().mean_score > max(other.mean_score for other in going)

    def _share_out(self, going: list[Hypothesis], constraint: Constraint) -> list[Hypothesis]:
        """Dynamic beam allocation (Post and Vilar 2018): each level of progress keeps its best in turn."""
        taken: dict[int, int] = {}
        turns: list[tuple[bool, int, int, Hypothesis]] = []
        for hypothesis in going:
            if len(turns) == self.width and not constraint.tokens:  # there is one level only
                break
            if (progress := constraint.progress(hypothesis.tokens)) is not None:
                taken[progress] = taken.get(progress, 0) + 1
                turns.append((bool(turns), taken[progress], -progress, hypothesis))  # the very best stays
        return [turn[-1] for turn in sorted(turns)[: self.width]]


class Nudged(Beam):
    """Greedy search in which some tokens gain, until one of them has been written."""

    def __init__(self, limit: int, end: int, favoured: Sequence[int], gain: float) -> None:
        super().__init__(1, limit, end)
        self._favoured, self._gain = set(favoured), gain

    @property
    def extras(self) -> Sequence[int]:
        return sorted(self._favoured)

    def _candidates(self, options: Options) -> set[tuple[float, int, int]]:
        (own,) = self.live
        favoured = self._favoured if self._favoured.isdisjoint(own.tokens) else ()
        return super()._candidates(options) | {(own.score + options.score(0, t) + self._gain, 0, t) for t in favoured}
