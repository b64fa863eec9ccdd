"""English-German parallel text: NAME.tsv.gz with the columns doc_id, en, de and origlang."""

import gzip
import html
from itertools import groupby
from pathlib import Path

import regex

from postedit_export.corpora import markup


def read(data: Path, folder: str, name: str) -> list[tuple[str, str]]:
    return [pair for document in documents(data, folder, name) for pair in document]


def documents(data: Path, folder: str, name: str, original: str | None = None) -> list[list[tuple[str, str]]]:
    """All, or those first written in one language. A file that marks no documents is one."""
    with gzip.open(data / "parallel" / folder / f"{name}.tsv.gz", "rt", encoding="utf-8", newline="\n") as file:
        rows = [line.split("\t") for line in file][1:]
    rows = [row for row in rows if original in (None, row[3].strip())]
    return [[(row[1], row[2]) for row in own] for _, own in groupby(rows, lambda row: row[0])]


def read_evaluation(data: Path, name: str) -> list[tuple[str, str]]:
    """A set of parallel/eval, or the Salesforce help text (Hashimoto et al. 2019) without its tags."""
    if name != markup.SALESFORCE:
        return read(data, "eval", name)
    return [(_untagged(source), _untagged(target)) for source, target in markup.read(data, name)]


def _untagged(segment: str) -> str:
    return " ".join(html.unescape(regex.sub(r"<[^>]+>", "", segment)).split())
