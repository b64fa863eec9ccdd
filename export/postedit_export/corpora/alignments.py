"""People's word alignments of Europarl: RWTH's (Vilar et al. 2006) for the test, and Biçici's (2011) for tuning."""

from dataclasses import dataclass
from pathlib import Path

import regex

SETS = {"dev": ("bicici-de-en", "de-en.wa", 0), "test": ("rwth-de-en", "alignment.talp", 1)}  # and the first index


@dataclass(frozen=True)
class Gold:
    source: list[str]
    target: list[str]
    sure: set[tuple[int, int]]  # a token of the source, and one of the target
    possible: set[tuple[int, int]]  # with the sure ones


def read(data: Path, split: str) -> list[Gold]:
    name, links, first = SETS[split]
    files = ((data / "alignment" / name / file).read_text(encoding="utf-8") for file in ("test.en", "test.de", links))
    items = []
    for source, target, line in zip(*(text.strip().split("\n") for text in files), strict=True):
        found = {(int(en) - first, int(de) - first): kind for de, kind, en in regex.findall(r"(\d+)([-p])(\d+)", line)}
        items.append(Gold(source.split(), target.split(), {link for link in found if found[link] == "-"}, set(found)))
    return items
