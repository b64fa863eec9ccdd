"""A job through each way in. Each takes the server, the job and all the items that it will be given."""

import asyncio
import contextlib
import json
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import httpx
import msgspec

from loadtest.bench import jobs
from loadtest.bench.jobs import Items, Job
from loadtest.bench.servers import COMMAND, Served
from loadtest.bench.timing import System
from loadtest.bench.workloads import Item
from postedit import AsyncClient, Client, Suggestion, Timeout
from postedit_workbench.documents import Unit, as_xliff

CALLERS = 8
_PATIENCE = 600  # seconds

type Opened = contextlib.AbstractContextManager[System[Item]]
type Interface = Callable[[Served, Job, Items], Opened]


def grpc(server: Served, job: Job, _: Items = ()) -> Opened:
    return _blocking(server.grpc_url, job)


def http(server: Served, job: Job, _: Items) -> Opened:
    return _blocking(server.http_url, job)


def relay(server: Served, job: Job, _: Items) -> Opened:
    return _blocking(server.workbench_url, job)


@contextlib.contextmanager
def _blocking(url: str, job: Job) -> Iterator[System[Item]]:
    with Client(url) as client:
        yield _from_threads(job, lambda items: job.read(items, job.ask(client, items)))


def _from_threads(job: Job, call: System[Item]) -> System[Item]:
    def system(items: Items) -> Sequence[Any]:
        if len(calls := job.calls(items)) == 1:
            return call(items)
        with ThreadPoolExecutor(CALLERS) as pool:
            return [output for outputs in pool.map(call, calls) for output in outputs]

    return system


@contextlib.contextmanager
def asynchronous(server: Served, job: Job, _: Items) -> Iterator[System[Item]]:
    client, callers = AsyncClient(server.grpc_url), asyncio.Semaphore(CALLERS)

    async def call(items: Items) -> Sequence[Any]:
        async with callers:
            return job.read(items, await job.ask(client, items))

    async def system(items: Items) -> list[Any]:
        return [output for outputs in await asyncio.gather(*map(call, job.calls(items))) for output in outputs]

    with asyncio.Runner() as runner:
        try:
            yield lambda items: runner.run(system(items))
        finally:
            runner.run(client.close())


@contextlib.contextmanager
def command_line(server: Served, job: Job, _: Items) -> Iterator[System[Item]]:
    def run(command: str, *texts: str) -> Any:
        files = [Path(folder, f"{number}.txt") for number in range(len(texts))]
        for file, text in zip(files, texts, strict=True):
            file.write_text(text, encoding="utf-8")
        arguments = [COMMAND, command, "--json", f"--url={server.grpc_url}", *map(str, files)]
        return json.loads(subprocess.run(arguments, check=True, capture_output=True).stdout)

    def translate(items: Items) -> list[str]:
        return str(run("translate", "\n\n".join(jobs.sources(items)))["text"]).split("\n\n")

    def review(items: Items) -> list[float]:
        return [own["quality"] for own in run("review", "\n".join(jobs.sources(items)), "\n".join(jobs.drafts(items)))]

    systems: dict[Job, System[Item]] = {jobs.DEFAULTS: translate, jobs.ESTIMATE: review}
    with tempfile.TemporaryDirectory() as folder:
        yield systems[job]


@contextlib.contextmanager
def libretranslate(server: Served, job: Job, _: Items) -> Iterator[System[Item]]:
    def translate(items: Items) -> list[str]:
        fields = {"q": jobs.sources(items), "source": "en", "target": "de"}
        return list(web.post("/translate", json=fields).raise_for_status().json()["translatedText"])

    with _web(server) as web:
        yield {jobs.TEXTS: translate}[job]


@contextlib.contextmanager
def workbench(server: Served, job: Job, items: Items) -> Iterator[System[Item]]:
    with _web(server) as web:
        desk = _Desk(web)
        calls: dict[Job, System[Item]] = {
            jobs.DEFAULTS: desk.translate,
            jobs.REVIEW: desk.review,
            jobs.SUGGEST: desk.suggest,
            jobs.REFINE: desk.refine,
        }
        if not job.takes_lists:
            desk.open(items)
        yield _from_threads(job, calls[job])


def _web(server: Served) -> httpx.Client:
    return httpx.Client(base_url=server.workbench_url, timeout=_PATIENCE, trust_env=False)


class _Desk:
    """Makes the requests that the page does."""

    def __init__(self, web: httpx.Client) -> None:
        self._web = web
        self._paths: dict[Item, str] = {}  # of each one's segment

    def translate(self, items: Items) -> list[str]:
        text = "\n\n".join(jobs.sources(items)).encode()
        _, segments = self._finished("text.txt", text, lambda segment: segment["origin"] != "pending")
        return [" ".join(own["target"] for own in segments if own["unit"] == unit) for unit in range(len(items))]

    def review(self, items: Items) -> list[float]:
        return [segment["quality"] for segment in self._reviewed([Unit(item.source, item.draft) for item in items])[1]]

    def open(self, items: Items) -> None:
        """Each later request has the draft with it, and a short target is estimated sooner."""
        path, segments = self._reviewed([Unit(item.source, "Ja") for item in items])
        self._paths = {item: f"{path}/segments/{own['id']}" for item, own in zip(items, segments, strict=True)}

    def suggest(self, one: Items) -> Sequence[str]:
        (item,) = one
        selection = {"target": item.draft, "start": item.span[0], "end": item.span[1]}
        offers = self._ask("POST", f"{self._paths[item]}/suggest", json=selection)
        return jobs.SUGGEST.read(one, msgspec.convert(offers, list[Suggestion]))

    def refine(self, one: Items) -> list[str]:
        (item,) = one
        actions = [{name: own[name] for name in own if name != "text"} for own in msgspec.to_builtins(item.marks)]
        marks = {"target": item.draft, "actions": actions}
        return [self._ask("POST", f"{self._paths[item]}/refine", json=marks)["target"]]

    def _reviewed(self, units: list[Unit]) -> tuple[str, list[Any]]:
        file = as_xliff("text.txt", units, [None] * len(units), "en", "de")
        return self._finished("text.xlf", file, lambda segment: segment["quality"] is not None)

    def _finished(self, name: str, file: bytes, is_done: Callable[[Any], bool]) -> tuple[str, list[Any]]:
        """The document's path, and its segments in order."""
        start, revision, segments = time.monotonic(), 0, dict[int, Any]()
        path = f"/api/documents/{self._ask('POST', '/api/documents', files={'file': (name, file)})['id']}"
        while (waited := time.monotonic() - start) < _PATIENCE:
            news = self._ask("GET", path, params={"since": revision})
            revision = news["document"]["revision"]
            segments = {key: own for key, own in segments.items() if key not in news["removed"]}
            segments |= {own["id"]: own for own in news["segments"]}
            if all(map(is_done, segments.values())):
                return path, sorted(segments.values(), key=lambda own: (own["unit"], own["start"]))
            time.sleep(max(0.02, waited / 50))  # so that neither asking nor waiting adds more than 2%
        raise Timeout(f"the workbench did not finish in {_PATIENCE} seconds")

    def _ask(self, method: str, path: str, **content: Any) -> Any:
        return self._web.request(method, path, **content).raise_for_status().json()


INTERFACES: dict[str, tuple[str, Interface]] = {
    "grpc": ("gRPC", grpc),
    "http": ("HTTP", http),
    "async": ("the async client", asynchronous),
    "relay": ("the relay", relay),
    "libretranslate": ("LibreTranslate's API", libretranslate),
    "cli": ("the command line", command_line),
    "workbench": ("the workbench", workbench),
}
