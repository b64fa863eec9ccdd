"""Times translation at the client, through Triton over gRPC, in turns with CTranslate2."""

import multiprocessing
import statistics
import time
from concurrent.futures import ProcessPoolExecutor
from typing import Annotated

import typer
from rich.table import Table
from sacrebleu import corpus_bleu

from loadtest import peer
from loadtest.peer import Layout
from postedit import Client
from postedit.async_client import TranslateOptions
from postedit_ensemble.runtime import cores
from postedit_export.corpora import parallel
from postedit_workbench import session

ALONE: TranslateOptions = {"context": False, "post_edit": False, "estimate": False, "align": False}
_ROUNDS, _BULK, _SINGLE = 3, 1000, 40


def main(
    data: session.Data,
    mt_model: session.T5Model = "t5-base",
    beam: session.Beam = 1,
    name: Annotated[str, typer.Option("--set")] = "newstest2014",
) -> None:
    pairs = list(dict(parallel.read_evaluation(data, name)).items())
    threads = sorted({1, cores()})
    loads = {
        "bulk": (
            _BULK,
            [Layout(cores() // each, each, batch) for each in threads for batch in (32, 64, 128)],
        ),
        "one at a time": (_SINGLE, [Layout(1, each, 0) for each in threads]),
    }
    table = Table("", "ours", "BLEU", "CTranslate2", "BLEU", "its best layout", "ratio", box=None)
    table.title = f"Sentences a second: {mt_model}, beam {beam}, {name}, {cores()} cores, median of {_ROUNDS}"
    with (
        session.connect(None, [mt_model]) as client,
        ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process,
    ):

        def theirs(layout: Layout, sources: list[str]) -> tuple[float, list[str]]:
            return process.submit(peer.translate, mt_model, layout, beam, sources).result()

        for load, (count, layouts) in loads.items():
            sources, references = map(list, zip(*pairs[:: max(1, len(pairs) // count)][:count], strict=True))
            session.messages.print(f"Timing: {load}")
            best = min(layouts, key=lambda layout: theirs(layout, sources[::3])[0])
            _ours(client, best, beam, sources[::4])  # warm-up
            rounds = [(_ours(client, best, beam, sources), theirs(best, sources)) for _ in range(_ROUNDS)]
            rates, cells = [], []
            for runs in zip(*rounds, strict=True):
                rates.append(len(sources) / statistics.median(seconds for seconds, _ in runs))
                cells += [f"{rates[-1]:.1f}", f"{corpus_bleu(runs[0][1], [references]).score:.1f}"]
            table.add_row(load, *cells, str(best), f"{rates[0] / rates[1]:.2f}")
    session.results.print(table, width=100)


def _ours(client: Client, layout: Layout, beam: int, sources: list[str]) -> tuple[float, list[str]]:
    start = time.perf_counter()
    batches = [sources] if layout.batch else [[source] for source in sources]
    targets = [result.text for batch in batches for result in client.translate(batch, **ALONE | {"beam": beam})]
    return time.perf_counter() - start, targets


if __name__ == "__main__":
    typer.run(main)
