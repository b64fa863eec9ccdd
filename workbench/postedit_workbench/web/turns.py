"""A bounded queue, in which the first to come is the first to work."""

import asyncio
import contextlib
from collections.abc import AsyncIterator

from postedit import Overloaded, wire

FILES = 2, 50  # at once, and waiting. Each takes much memory and a thread


class Turns:
    def __init__(self, what: str, at_once: int, waiting: int) -> None:
        self._working, self._room = asyncio.Semaphore(at_once), at_once + waiting
        self._refusal = f"{wire.OVERLOADED}{waiting:,} {what} are waiting"

    @contextlib.asynccontextmanager
    async def turn(self) -> AsyncIterator[None]:
        if not self._room:
            raise Overloaded(self._refusal)
        self._room -= 1
        try:
            async with self._working:
                yield
        finally:
            self._room += 1
