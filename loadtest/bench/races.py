"""One job in bulk over gRPC, in turns with a peer and with other interfaces."""

import contextlib
import statistics
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace

from loadtest.bench import timing, workloads
from loadtest.bench.interfaces import INTERFACES
from loadtest.bench.jobs import Items, Job
from loadtest.bench.peers import Peer
from loadtest.bench.results import Goal, Row
from loadtest.bench.rig import Rig
from loadtest.bench.timing import Runs
from postedit_workbench.session import DEFAULT_MT_MODEL

SHARE = Goal(0.85, 0.95)
_PEER = "peer"


@dataclass(frozen=True)
class Race:
    """Its rows are GROUP/peer, and GROUP/INTERFACE for each of those. They share gRPC's runs."""

    group: str
    job: Job
    count: int
    interfaces: tuple[str, ...] = ()
    peer: Peer | None = None
    goal: Goal | None = None  # against the peer
    mt_model: str = DEFAULT_MT_MODEL
    singly: bool = False

    @property
    def names(self) -> list[str]:
        return [f"{self.group}/{way}" for way in (*[_PEER] * bool(self.peer), *self.interfaces)]

    def run(self, rig: Rig, wanted: Collection[str]) -> Iterator[Row]:
        ways = [way for way in self.interfaces if f"{self.group}/{way}" in wanted]
        (items, warm_up), (short, long) = rig.items(self.job.items, self.count), workloads.extremes(rig.data)
        with rig.server(self.mt_model) as server, contextlib.ExitStack() as stack:
            systems = {
                way: stack.enter_context(INTERFACES[way][1](server, self.job, [*items, *warm_up, *short, *long]))
                for way in dict.fromkeys(["grpc", *ways])
            }
            systems = {way: timing.one_at_a_time(own) if self.singly else own for way, own in systems.items()}
            if self.peer and f"{self.group}/{_PEER}" in wanted:
                peer, layout = rig.peer(self.peer, items)
                systems = {_PEER: peer} | systems  # so that gRPC's turn is next to it
            runs = timing.in_turns(systems, items, warm_up)
            alone = [timing.in_turns({way: systems[way] for way in ways}, own) for own in (short, long)]
        if self.peer and _PEER in runs:
            name, against = f"{self.group}/{_PEER}", self.peer.name
            row = compared(name, self.job.what, self.job, items, runs["grpc"], against, runs[_PEER])
            yield replace(row, goal=self.goal, note=str(layout))
        for way in ways:
            name, what, own = f"{self.group}/{way}", f"{self.job.what}, {INTERFACES[way][0]}", runs[way]
            if way == "grpc":
                row = Row(name, what, len(items), own.rate, quality=self.job.score(items, own.outputs))
            else:
                row = replace(compared(name, what, self.job, items, own, "gRPC", runs["grpc"]), goal=SHARE)
            short_ms, long_ms = (1000 * statistics.median(turns[way].seconds) for turns in alone)
            yield replace(row, short_ms=short_ms, long_ms=long_ms)


def compared(name: str, what: str, job: Job, items: Items, ours: Runs, against: str, other: Runs) -> Row:
    quality, other_quality = (job.score(items, own.outputs) for own in (ours, other))
    row = Row(name, what, len(items), ours.rate, quality=quality, ratio=ours.times_as_fast(other))
    return replace(row, against=against, other_value=other.rate, other_quality=other_quality)
