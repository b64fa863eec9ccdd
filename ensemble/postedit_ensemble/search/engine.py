"""Continuous batching: one thread a core, each with a batch that searches join and leave between steps."""

import heapq
import itertools
import threading
import time

from postedit.errors import Timeout
from postedit_ensemble.runtime import free_memory, is_bulk, keep_to_bulk, working
from postedit_ensemble.search.batch import AnyJob, Batch
from postedit_ensemble.search.network import Network

# A request's later sentences queue as if they had come this many seconds apart. So a short text overtakes
# a long document, and yet nothing waits for ever.
_SPACING = 0.02
_REST_SECONDS = 60  # without bulk work, after which its memory is given back


class Engine:
    """Interactive searches have threads and batches of their own, since a step of a full batch takes too long."""

    def __init__(self, network: Network, threads: int) -> None:
        threads = min(threads, network.most_batches or threads)
        self._lanes = _Lane(network, threads, bulk=False), _Lane(network, threads, bulk=True)

    @property
    def waiting(self) -> int:
        return sum(len(lane.queue) for lane in self._lanes)

    @property
    def steps(self) -> int:
        return sum(lane.steps for lane in self._lanes)

    @property
    def rows(self) -> int:
        return sum(lane.rows for lane in self._lanes)

    def submit(self, jobs: list[AnyJob], urgent: bool = False) -> None:
        self._lanes[is_bulk()].submit(jobs, urgent)

    def close(self) -> None:
        """Finishes what was submitted."""
        for lane in self._lanes:
            lane.close()


class _Lane:
    def __init__(self, network: Network, threads: int, bulk: bool) -> None:
        self.queue: list[tuple[float, int, AnyJob]] = []
        self._arrivals = itertools.count()
        self._changed = threading.Condition()
        self._closing, self._bulk = False, bulk
        self.steps = self.rows = 0  # in all, so far
        self._batches = [Batch(network, None if bulk else network.guesser) for _ in range(threads)]
        self._threads = [threading.Thread(target=self._work, args=[batch], daemon=True) for batch in self._batches]
        for thread in self._threads:
            thread.start()

    def submit(self, jobs: list[AnyJob], urgent: bool) -> None:
        now = 0.0 if urgent else time.monotonic()
        with self._changed:
            # The longest go first, so that the batch does not end on one of them alone.
            for place, job in enumerate(sorted(jobs, key=lambda job: -len(job.source))):
                heapq.heappush(self.queue, (now + place * _SPACING, next(self._arrivals), job))
            self._changed.notify(len(jobs))

    def close(self) -> None:
        with self._changed:
            self._closing = True
            self._changed.notify_all()
        for thread in self._threads:
            thread.join()

    def _work(self, batch: Batch) -> None:
        if self._bulk:
            keep_to_bulk()
        while self._wait_for_work(batch):
            try:
                with working():
                    self._admit(batch)
                    while batch.encode():
                        self._admit(batch)
                    rows = batch.step() if batch.seats else 0
            except Exception as error:  # the thread must live on, and nobody may be left waiting
                for job in list(batch.seats):
                    batch.leave(job)
                    if not job.result.done():
                        job.result.set_exception(error)
                continue
            with self._changed:
                self.steps += 1
                self.rows += rows
            self._retire(batch)

    def _wait_for_work(self, batch: Batch) -> bool:
        def is_called() -> object:
            return batch.seats or self.queue or self._closing

        with self._changed:
            if not self._changed.wait_for(is_called, _REST_SECONDS) and self._bulk:
                batch.rest()
                free_memory()
            self._changed.wait_for(is_called)
            return bool(batch.seats or self.queue)

    def _admit(self, batch: Batch) -> None:
        """Fills the batch, but with no more than its share, so that a few sentences use every core."""
        expired = []
        with self._changed:
            share = (len(self.queue) + sum(len(other.seats) for other in self._batches)) / len(self._batches)
            while self.queue and len(batch.seats) < share:
                job = self.queue[0][-1]
                if job.deadline < time.time():
                    expired.append(job)
                elif not batch.join(job):
                    break
                heapq.heappop(self.queue)
            self._changed.notify(len(self.queue))
        for job in expired:
            job.result.set_exception(Timeout("the deadline passed in the queue"))

    def _retire(self, batch: Batch) -> None:
        now = time.time()
        for job in [job for job in batch.seats if job.result.done() or not job.search.live or job.deadline < now]:
            batch.leave(job)
            if job.result.done():
                continue
            if job.search.live:
                job.result.set_exception(Timeout("the deadline passed during the search"))
            else:
                job.result.set_result(job.search.result())
