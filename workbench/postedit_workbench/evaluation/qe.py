"""Quality estimation, scored as the WMT20 task did, and on errors that matter more than their size."""

import random
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from postedit import RED, YELLOW, Client, Segment
from postedit_export.corpora import mlqe, mqm, parallel, planted

Tags = tuple[NDArray[np.float64], NDArray[np.bool_]]  # the probabilities of BAD, and the truth
Scored = tuple[NDArray[np.float64], Tags, Tags]  # of the sentences, the words and the gaps
_PLANTED = 100  # of each kind
_MARKS = {"yellow or red": YELLOW, "red": RED}


def label_sets(client: Client, data: Path, split: str) -> dict[str, dict[str, str]]:
    """Both label the same drafts. MCC uses one threshold for words and gaps, the best on that set's dev."""
    scored = {part: _score(client, data, part) for part in {split, "dev"}}
    return {name: _figures(*scored[split][name], list(scored["dev"][name][1:])) for name in mlqe.LABEL_SETS}


def _figures(hter: NDArray[np.float64], words: Tags, gaps: Tags, tuning: list[Tags]) -> dict[str, str]:
    threshold = max((step / 100 for step in range(5, 95)), key=lambda threshold: mcc(tuning, threshold))
    errors = (calibration_error(*pair) for pair in (hter, words, gaps))
    return {
        "Pearson": f"{np.corrcoef(*hter)[0, 1]:.3f}",
        "MCC": f"{mcc([words, gaps], threshold):.3f} at {threshold:.2f}",
        "MCC of words": f"{mcc([words], threshold):.3f}",
        "MCC of gaps": f"{mcc([gaps], threshold):.3f}",
        "precision and recall of words": ", ".join(_found(words, mark, name) for name, mark in _MARKS.items()),
        "calibration error": "sentences {:.3f}, words {:.3f}, gaps {:.3f}".format(*errors),
    }


def planted_errors(client: Client, data: Path, name: str) -> dict[str, str]:
    """How often a reference with one planted error scores below the reference itself."""
    pairs, figures = parallel.read_evaluation(data, name), {}
    for kind in planted.KINDS:
        sources, correct, spoilt = zip(*planted.plant(pairs, kind, _PLANTED, random.Random(0)), strict=True)
        worse, better = ([s.quality or 0 for s in client.estimate(sources, targets)] for targets in (spoilt, correct))
        figures[kind] = f"{np.less(worse, better).mean():.0%} of {len(sources)}"
    return figures


def expert_spans(client: Client, data: Path, threshold: float) -> dict[str, str]:
    """A word is BAD if any of the three raters marked it."""
    items = mqm.read(data)
    segments = client.estimate([item.source for item in items], [item.target for item in items])
    words = [
        (word.error, any(start < word.end and word.start < end for start, end in item.errors))
        for item, segment in zip(items, segments, strict=True)
        for word in segment.words
    ]
    return {"MCC of words": f"{mcc([_tags(words)], threshold):.3f} at {threshold:.2f}"}


def _found(words: Tags, threshold: float, name: str) -> str:
    marked, bad = words[0] >= threshold, words[1]
    return f"{name} {bad[marked].mean():.0%} and {marked[bad].mean():.0%}"


def mcc(tags: list[Tags], threshold: float) -> float:
    """Matthews' coefficient is Pearson's, of two yes-or-no variables."""
    marked = np.concatenate([probabilities >= threshold for probabilities, _ in tags])
    bad = np.concatenate([truth for _, truth in tags])
    return float(np.corrcoef(marked, bad)[0, 1]) if 0 < marked.sum() < len(marked) else 0.0


def calibration_error(predicted: NDArray[np.float64], truth: NDArray[np.bool_] | NDArray[np.float64]) -> float:
    """The gap between prediction and truth in ten bins of equal width, weighted by their sizes."""
    bins = np.minimum(predicted * 10, 9).astype(int)
    return float(np.abs(np.bincount(bins, predicted - truth)).sum() / len(bins))


def on_tokens(segment: Segment, item: mlqe.Labelled) -> tuple[list[float], list[float]]:
    """Our probabilities, for the data set's tokens and gaps."""
    spans, errors = [(word.start, word.end) for word in segment.words], [word.error for word in segment.words]
    return mlqe.carry_over(spans, errors, segment.gaps, item.tokens)


def _score(client: Client, data: Path, split: str) -> dict[str, Scored]:
    sets = {name: mlqe.read(data, name, split) for name in mlqe.LABEL_SETS}
    segments = client.estimate([item.source for item in sets["en-de"]], [item.target for item in sets["en-de"]])
    return {name: _beside_labels(segments, items) for name, items in sets.items()}


def _beside_labels(segments: list[Segment], items: list[mlqe.Labelled]) -> Scored:
    words: list[tuple[float, bool]] = []
    gaps: list[tuple[float, bool]] = []
    for item, segment in zip(items, segments, strict=True):
        tokens, between = on_tokens(segment, item)
        words += zip(tokens, item.bad_tokens, strict=True)
        gaps += zip(between, item.bad_gaps, strict=True)
    hter = np.array([[1 - (segment.quality or 0) for segment in segments], [item.hter for item in items]])
    return hter, _tags(words), _tags(gaps)


def _tags(pairs: list[tuple[float, bool]]) -> Tags:
    return np.array([probability for probability, _ in pairs]), np.array([bad for _, bad in pairs])
