"""Makes calls at a set rate, whatever the server does, and records what becomes of each."""

import asyncio
import contextlib
import itertools
import random
import statistics
import time
from collections import Counter
from collections.abc import AsyncIterator, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from loadtest import calls
from loadtest.calls import Call
from postedit import AsyncClient
from postedit.async_client import DEFAULT_RETRIES

RIGHT = "right"
TIMEOUT = 120  # seconds, after which a request counts as hung


@dataclass(frozen=True)
class Sample:
    name: str
    start: float  # on the clock of time.monotonic, which processes share
    end: float
    outcome: str  # RIGHT, or the name of an exception
    words: int


async def measured(call: Call, client: AsyncClient, chance: random.Random) -> Sample:
    start = time.monotonic()
    try:
        words, outcome = await call(client, chance), RIGHT
    except Exception as error:
        words, outcome = 0, type(error).__name__
    return Sample(call.__name__, start, time.monotonic(), outcome, words)


def mixed(weights: Mapping[Call, int]) -> Iterator[Call]:
    """In shuffled rounds, so that even a short run has the right mix."""
    chance, calls = random.Random(0), list(Counter(weights).elements())
    while True:
        yield from chance.sample(calls, len(calls))


@contextlib.asynccontextmanager
async def clients(urls: Sequence[str], retries: int = DEFAULT_RETRIES) -> AsyncIterator[Iterator[AsyncClient]]:
    """They take turns."""
    async with contextlib.AsyncExitStack() as stack:
        opened = [await stack.enter_async_context(AsyncClient(url, timeout=TIMEOUT, retries=retries)) for url in urls]
        yield itertools.cycle(opened)


@contextlib.asynccontextmanager
async def arriving(
    urls: Sequence[str], rate: float, weights: Mapping[Call, int] = calls.COMPANY, retries: int = DEFAULT_RETRIES
) -> AsyncIterator[list[Sample]]:
    """Calls arrive at random, `rate` a second, until the block ends. The list grows as they are answered."""
    samples, chance = list[Sample](), random.Random(0)
    async with clients(urls, retries) as turns, asyncio.TaskGroup() as tasks:

        async def one(call: Call) -> None:
            samples.append(await measured(call, next(turns), chance))

        async def arrive() -> None:
            due = time.monotonic()
            for call in mixed(weights):
                due += chance.expovariate(rate)
                await asyncio.sleep(due - time.monotonic())
                tasks.create_task(one(call))

        arrivals = tasks.create_task(arrive())
        try:
            yield samples
        finally:
            arrivals.cancel()


async def flat_out(urls: Sequence[str], callers: int, count: int) -> list[Sample]:
    """The company's mix, from callers who each make the next call when the last is answered."""
    waiting, chance = itertools.islice(mixed(calls.COMPANY), count), random.Random(0)
    async with clients(urls) as turns:

        async def caller() -> list[Sample]:
            return [await measured(call, next(turns), chance) for call in waiting]

        return [sample for own in await asyncio.gather(*(caller() for _ in range(callers))) for sample in own]


def outcomes(samples: Iterable[Sample]) -> dict[str, int]:
    return dict(Counter(sample.outcome for sample in samples))


def span(samples: Sequence[Sample]) -> float:
    return max(sample.end for sample in samples) - min(sample.start for sample in samples)


def words_a_second(samples: Iterable[Sample], start: float, end: float) -> float:
    """A call that reaches outside the stretch counts by the share of its time that lies inside."""
    inside = (s.words * max(0, min(s.end, end) - max(s.start, start)) / (s.end - s.start) for s in samples)
    return sum(inside) / (end - start)


def milliseconds(samples: Iterable[Sample], percentile: int) -> float:
    times = [1000 * (sample.end - sample.start) for sample in samples if sample.outcome == RIGHT]
    if len(times) < 2:
        return times[0] if times else float("nan")
    return statistics.quantiles(times, n=100, method="inclusive")[percentile - 1]
