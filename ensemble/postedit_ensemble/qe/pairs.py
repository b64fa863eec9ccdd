"""A source and its target as XLM-R reads them, and the way back from pieces to words."""

from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import numpy as np

from postedit_ensemble.suggest.pieces import END, START, Pieces
from postedit_ensemble.text.words import Span, word_spans

WINDOW = 512  # XLM-R's positions
_ROOM = WINDOW - 6  # four separators, and one piece of rounding on each side


@dataclass(frozen=True)
class Window:
    ids: list[int]  # <s> source </s> </s> target </s>
    target_start: int


@dataclass(frozen=True)
class Pair:
    windows: list[Window]
    words: list[Span]  # in the target's characters
    pieces: list[Span]  # of each word, in the target's pieces over all windows


class PairTokenizer:
    def __init__(self, path: Path) -> None:
        self._pieces = Pieces(path)

    def __call__(self, source: str, target: str) -> Pair:
        (source_ids, _), (ids, spans) = self._pieces.running(source), self._pieces.running(target)
        words = word_spans(target)
        return Pair(_windows(source_ids, ids), words, _pieces(words, spans))


def _windows(source: list[int], target: list[int]) -> list[Window]:
    """A pair too long for one window is cut at the same shares of both sides."""
    count = max(1, -(-(len(source) + len(target)) // _ROOM))

    def parts(ids: list[int]) -> list[list[int]]:
        return [ids[a:b] for a, b in pairwise(len(ids) * i // count for i in range(count + 1))]

    return [
        Window([START, *left, END, END, *right, END], len(left) + 3)
        for left, right in zip(parts(source), parts(target), strict=True)
    ]


def _pieces(words: list[Span], offsets: list[Span]) -> list[Span]:
    """The pieces that overlap each word. One that the tokenizer dropped gets the next piece."""
    starts, ends = np.array(offsets, dtype=np.int64).reshape(-1, 2).T
    first = np.searchsorted(ends, [start for start, _ in words], side="right")
    last = np.maximum(np.searchsorted(starts, [end for _, end in words]), first + 1)
    return list(zip(first.tolist(), last.tolist(), strict=True))
