"""Tests that need the sentence before: ContraPro (Müller et al. 2018) and MT-GenEval (Currey et al. 2022)."""

import gzip
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

type Split = Literal["dev", "test"]


@dataclass(frozen=True)
class Contrast:
    before: str
    source: str
    right: str
    wrong: list[str]


def contrapro(data: Path, split: Split) -> list[Contrast]:
    """Items whose id divides by 6 are for tuning."""
    with gzip.open(data / "context/contrapro.jsonl.gz", "rt", encoding="utf-8") as file:
        items = [item for item in map(json.loads, file) if (item["id"] % 6 == 0) == (split == "dev")]
    return [Contrast(item["en_context"], item["en"], item["de"], item["de_contrastive"]) for item in items]


def geneval(data: Path, split: Split) -> list[Contrast]:
    files = (next(data.glob(f"context/mt-geneval/*-{kind}-{split}.*")) for kind in ("2to1", "original", "flipped"))
    rows = zip(*(file.read_text(encoding="utf-8").removesuffix("\n").split("\n") for file in files), strict=True)
    parted = ((both.partition("<sep>"), right, wrong) for both, right, wrong in rows)
    return [Contrast(before.strip(), source.strip(), right, [wrong]) for (before, _, source), right, wrong in parted]
