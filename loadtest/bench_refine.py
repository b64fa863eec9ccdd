"""Times one refinement with one to three marks, through Triton, in turns with CTranslate2 translating its source."""

import multiprocessing
import random
import statistics
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial

import typer
from rich.table import Table

from loadtest import peer
from postedit import Action, Client, Insert, Substitute
from postedit_ensemble.runtime import cores
from postedit_export.corpora.touches import touches
from postedit_workbench import server, session
from postedit_workbench.evaluation import refine

_ROUNDS, _EVERY = 3, 75

Query = tuple[str, str, list[Action]]


def main(data: session.Data) -> None:
    table = Table("", "milliseconds", "ratio", box=None, title=f"One refinement, QE off, median of {_ROUNDS}")
    with (
        server.serve(session.repository(None)) as running,
        Client(running.grpc_url) as grpc,
        Client(running.http_url) as http,
        ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process,
    ):
        queries = _queries(refine.triplets(grpc, data, "newstest2014", _EVERY))

        def theirs(layout: peer.Layout, queries: list[Query]) -> float:
            return process.submit(peer.translate, "t5-base", layout, 1, [query[0] for query in queries]).result()[0]

        layouts = [peer.Layout(1, threads, 0) for threads in sorted({1, cores()})]
        best = min(layouts, key=lambda layout: theirs(layout, queries[::4]))
        systems = {"CTranslate2": partial(theirs, best), "gRPC": partial(_ours, grpc), "HTTP": partial(_ours, http)}
        for system in systems.values():
            system(queries[:3])  # warm-up
        rounds = [[system(queries) for system in systems.values()] for _ in range(_ROUNDS)]
    medians = [statistics.median(seconds) / len(queries) for seconds in zip(*rounds, strict=True)]
    for name, seconds in zip(systems, medians, strict=True):
        table.add_row(name, f"{1000 * seconds:.0f}", f"{medians[0] / seconds:.1f}")
    session.results.print(table, width=100)


def _queries(triplets: list[refine.Triplet]) -> list[Query]:
    """Only marks that make the model write."""
    rng, queries = random.Random(0), []
    for source, draft, reference in triplets:
        if own := [t.action for t in touches(draft, reference) if isinstance(t.action, Substitute | Insert)]:
            queries.append((source, draft, list[Action](rng.sample(own, min(len(own), rng.randint(1, 3))))))
    return queries


def _ours(client: Client, queries: list[Query]) -> float:
    start = time.perf_counter()
    for query in queries:
        client.refine(*query, estimate=False)
    return time.perf_counter() - start


if __name__ == "__main__":
    typer.run(main)
