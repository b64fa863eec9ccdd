"""The measures that are no race between interfaces or with a peer."""

import contextlib
import statistics
import time
from collections.abc import Callable, Collection, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from itertools import cycle

from sacrebleu import corpus_chrf

from loadtest.bench import jobs, page, timing, word, workloads
from loadtest.bench.interfaces import grpc
from loadtest.bench.jobs import Items
from loadtest.bench.races import compared
from loadtest.bench.results import Goal, Row
from loadtest.bench.rig import Rig
from loadtest.bench.timing import Runs
from loadtest.bench.workloads import Item
from postedit import Client
from postedit.async_client import TranslateOptions

STEPS: dict[str, TranslateOptions] = {  # each adds one to those before
    "steps/mt": jobs.BARE,
    "steps/context": jobs.BARE | {"context": True},
    "steps/ape": {"estimate": False, "align": False},
    "steps/align": {"estimate": False},
    "steps/qe": {},
}
BEAMS = {f"beams/{beam}": beam for beam in (1, 2, 4)}
_THINKING = 0.3  # seconds between a person's suggestions


@dataclass(frozen=True)
class Probe:
    """Gives all its rows, whichever are wanted."""

    names: Sequence[str]
    measure: Callable[[Rig], Iterator[Row]]

    def run(self, rig: Rig, wanted: Collection[str]) -> Iterator[Row]:
        return self.measure(rig)


def start(rig: Rig) -> Iterator[Row]:
    seconds = []
    for _ in range(min(timing.TURNS, max(1, round(timing.TURNS * rig.scale)))):
        rig.stop_server()
        with rig.server() as server:
            seconds.append(server.start_seconds)
    what = "from the start to the first answer, already built"
    yield Row("start", what, len(seconds), statistics.median(seconds), "s", goal=Goal(20, 8))


def memory(rig: Rig) -> Iterator[Row]:
    rig.stop_peers()
    with rig.server() as server:
        for job in jobs.ENSEMBLES:
            with grpc(server, job) as system:
                system(items := rig.items(job.items, 48)[0])
                system(items[:1])
        note = (
            f"after all six ensembles, {(time.time() - server.process.create_time()) / 60:.0f} minutes from its start"
        )
        what = "PSS of the whole default server"
        yield Row("memory", what, len(items), server.gigabytes(), "GB", goal=Goal(3.5, 2), note=note)


def busy(rig: Rig) -> Iterator[Row]:
    """Suggestions are asked for while one bulk job lasts, and the same ones after it."""
    (spans, warm_up), (bulk, _) = rig.items(workloads.marked, 100), rig.items(workloads.sentences, 240)
    with (
        rig.server() as server,
        grpc(server, jobs.SUGGEST) as suggest,
        grpc(server, jobs.translating("", {})) as translate,
        ThreadPoolExecutor(1) as pool,
    ):
        suggest(warm_up)
        job, asked, loaded = pool.submit(timing.timed, translate, bulk), list[Item](), []
        for item in cycle(spans):
            time.sleep(_THINKING)
            if job.done() and len(asked) > 1:
                break
            asked.append(item)
            loaded.append(timing.timed(suggest, [item]))
        idle = [timing.timed(suggest, [item]) for item in asked]
    ours, other = (1000 * timing.percentile_95([seconds for seconds, _ in own]) for own in (loaded, idle))
    quality, other_quality = (jobs.SUGGEST.score(asked, [text for _, (text,) in own]) for own in (loaded, idle))
    note = f"meanwhile {len(bulk)} sentences with every default, at {len(bulk) / job.result()[0]:.1f} a second"
    row = Row("busy", "95th percentile of a suggestion during a bulk job", len(asked), ours, "ms", quality, note=note)
    yield replace(
        row, against="idle", other_value=other, other_quality=other_quality, ratio=ours / other, goal=Goal(3, 1.5)
    )


