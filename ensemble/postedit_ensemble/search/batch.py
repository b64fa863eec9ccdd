"""The searches that one thread steps together."""

from collections.abc import Iterator
from concurrent.futures import Future
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np

from postedit_ensemble.arrays import Floats
from postedit_ensemble.search import kernels
from postedit_ensemble.search.beam import Beam, Options, Search
from postedit_ensemble.search.decoder import Decoder, Seat, Sentence
from postedit_ensemble.search.forced import Forced
from postedit_ensemble.search.guesser import Guesser
from postedit_ensemble.search.layers import POSITIONS
from postedit_ensemble.search.network import Marks, Network
from postedit_ensemble.search.states import Trace

_ENCODED_AT_ONCE = 256  # pieces; more would push the activations out of the core's cache
_FORCED_AT_ONCE = 200  # pieces; each has a row of logits
_UNSCORED = -30.0  # the log-probability of a token for which the output layer had no column left


@dataclass(frozen=True, eq=False)
class Job[Result]:
    source: list[int]
    search: Search[Result]
    deadline: float  # on the clock of time.time
    hypothesis: Marks | None = None  # for a dual encoder
    trace: Trace | None = None
    result: Future[Result] = field(default_factory=Future)

    def __post_init__(self) -> None:
        """The kernels check no bounds, and a job that fits no batch would hold up the queue."""
        lengths = len(self.source), self.search.limit, len(self.hypothesis.tokens) if self.hypothesis else 0
        if max(lengths) > POSITIONS:
            raise ValueError(f"a job of {lengths} pieces is longer than {POSITIONS}")


type AnyJob = Job[Any]


class Batch:
    def __init__(self, network: Network, guesser: Network | None = None) -> None:
        self._decoder, self._guesser = Decoder(network), guesser and Guesser(guesser)
        self._start = network.shape.start
        self.seats: dict[AnyJob, Seat] = {}
        self._new: list[AnyJob] = []

    def join(self, job: AnyJob) -> bool:
        """False while there is no room."""
        if self._new and sum(len(other.source) for other in [*self._new, job]) > _ENCODED_AT_ONCE:
            return False
        if isinstance(job.search, Forced):
            forced = sum(other.search.limit for other in self.seats if isinstance(other.search, Forced))
            if forced > _FORCED_AT_ONCE:
                return False
        search, states = job.search, job.trace.source if job.trace else None
        sentence = Sentence(job.source, search.width, search.limit, search.extras, job.hypothesis, states)
        if seat := self._decoder.seat(sentence):
            self.seats[job] = seat
            self._new.append(job)
        return seat is not None

    def leave(self, job: AnyJob) -> None:
        self._decoder.release(self.seats.pop(job))

    def rest(self) -> None:
        """Gives the memory of an empty batch back."""
        self._decoder.clear()

    def encode(self) -> bool:
        """Encodes the jobs that have just joined. False if there were none."""
        new, self._new = self._new, []
        for job, states in zip(new, self._decoder.encode([self.seats[job] for job in new]) if new else [], strict=True):
            if job.trace:
                job.trace.source = states
        return bool(new)

    def step(self) -> int:
        """Gives every search its next token, and returns how many rows that took."""
        if self._guesser and len(self.seats) == 1:
            ((job, seat),) = self.seats.items()
            if isinstance(job.search, Beam) and job.search.width == 1:
                self._check(job, seat, self._guesser.guess(seat.sentence, job.search.live[0].tokens))
                return 1
        rows, tokens, places, breadths, counts = [], [], [], [], []
        wanted, traced, fed = list[int](), [], 0
        for job, seat in self.seats.items():
            turn, live, before = job.search.turn(self._start), job.search.live, len(wanted)
            if turn.cut is not None:
                self._decoder.cut(seat, turn.cut)
            elif len(seat.rows) > 1:
                self._decoder.branch(seat, [hypothesis.parent for hypothesis in live])
            for hypothesis, known in zip(live, turn.tokens, strict=True):
                if job.trace:
                    traced.append((job.trace, hypothesis.tokens, slice(fed, fed + len(known))))
                fed += len(known)
                wanted += range(fed - (len(known) if turn.forced else 1), fed)
            rows += seat.rows[: len(live)]
            tokens += turn.tokens
            places += turn.places or []
            counts.append(len(wanted) - before)
            breadths += [job.search.breadth] * counts[-1]
        logits, tapped = self._decoder.feed(rows, tokens, places, wanted)
        for trace, written, own in traced:
            trace.after[written] = tapped[own].copy()
        self._advance(logits, breadths, counts)
        return len(rows)

    def _check(self, job: AnyJob, seat: Seat, guesses: list[int]) -> None:
        """Takes a greedy search on for as long as it writes what was guessed, and one token more."""
        search, written = job.search, job.search.live[0].tokens
        logits, tapped = self._decoder.feed(seat.rows, [search.turn(self._start).tokens[0] + guesses])
        ranked, totals = _ranked(logits, [search.breadth] * len(logits))
        for row, best in enumerate(ranked):
            before = (*written, *guesses[:row])
            if not search.live or search.live[0].tokens != before:
                break
            if job.trace:
                job.trace.after[before] = tapped[row : row + 1].copy()
            search.advance(Options([self._named(seat, *best)], partial(self._score, seat, logits, totals, row)))
            self._decoder.cut(seat, len(before) + 1)

    def _advance(self, logits: Floats, breadths: list[int], counts: list[int]) -> None:
        ranked, totals = _ranked(logits, breadths)
        first = 0
        for (job, seat), count in zip(self.seats.items(), counts, strict=True):
            best = [self._named(seat, *next(ranked)) for _ in range(count)]
            try:
                job.search.advance(Options(best, partial(self._score, seat, logits, totals, first)))
            except Exception as error:  # a constraint's fault is its own search's alone
                job.result.set_exception(error)
            first += count

    def _named(self, seat: Seat, columns: list[int], scores: list[float], count: int) -> list[tuple[int, float]]:
        return [(self._decoder.token(seat, at), score) for at, score in zip(columns[:count], scores, strict=False)]

    def _score(self, seat: Seat, logits: Floats, totals: Floats, first: int, row: int, token: int) -> float:
        column = self._decoder.column(seat, token)
        return _UNSCORED if column is None else float(logits[first + row, column] - totals[first + row])


def _ranked(logits: Floats, breadths: list[int]) -> tuple[Iterator[tuple[list[int], list[float], int]], Floats]:
    """Each row's best columns, their log-probabilities and how many count; and what makes its logits such."""
    columns, totals = kernels.rank(logits, np.array(breadths))
    scores = np.take_along_axis(logits, columns, axis=1) - totals[:, None]
    return zip(columns.tolist(), scores.tolist(), breadths, strict=True), totals
