"""Threads behind a bounded queue. Triton's own queue limit cannot hold for a model that answers later."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor

from postedit.errors import Overloaded, Timeout
from postedit_ensemble.runtime import working


class Pool:
    def __init__(self, threads: int, limit: int, noun: str) -> None:
        self._threads, self._limit, self._noun = ThreadPoolExecutor(threads), limit, noun
        self._waiting, self._lock = 0, threading.Lock()

    def map[Item, Result](
        self, action: Callable[[Item], Result], items: list[Item], deadline: float
    ) -> list[Future[Result]]:
        """Takes all the items or none, and drops those whose turn comes after the deadline."""

        def run(item: Item) -> Result:
            with self._lock:
                self._waiting -= 1
            if time.time() > deadline:
                raise Timeout("the deadline passed in the queue")
            with working():
                return action(item)

        with self._lock:
            if self._waiting >= self._limit:
                raise Overloaded(f"{self._waiting:,} {self._noun} are waiting; try again shortly")
            self._waiting += len(items)
        return [self._threads.submit(run, item) for item in items]

    def close(self) -> None:
        self._threads.shutdown()
