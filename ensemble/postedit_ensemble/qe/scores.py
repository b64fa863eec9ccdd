"""From the QE encoder's logits to probabilities for the sentence, its words and its gaps."""

from dataclasses import dataclass

import numpy as np

from postedit_ensemble.arrays import Floats
from postedit_ensemble.qe.pairs import Pair

TRAINED_PAIR = "en-de"
HEADS = WORD, GAP_BEFORE, GAP_AFTER, SENTENCE = range(4)  # the logits that each piece has


@dataclass(frozen=True)
class Scores:
    hter: float
    words: list[float]
    gaps: list[float]


def target_rows(pair: Pair, logits: list[Floats]) -> Floats:
    """The rows of the target's pieces in all windows, then the closing separator's, then the opening one's."""
    pieces = [rows[window.target_start : -1] for window, rows in zip(pair.windows, logits, strict=True)]
    opening = pair.windows[0].target_start - 1
    return np.concatenate([*pieces, logits[-1][-1:], logits[0][opening : opening + 1]])


def gap_rows(pair: Pair) -> tuple[list[int], list[int]]:
    """For each gap, the row of `target_rows` to its left and the one to its right."""
    return [-1, *(end - 1 for _, end in pair.pieces)], [*(start for start, _ in pair.pieces), -2]


def score(pair: Pair, logits: list[Floats]) -> Scores:
    """`logits` holds one [pieces, heads] array for each window."""
    if not pair.words:
        return Scores(hter=1.0, words=[], gaps=[1.0])
    rows = target_rows(pair, logits)
    left, right = gap_rows(pair)
    words = sigmoid(np.array([rows[start:end, WORD].mean() for start, end in pair.pieces]))
    gaps = sigmoid(rows[left, GAP_AFTER] + rows[right, GAP_BEFORE])
    return Scores(float(sigmoid(rows[:, SENTENCE].mean())), words.tolist(), gaps.tolist())


def sigmoid(logits: Floats) -> Floats:
    return np.asarray(0.5 + 0.5 * np.tanh(logits / 2))
