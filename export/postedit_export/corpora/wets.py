"""WeTS (Yang et al. 2021): drafts with one wrong span hidden, and what a translator put there."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Masked:
    source: str
    left: str
    right: str
    replacement: str  # empty if the span was deleted


def read(data: Path, split: str) -> list[Masked]:
    kinds = ("src", "mask", "tgt1" if split == "test1" else "tgt")
    columns = [(data / f"wets/en2de.{split}.{kind}").read_text(encoding="utf-8").split("\n")[:-1] for kind in kinds]
    items = []
    for source, masked, replacement in zip(*columns, strict=True):
        left, _, right = masked.partition("<MASK_REP>")
        items.append(Masked(source, left.strip(), right.strip(), replacement.replace("<NULL_REP>", "").strip()))
    return items
