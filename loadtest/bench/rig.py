"""What the rows share: the data, the default server and the peers' process, each started when first needed."""

import contextlib
import multiprocessing
import platform
import re
import subprocess
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from importlib.metadata import version
from pathlib import Path

import msgspec

from loadtest.bench import layouts, servers, timing
from loadtest.bench.jobs import Items
from loadtest.bench.layouts import Layout
from loadtest.bench.peers import Peer
from loadtest.bench.workloads import Item, Workload
from postedit_ensemble.runtime import cores
from postedit_export import builds
from postedit_workbench import session

_VECTORS = {"avx512_vnni": "AVX-512 VNNI", "avx_vnni": "AVX-VNNI", "avx512f": "AVX-512", "avx2": "AVX2"}


def folder() -> Path:
    return builds.cache_folder() / "bench"


class Rig:
    def __init__(self, data: Path, scale: float) -> None:
        self.data, self.scale, self.device = data, scale, "cpu"
        self._serving = contextlib.ExitStack()
        self._server: servers.Served | None = None
        self._peers: ProcessPoolExecutor | None = None

    def close(self) -> None:
        self.stop_server()
        self.stop_peers()

    def scaled(self, count: int) -> int:
        return max(timing.TURNS, round(count * self.scale))

    def items(self, workload: Workload, count: int) -> tuple[Items, Items]:
        """Those to time, and others to warm up on."""
        everything = workload(self.data)
        spare = max(1, min(self.scaled(count), len(everything)) // 30)
        return everything[:-spare][: self.scaled(count)], everything[-spare:]

    def server(
        self, mt_model: str = session.DEFAULT_MT_MODEL, pinned: int | None = None
    ) -> contextlib.AbstractContextManager[servers.Served]:
        """The default one stays, and any other stops on exit."""
        if mt_model == session.DEFAULT_MT_MODEL and pinned in (None, cores()):
            self._server = self._server or self._serving.enter_context(self._started(mt_model, None))
            return contextlib.nullcontext(self._server)
        return self._started(mt_model, pinned)

    def stop_server(self) -> None:
        self._server = None
        self._serving.close()

    def stop_peers(self) -> None:
        if self._peers:
            self._peers.shutdown(cancel_futures=True)
            self._peers = None

    def peer(self, peer: Peer, items: Items) -> tuple[timing.System[Item], Layout]:
        """At its best layout for slices of these."""
        candidates = layouts.splits(self.device, peer.precisions(self.device), cores(), peer.batch)
        sample = timing.slices(items)[0][: peer.sample]
        libraries = map(version, ("ctranslate2", "torch", "transformers"))
        file = folder() / f"layout-{builds.digest([self.machine(), repr(peer), str(len(sample)), *libraries])}.json"

        def seconds(layout: Layout) -> float:
            self._run(peer, layout, sample[:1])  # which loads it
            taken = timing.timed(self._system(peer, layout), sample)[0]
            session.messages.print(f"  {peer.name}, {layout}: {len(sample) / taken:.1f} a second", style="dim")
            return taken

        if not file.exists():
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(msgspec.json.encode(layouts.fastest(candidates, seconds) if sample else candidates[-1]))
        layout = msgspec.json.decode(file.read_bytes(), type=Layout)
        return self._system(peer, layout), layout

    def machine(self) -> str:
        facts = Path("/proc/cpuinfo").read_text(encoding="utf-8")
        name = re.search(r"model name\s*: (.*)", facts)
        vectors = next((f" ({label})" for flag, label in _VECTORS.items() if flag in facts.split()), "")
        cpu = f"{cores()} cores of {name[1] if name else platform.machine()}{vectors}"
        if self.device == "cpu":
            return f"the CPU, {cpu}"
        names = subprocess.check_output(["nvidia-smi", "--query-gpu=name", "--format=csv,noheader"], text=True)
        return f"{names.splitlines()[0]} with {cpu}"

    @contextlib.contextmanager
    def _started(self, mt_model: str, pinned: int | None) -> Iterator[servers.Served]:
        with servers.serve(mt_model, pinned) as served:
            self.device = served.device
            yield served

    def _system(self, peer: Peer, layout: Layout) -> timing.System[Item]:
        system = partial(self._run, peer, layout)
        return system if layout.batch else timing.one_at_a_time(system)

    def _run(self, peer: Peer, layout: Layout, items: Items) -> list[object]:
        self._peers = self._peers or ProcessPoolExecutor(1, multiprocessing.get_context("spawn"))
        return self._peers.submit(peer.run, layout, items).result()