def batch(rig: Rig) -> Iterator[Row]:
    """Whole results are compared, with every score and link."""
    same: list[bool] = []
    with rig.server() as server:
        for job in (jobs.translating("", {}), jobs.ESTIMATE, jobs.SUGGEST, jobs.REFINE, jobs.ALIGN):
            items, _ = rig.items(job.items, 12)
            whole = replace(job, read=(lambda _, answer: answer) if job.takes_lists else (lambda _, answer: [answer]))
            with grpc(server, whole) as system:
                same += [a == b for a, b in zip(system(items), timing.one_at_a_time(system)(items), strict=True)]
    what = "the same result alone and in a batch"
    yield Row("batch", what, len(same), 100 * statistics.mean(same), "%", goal=Goal(100, 100))


def cores(rig: Rig) -> Iterator[Row]:
    items, warm_up = rig.items(workloads.sentences, 300)
    with (
        rig.server(pinned=2) as two,
        rig.server(pinned=1) as one,
        grpc(two, jobs.TRANSLATE) as on_two,
        grpc(one, jobs.TRANSLATE) as on_one,
    ):
        ours, other = timing.in_turns({"two": on_two, "one": on_one}, items, warm_up).values()
    yield compared("cores", "bare translation on two cores", jobs.TRANSLATE, items, ours, "one core", other)


def steps(rig: Rig) -> Iterator[Row]:
    """A step's share is what switching it on adds to the time."""
    items, runs = _variants(rig, workloads.sentences, 120, {n: own | {"document": True} for n, own in STEPS.items()})
    seconds = [0, *(sum(own.seconds) for own in runs.values())]
    for (name, own), before, after in zip(runs.items(), seconds, seconds[1:], strict=False):
        what, share = f"{name.removeprefix('steps/')}'s share of the time with every default", after - before
        quality, note = jobs.DEFAULTS.score(items, own.outputs), f"{own.rate:.1f} a second with the steps so far"
        yield Row(name, what, len(items), 100 * share / seconds[-1], "%", quality, note=note)


def beams(rig: Rig) -> Iterator[Row]:
    items, runs = _variants(rig, workloads.development, 500, {n: jobs.BARE | {"beam": b} for n, b in BEAMS.items()})
    for name, beam in BEAMS.items():
        yield compared(
            name, f"beam {beam} on newstest2013", jobs.TRANSLATE, items, runs[name], "greedy", runs["beams/1"]
        )


def docx(rig: Rig) -> Iterator[Row]:
    items, warm_up = rig.items(workloads.sentences, 42 * word.SENTENCES_A_PAGE)
    with rig.server() as server, Client(server.grpc_url) as client:
        systems = {"docx": partial(word.as_docx, client), "text": partial(word.as_text, client)}
        ours, other = timing.in_turns(systems, items, warm_up).values()
    reference = " ".join(item.reference for item in items)
    job = replace(jobs.DEFAULTS, score=lambda _, own: f"chrF {corpus_chrf([' '.join(own)], [[reference]]).score:.1f}")
    yield compared("documents", "a Word file, read, translated and written", job, items, ours, "plain text", other)


def browser(rig: Rig) -> Iterator[Row]:
    for name, times in page.milliseconds(segments := max(100, rig.scaled(5000))).items():
        note = f"95th percentile {timing.percentile_95(times):,.0f} ms"
        yield Row(name, page.MEASURES[name], segments, statistics.median(times), "ms", note=note)


def _variants(
    rig: Rig, workload: workloads.Workload, count: int, options: dict[str, TranslateOptions]
) -> tuple[Items, dict[str, Runs]]:
    items, warm_up = rig.items(workload, count)
    with rig.server() as server, contextlib.ExitStack() as stack:
        systems = {
            name: stack.enter_context(grpc(server, jobs.translating(name, own))) for name, own in options.items()
        }
        return items, timing.in_turns(systems, items, warm_up)
