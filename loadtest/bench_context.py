"""What context and post-editing, and then every other default, add to the time of whole documents."""

import statistics
import time

import typer
from rich.table import Table

from loadtest.bench_translate import ALONE
from postedit.async_client import TranslateOptions
from postedit_export.corpora import parallel
from postedit_workbench import session

_EVERY = 8
_SETTINGS: dict[str, TranslateOptions] = {
    "with neither": ALONE,
    "with context and APE": ALONE | {"context": True, "post_edit": True},
    "with QE and alignment too": {},
}


def main(data: session.Data, rounds: int = 3, url: session.Url = None) -> None:
    documents = parallel.documents(data, "eval", "newstest2014")[::_EVERY]
    texts = ["\n\n".join(source for source, _ in document) for document in documents]
    with session.connect(url) as client:

        def seconds(options: TranslateOptions) -> float:
            start = time.perf_counter()
            client.translate(texts, **options)
            return time.perf_counter() - start

        client.translate(texts[0])  # warm-up
        times = [[seconds(options) for options in _SETTINGS.values()] for _ in range(rounds)]
    count, medians = sum(map(len, documents)), [statistics.median(own) for own in zip(*times, strict=True)]
    table = Table("", "sentences a second", "time", box=None, title=f"{len(texts)} documents, {count} sentences")
    for name, median in zip(_SETTINGS, medians, strict=True):
        table.add_row(name, f"{count / median:.1f}", f"{median / medians[0]:.2f}")
    session.results.print(table, width=100)


if __name__ == "__main__":
    typer.run(main)
