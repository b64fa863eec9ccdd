"""Quality against time for each width of the beam, on the development set."""

import time

import typer
from rich.table import Table
from sacrebleu import corpus_bleu

from loadtest.bench_translate import ALONE
from postedit_export.corpora import parallel
from postedit_workbench import session


def main(data: session.Data) -> None:
    sources, references = map(list, zip(*parallel.read_evaluation(data, "newstest2013")[::6], strict=True))
    table = Table("beam", "BLEU", "sentences a second", box=None, title=f"{len(sources):,} of newstest2013")
    with session.connect(None, [session.DEFAULT_MT_MODEL]) as client:
        client.translate(sources[::10], **ALONE)  # warm-up
        for beam in (1, 2, 4):
            start = time.perf_counter()
            targets = [result.text for result in client.translate(sources, **ALONE | {"beam": beam})]
            rate = len(sources) / (time.perf_counter() - start)
            table.add_row(str(beam), f"{corpus_bleu(targets, [references]).score:.2f}", f"{rate:.1f}")
    session.results.print(table, width=100)


if __name__ == "__main__":
    typer.run(main)
