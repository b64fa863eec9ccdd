"""The searches that one thread steps together."""

from concurrent.futures import Future
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from postedit_ensemble.arrays import Floats
from postedit_ensemble.search import kernels
from postedit_ensemble.search.beam import Beam, Hypothesis, Options
from postedit_ensemble.search.decoder import Decoder, Seat, Sentence
from postedit_ensemble.search.network import Network

_ENCODED_AT_ONCE = 256  # pieces; more would push the activations out of the core's cache


@dataclass(frozen=True, eq=False)
class Job:
    source: list[int]
    beam: Beam
    deadline: float  # on the clock of time.time
    result: Future[Hypothesis] = field(default_factory=Future)


class Batch:
    def __init__(self, network: Network) -> None:
        self._decoder = Decoder(network)
        self._start = network.shape.start
        self._shortlist = network.shortlist.tolist()
        self._columns = {token: column for column, token in enumerate(self._shortlist)}
        self.seats: dict[Job, Seat] = {}
        self._new: list[Job] = []

    def join(self, job: Job) -> bool:
        """False while there is no room."""
        if self._new and sum(len(other.source) for other in [*self._new, job]) > _ENCODED_AT_ONCE:
            return False
        beam = job.beam
        extras = beam.constraint.tokens if beam.constraint else ()
        if seat := self._decoder.seat(Sentence(job.source, beam.width, beam.limit, extras)):
            self.seats[job] = seat
            self._new.append(job)
        return seat is not None

    def leave(self, job: Job) -> None:
        self._decoder.release(self.seats.pop(job))

    def encode(self) -> bool:
        """Encodes the jobs that have just joined. False if there were none."""
        new, self._new = self._new, []
        if new:
            self._decoder.encode([self.seats[job] for job in new], [job.source for job in new])
        return bool(new)

    def step(self) -> int:
        """Gives every search its next token, and returns how many rows that took."""
        rows, tokens, breadths = [], [], []
        for job, seat in self.seats.items():
            for row, hypothesis in zip(seat.rows, job.beam.live, strict=False):
                rows.append(row)
                tokens.append([hypothesis.tokens[-1] if hypothesis.tokens else self._start])
                breadths.append(job.beam.breadth)
        logits = self._decoder.feed(rows, tokens)
        columns, totals = kernels.rank(logits, np.array(breadths))
        scores = np.take_along_axis(logits, columns, axis=1) - totals[:, None]
        ranked = zip(columns.tolist(), scores.tolist(), breadths, strict=True)
        first = 0
        for job, seat in self.seats.items():
            count = len(job.beam.live)
            best = [self._named(seat, *next(ranked)) for _ in range(count)]
            try:
                job.beam.advance(Options(best, partial(self._score, seat, logits, totals, first)))
            except Exception as error:  # a constraint's fault is its own search's alone
                job.result.set_exception(error)
            if job.beam.width > 1 and job.beam.live:
                self._decoder.branch(seat, [hypothesis.parent for hypothesis in job.beam.live])
            first += count
        return len(rows)

    def _named(self, seat: Seat, columns: list[int], scores: list[float], count: int) -> list[tuple[int, float]]:
        listed = len(self._shortlist)
        return [
            (self._shortlist[column] if column < listed else seat.tokens[column - listed], score)
            for column, score in zip(columns[:count], scores, strict=False)
        ]

    def _score(self, seat: Seat, logits: Floats, totals: Floats, first: int, row: int, token: int) -> float:
        column = len(self._shortlist) + seat.tokens.index(token) if token in seat.tokens else self._columns[token]
        return float(logits[first + row, column] - totals[first + row])
