"""A bounded queue for the work on files, which takes much memory and a thread."""

import asyncio
import contextlib
from collections.abc import AsyncIterator

from postedit import Overloaded, wire

AT_ONCE, WAITING = 2, 50


class Turns:
    def __init__(self) -> None:
        self._working, self._files = asyncio.Semaphore(AT_ONCE), 0

    @contextlib.asynccontextmanager
    async def turn(self) -> AsyncIterator[None]:
        if self._files >= AT_ONCE + WAITING:
            raise Overloaded(f"{wire.OVERLOADED}{WAITING} files are waiting")
        self._files += 1
        try:
            async with self._working:
                yield
        finally:
            self._files -= 1
