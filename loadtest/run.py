"""Runs the load tests against a private server on loopback, and writes their report. Each stops by itself."""

import asyncio
import enum
from functools import cache
from pathlib import Path
from typing import Annotated

import typer

from loadtest import limits, malformed, proxy, schema, served, stress, sweep
from loadtest.findings import Finding

_HEAD = "| What | Measured | Floor | |\n|---|---|---|---|"


class Part(enum.StrEnum):
    SWEEP = enum.auto()
    OVERLOAD = enum.auto()
    SOAK = enum.auto()
    LIMITS = enum.auto()
    MALFORMED = enum.auto()
    SCHEMA = enum.auto()
    KILLS = enum.auto()
    REPLICAS = enum.auto()


def main(
    parts: Annotated[list[Part] | None, typer.Argument(help="Without one: all, in about 90 minutes.")] = None,
    scale: Annotated[float, typer.Option(min=0.001, help="Multiplies each part's length, for a short run.")] = 1,
    report: Annotated[Path, typer.Option(file_okay=False, help="The folder for a page on each part.")] = Path("report"),
) -> None:
    """The status is 1 if a floor is missed."""
    report.mkdir(parents=True, exist_ok=True)
    holds = True
    with served.serve() as server:

        @cache
        def peak() -> stress.Capacity:
            return asyncio.run(stress.capacity(server.urls, _scaled(4, scale)))

        def findings(part: Part) -> list[Finding]:
            match part:
                case Part.SWEEP:
                    return sweep.sweep(server.urls, max(5, 90 * scale), report / "sweep.svg")
                case Part.OVERLOAD:
                    return [peak().finding, *asyncio.run(stress.overload(server.urls, peak(), 30 * scale))]
                case Part.SOAK:
                    return [peak().finding, *asyncio.run(stress.soak(server, peak(), scale))]
                case Part.LIMITS:  # the first one alone takes minutes
                    return limits.check(server, limits.MODEL_LIMITS[scale < 1 :] + limits.FILE_LIMITS)
                case Part.MALFORMED:
                    return malformed.malformed(server.ports.http, server.log, _scaled(11_500, scale))
                case Part.SCHEMA:
                    status = schema.fuzz(server.ports.grpc_url, _scaled(schema.EXAMPLES, scale), seed=1)
                    return [Finding("schemathesis's exit status", str(status), "0: no 5xx answer", status == 0)]
                case Part.KILLS:
                    count = _scaled(max(20, len(server.processes())), scale)
                    return asyncio.run(stress.kills(server, peak().requests / 2, count))
                case Part.REPLICAS if proxy.HAPROXY:
                    with served.serve() as victim, proxy.balancing(server, victim) as balanced:
                        return asyncio.run(stress.failover(balanced.urls, victim, peak().requests / 2, 30 * scale))
                case _:
                    return [Finding("two replicas", "not run, since haproxy is not installed")]

        for part in parts or Part:
            found = findings(part)
            page = "\n".join([f"# {part.title()}\n", _HEAD, *(finding.row for finding in found), ""])
            picture = "\n![Throughput and latency by the number of users](sweep.svg)\n" * (part is Part.SWEEP)
            (report / f"{part}.md").write_text(page + picture, encoding="utf-8")
            print(page, flush=True)
            holds &= all(finding.holds for finding in found)
    raise typer.Exit(not holds)


def _scaled(count: int, scale: float) -> int:
    return max(1, round(count * scale))


if __name__ == "__main__":
    typer.run(main)
