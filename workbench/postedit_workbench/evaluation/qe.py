"""Quality estimation, scored as the WMT20 task did."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from postedit import Client
from postedit_export.corpora import mlqe

Tags = tuple[NDArray[np.float64], NDArray[np.bool_]]  # the probabilities of BAD, and the truth


def evaluate(client: Client, data: Path, split: str) -> dict[str, dict[str, str]]:
    """MCC uses one threshold for words and gaps, the best on that label set's dev."""
    figures = {}
    for name in mlqe.LABEL_SETS:
        pearson, words, gaps = scored = _score(client, mlqe.read(data, name, split))
        _, *tuning = scored if split == "dev" else _score(client, mlqe.read(data, name, "dev"))
        threshold = max(np.arange(0.05, 0.95, 0.01), key=lambda threshold: mcc(tuning, float(threshold)))
        figures[name] = {
            "Pearson": f"{pearson:.3f}",
            "MCC": f"{mcc([words, gaps], threshold):.3f} at {threshold:.2f}",
            "MCC of words": f"{mcc([words], threshold):.3f}",
            "MCC of gaps": f"{mcc([gaps], threshold):.3f}",
        }
    return figures


def mcc(tags: list[Tags], threshold: float) -> float:
    """Matthews' coefficient is Pearson's, of two yes-or-no variables."""
    marked = np.concatenate([probabilities >= threshold for probabilities, _ in tags])
    bad = np.concatenate([truth for _, truth in tags])
    return float(np.corrcoef(marked, bad)[0, 1]) if 0 < marked.sum() < len(marked) else 0.0


def _score(client: Client, items: list[mlqe.Labelled]) -> tuple[float, Tags, Tags]:
    segments = client.estimate([item.source for item in items], [item.target for item in items])
    words, gaps = [], []
    for item, segment in zip(items, segments, strict=True):
        spans, errors = (
            [(word.start, word.end) for word in segment.words],
            [word.error for word in segment.words],
        )
        on_tokens, on_gaps = mlqe.carry_over(spans, errors, segment.gaps, item.tokens)
        words += zip(on_tokens, item.bad_tokens, strict=True)
        gaps += zip(on_gaps, item.bad_gaps, strict=True)
    pearson = np.corrcoef([1 - (segment.quality or 0) for segment in segments], [item.hter for item in items])
    return float(pearson[0, 1]), _tags(words), _tags(gaps)


def _tags(pairs: list[tuple[float, bool]]) -> Tags:
    return np.array([probability for probability, _ in pairs]), np.array([bad for _, bad in pairs])
