"""Experts' error spans on WMT23 paragraphs (Google's MQM ratings). A test set: nothing trains on it."""

import gzip
from dataclasses import dataclass
from pathlib import Path

from postedit_ensemble.text.words import Span

_FILE = "mqm/sxs_mqm_generalMT2023_ende.3ratingsPerSegment.tsv.gz"
_OPEN, _CLOSE = "<v>", "</v>"


@dataclass(frozen=True)
class Rated:
    source: str
    target: str
    errors: list[Span]


def read(data: Path) -> list[Rated]:
    items: dict[tuple[str, str], Rated] = {}
    with gzip.open(data / _FILE, "rt", encoding="utf-8", newline="\n") as file:
        for line in list(file)[1:]:
            system, _, _, segment, _, source, target, _, severity, *_ = line.split("\t")
            item = items.setdefault((system, segment), Rated(_unmarked(source), _unmarked(target), []))
            if _CLOSE in target and severity in ("Minor", "Major"):
                item.errors.append((target.index(_OPEN), target.index(_CLOSE) - len(_OPEN)))
    return list(items.values())


def _unmarked(text: str) -> str:
    return text.replace(_OPEN, "").replace(_CLOSE, "")
