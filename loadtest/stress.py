"""A long load, too much load, and processes killed under load."""

import asyncio
import itertools
import statistics
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from loadtest import calls, traffic
from loadtest.findings import Finding
from loadtest.served import Served
from loadtest.traffic import Sample
from postedit_ensemble.runtime import cores

_ROUND = sum(calls.COMPANY.values())
_FLAT = 0.03  # the growth of memory that still counts as none
_RECOVERY, _RESTORED = 5, 30  # seconds

type Mix = Mapping[calls.Call, int]


@dataclass(frozen=True)
class Capacity:
    requests: float  # a second, of the company's mix
    words: float

    @property
    def finding(self) -> Finding:
        return Finding("capacity", f"{self.requests:.1f} requests and {self.words:.0f} words a second")


async def capacity(urls: Sequence[str], rounds: int) -> Capacity:
    await traffic.flat_out(urls, 2 * cores(), _ROUND // 4)  # to warm up
    samples = await traffic.flat_out(urls, 6 * cores(), rounds * _ROUND)
    return Capacity(len(samples) / traffic.span(samples), sum(s.words for s in samples) / traffic.span(samples))


async def soak(served: Served, peak: Capacity, scale: float, mix: Mix = calls.COMPANY) -> list[Finding]:
    """For half an hour, or as much longer as a small machine needs for 10,000 requests."""
    memory, rate = [], 0.8 * peak.requests
    seconds = scale * max(1800, 10_300 / rate)
    async with traffic.arriving(served.urls, rate, mix) as samples:
        for _ in range(30):
            await asyncio.sleep(seconds / 30)
            memory.append(await asyncio.to_thread(served.memory) / 10**6)
    warm, last = statistics.median(memory[5:10]), statistics.median(memory[-5:])
    prompt = [sample for sample in samples if sample.name != "bulk"]
    return [
        Finding(
            "requests at 80% of capacity",
            f"{len(samples):,} in {traffic.span(samples):,.0f} s",
            f"{scale * 10**4:,.0f}",
            len(samples) >= scale * 10**4,
        ),
        Finding.of_outcomes(samples),
        Finding("latency", ", ".join(f"p{p} {traffic.milliseconds(prompt, p):,.0f} ms" for p in (50, 95, 99))),
        Finding("memory (PSS)", f"{warm:,.0f} MB warm, {last:,.0f} at the end", "flat", last <= warm * (1 + _FLAT)),
    ]


async def overload(urls: Sequence[str], peak: Capacity, seconds: float) -> list[Finding]:
    """No caller tries again, so each refusal is seen. Translators at a tenth of capacity give the normal latency."""

    async def translators(pause: float) -> list[Sample]:
        await asyncio.sleep(pause)
        async with traffic.arriving(urls, 0.1 * peak.requests + 1, calls.TRANSLATOR, retries=0) as samples:
            await asyncio.sleep(seconds / 3)
        return samples

    before = await translators(0)
    async with traffic.arriving(urls, 10 * peak.requests, retries=0) as flood:
        start = time.monotonic()
        await asyncio.sleep(seconds)
        end = time.monotonic()
        later = asyncio.create_task(translators(_RECOVERY))  # whether or not all of the flood is answered by then
    after = await later
    useful = traffic.words_a_second(flood, start, end) / peak.words
    refusals = [1000 * (sample.end - sample.start) for sample in flood if sample.outcome == "Overloaded"] or [0]
    normal, recovered = traffic.milliseconds(before, 50), traffic.milliseconds(after, 50)
    return [
        Finding.of_outcomes([*before, *flood, *after], "Overloaded"),
        Finding("a refusal takes", f"{statistics.median(refusals):,.0f} ms, and at most {max(refusals):,.0f}"),
        Finding("useful throughput at ten times capacity", f"{useful:.0%} of peak", "80%", useful >= 0.8),
        Finding(
            f"median latency from {_RECOVERY} s after the end",
            f"{recovered:,.0f} ms, against {normal:,.0f} before",
            "normal: within 1.5 times",
            recovered <= 1.5 * normal,
        ),
    ]


async def kills(served: Served, rate: float, count: int, mix: Mix = calls.COMPANY) -> list[Finding]:
    """Triton first, and then each step's process in turn. Callers do not try again, so a hung request would show."""
    names = sorted(served.processes(), key=lambda name: (name != "tritonserver", name.endswith("process"), name))
    victims, times = list(itertools.islice(itertools.cycle(names), count)), list[float]()
    async with traffic.arriving(served.urls, rate, mix, retries=0) as samples:
        for name in victims:
            await asyncio.sleep(1)
            served.processes()[name].kill()
            killed = time.monotonic()
            await _until_ready(served, False)
            await _until_ready(served, True)
            while not any(s.outcome == traffic.RIGHT and s.start > killed + 1 for s in samples[-20:]):
                await asyncio.sleep(0.05)
                assert time.monotonic() < killed + 600, f"nothing was served after {name} was killed"
            times.append(time.monotonic() - killed)
    return [
        Finding("kills", f"{count}, of {len(set(victims))} of the {len(names)} kinds of process"),
        Finding(
            "serving again after",
            f"{statistics.median(times):.1f} s, and at most {max(times):.1f}",
            f"{_RESTORED} s",
            max(times) <= _RESTORED,
        ),
        Finding.of_outcomes(samples, "Unavailable", "Overloaded"),
    ]


async def failover(
    urls: Sequence[str], victim: Served, rate: float, seconds: float, mix: Mix = calls.COMPANY
) -> list[Finding]:
    """`urls` are those of a proxy. The clients have the SDK's own settings."""
    async with traffic.arriving(urls, rate, mix) as samples:
        await asyncio.sleep(seconds / 2)
        triton = victim.processes()["tritonserver"]
        triton.suspend()  # so that it is sure to hold some requests when it dies
        await asyncio.sleep(min(1, seconds / 2))
        victim.process.kill()
        triton.kill()
        killed = time.monotonic()
        await asyncio.sleep(seconds / 2)
    caught = sum(sample.start < killed < sample.end for sample in samples)
    return [Finding("calls under way when one of two replicas was killed", f"{caught}"), Finding.of_outcomes(samples)]


async def _until_ready(served: Served, wanted: bool) -> None:
    async with asyncio.timeout(600):
        while await asyncio.to_thread(served.is_ready) != wanted:
            await asyncio.sleep(0.1)
