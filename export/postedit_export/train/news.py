"""The running text that the context layers and the post-editor both learn from, so that it is drafted once."""

from pathlib import Path

from postedit_ensemble.text.typography import plain
from postedit_export.corpora import parallel

# Each file, with those that hold further translations of the same source. All are in document order.
FILES = {
    "newstest2017": (),
    "newstest2018": (),
    "newstest2019-deen": (),
    "newstest2019-ende": ("ntrex", "google-ar"),
    "newstest2021-ende": ("refC", "refD"),
    "newstest2021-deen": (),
    "generaltest2022-deen": (),
}
_LONGEST = 350  # characters


def running_text(data: Path) -> dict[str, list[str]]:
    """Each source, in order, with its translations."""
    found: dict[str, list[str]] = {}
    for name, others in FILES.items():
        for file in (name, *(f"{name}.{other}" for other in others)):
            for source, target in parallel.read(data, "train", file):
                if len(source) <= _LONGEST and (file == name or plain(source) in found):
                    found.setdefault(plain(source), []).append(plain(target))
    return found
