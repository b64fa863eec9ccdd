"""Threads for a step's work, which drop what is past its deadline."""

import time
from collections.abc import Callable
from concurrent.futures import Future
from functools import partial

from postedit.errors import Timeout
from postedit_ensemble.runtime import Threads


class Pool(Threads):
    def map[Item, Result](
        self, action: Callable[[Item], Result], items: list[Item], deadline: float
    ) -> list[Future[Result]]:
        def run(item: Item) -> Result:
            if time.time() > deadline:
                raise Timeout("the deadline passed in the queue")
            return action(item)

        return [self.submit(partial(run, item)) for item in items]
