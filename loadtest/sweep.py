"""Raises the number of locust users step by step, and draws throughput and latency against it."""

import io
import os
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path

import msgspec

from loadtest import traffic
from loadtest.findings import Finding
from loadtest.traffic import Sample
from postedit_ensemble.runtime import cores

THINKING = 5.0  # seconds between a translator's calls, on average
_PROMPT = 1000  # milliseconds within which a translator gets 95% of the answers
_PERCENTILES = (50, 95, 99)
_TRANSLATORS, _PIPELINES = ("GrpcTranslator", "HttpTranslator"), ("GrpcPipeline", "HttpPipeline")
# The classes of each scenario, and its steps in users a core. In the mix, one user in eleven is a pipeline.
_SCENARIOS = {
    "translators": (_TRANSLATORS, (4, 8, 12, 16, 24)),
    "pipelines": (_PIPELINES, (1, 4)),
    "mix": ((), (6, 11)),
}
_SETTLING = 0.2  # the share of a step that is not counted


@dataclass(frozen=True)
class Step:
    users: int
    words: float  # an hour
    latency: dict[int, float]  # by percentile; in the mix, of the translators' calls


def locust(
    urls: Sequence[str], users: int, seconds: float, classes: Sequence[str] = (), thinking: float = THINKING
) -> list[Sample]:
    command = [sys.executable, "-m", "locust", "-f", str(Path(__file__).with_name("locustfile.py")), *classes]
    load = ["--headless", "--only-summary", "--loglevel=ERROR", f"-u{users}", f"-r{users}", f"-t{round(seconds)}s"]
    with tempfile.NamedTemporaryFile() as file:
        settings = {"GRPC_URL": urls[0], "HTTP_URL": urls[1], "THINKING": str(thinking), "SAMPLES": file.name}
        environment = os.environ | {f"POSTEDIT_{name}": value for name, value in settings.items()}
        done = subprocess.run(
            [*command, *load, f"--stop-timeout={traffic.TIMEOUT}"],
            env=environment | {"LOCUST_SKIP_MONKEY_PATCH": "1"},
            cwd=Path(__file__).parents[1],
            capture_output=True,
            text=True,
        )
        if not (samples := msgspec.json.Decoder(Sample).decode_lines(file.read())):
            raise RuntimeError(f"locust made no call: {done.stderr}")
        return samples


def sweep(urls: Sequence[str], seconds: float, picture: Path) -> list[Finding]:
    curves, every = dict[str, list[Step]](), list[Sample]()
    for name, (classes, steps) in _SCENARIOS.items():
        for users in (cores() * step for step in steps):
            every += (samples := locust(urls, users, seconds, classes))
            first = min(sample.start for sample in samples)
            start = first + _SETTLING * seconds
            timed = [s for s in samples if s.end >= start and (s.name == "bulk") == (name == "pipelines")]
            latency = {percentile: traffic.milliseconds(timed, percentile) for percentile in _PERCENTILES}
            words = 3600 * traffic.words_a_second(samples, start, first + seconds)
            curves.setdefault(name, []).append(Step(users, words, latency))
    picture.write_bytes(drawn(curves))
    carried = max((s.users for s in takewhile(lambda s: s.latency[95] <= _PROMPT, curves["translators"])), default=0)
    return [
        *(
            Finding(f"{name}, {step.users} users", f"{step.words:,.0f} words an hour; {_percentiles(step)}")
            for name, curve in curves.items()
            for step in curve
        ),
        Finding(f"translators a core, with 95% of answers within {_PROMPT:,} ms", f"{carried // cores()}"),
        Finding("words an hour a core, in bulk", f"{max(step.words for step in curves['pipelines']) / cores():,.0f}"),
        Finding.of_outcomes(every),
    ]


def drawn(curves: dict[str, list[Step]]) -> bytes:
    from matplotlib.figure import Figure

    figure, file = Figure(figsize=(12, 6), layout="constrained"), io.BytesIO()
    for (name, steps), (above, below) in zip(curves.items(), figure.subplots(2, len(curves)).T, strict=True):
        users = [step.users for step in steps]
        above.plot(users, [step.words for step in steps], "o-")
        above.set(title=name, ylabel="source words an hour", ylim=(0, None), xticks=users)
        for percentile in _PERCENTILES:
            below.plot(users, [step.latency[percentile] for step in steps], "o-", label=f"{percentile}th percentile")
        below.set(xlabel="users", ylabel="milliseconds", ylim=(0, None), xticks=users)
        below.legend()
    figure.savefig(file, format="svg")
    return file.getvalue()


def _percentiles(step: Step) -> str:
    return ", ".join(f"p{percentile} {time:,.0f} ms" for percentile, time in step.latency.items())
