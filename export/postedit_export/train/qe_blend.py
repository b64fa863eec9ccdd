"""Fits QE's blend on MLQE-PE dev, to the int8 models as they are served. On train, the encoder knows the answers."""

import contextlib
import math
import tempfile
from collections.abc import Iterator
from itertools import starmap
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file, save_file

from postedit_ensemble.arrays import Floats
from postedit_ensemble.qe import blend
from postedit_ensemble.qe.likelihood import Likelihood, Reader
from postedit_ensemble.qe.pairs import PairTokenizer
from postedit_ensemble.qe.scores import Scores, score, sigmoid
from postedit_ensemble.runtime import cores
from postedit_ensemble.search.encoder import Encoder
from postedit_ensemble.text.words import Span
from postedit_export import translators
from postedit_export.bases import XLMR, XLMR_PIECES
from postedit_export.corpora import mlqe
from postedit_export.graphs import xlmr

_WMT20_SHARE = 0.75  # of a label. That set's editors changed more, so it says more
# HTER counts a lost "nicht" as one word. So the sentence head, which has learnt better, takes some weight from the
# words, and the likeliest gap's weight is set. Both were chosen on omissions planted in newstest2013.
_SEVERITY, _OMISSION = (0.1, -0.07), 1.5


def add_blend(data: Path, adapter: Path) -> None:
    """Both label sets decide how much each feature counts. `en-de` alone then sets the scale (Platt scaling)."""
    weights = {}
    for name, (rows, (wmt20, natural)) in zip(blend.HEADS, _examples(data, adapter), strict=True):
        own = regression(rows, _WMT20_SHARE * wmt20 + (1 - _WMT20_SHARE) * natural)
        if name == blend.HEADS[0]:
            own[:2] += _SEVERITY
            own[3] = _OMISSION
        slope, shift = regression(np.column_stack([rows @ own, rows[:, -1]]), natural)
        weights[name] = np.append(own[:-1] * slope, own[-1] * slope + shift).astype(np.float32)
    save_file(load_file(adapter) | weights, adapter)


def estimates(adapter: Path, pairs: list[tuple[str, str]]) -> list[Scores]:
    """Of sources and targets, as the server would give them."""
    weights = load_file(adapter)
    blended = blend.Blend([weights[head].tolist() for head in blend.HEADS])
    return [blended(*own) for own in _unblended(adapter, pairs)]


def _unblended(adapter: Path, pairs: list[tuple[str, str]]) -> Iterator[tuple[Scores, list[Span], Likelihood]]:
    tokenize = PairTokenizer(XLMR.file(XLMR_PIECES))
    with tempfile.TemporaryDirectory() as name:
        xlmr.export_estimator(XLMR.fetch(), adapter, Path(name, "encoder"))
        translators.qe_translator().export(Path(name, "translator"))
        encoder, reader = Encoder(Path(name, "encoder")), Reader(Path(name, "translator"), cores())
        with contextlib.closing(reader.engine):
            likelihoods = reader.read(pairs, math.inf).result()
        for pair, likelihood in zip(starmap(tokenize, pairs), likelihoods, strict=True):
            yield score(pair, encoder.heads([window.ids for window in pair.windows])), pair.words, likelihood


def _examples(data: Path, adapter: Path) -> list[tuple[Floats, Floats]]:
    """For each head, its features and both sets' labels."""
    both = zip(*(mlqe.read(data, label_set, "dev") for label_set in mlqe.LABEL_SETS), strict=True)
    edits = [own for own in both if all(len(edit.bad_tokens) == len(edit.tokens) for edit in own)]
    found = _unblended(adapter, [(edit.source, edit.target) for edit, _ in edits])
    rows, labels = [], []
    for own, (scores, words, likelihood) in zip(edits, found, strict=True):
        rows.append(blend.features(scores, words, likelihood))
        tags = ([[min(e.hter, 1)], *mlqe.carry_over(e.tokens, [*e.bad_tokens], [*e.bad_gaps], words)] for e in own)
        labels.append([np.array(head, np.float32) for head in zip(*tags, strict=True)])
    return [
        (np.vstack([own[h] for own in rows]), np.hstack([own[h] for own in labels])) for h in range(len(blend.HEADS))
    ]


def regression(rows: Floats, labels: Floats) -> Floats:
    """Logistic, by Newton's method."""
    weights = np.zeros_like(rows[0])
    for _ in range(12):
        p = sigmoid(rows @ weights)
        weights -= np.linalg.solve(rows.T * (p * (1 - p)) @ rows, rows.T @ (p - labels))
    return np.asarray(weights)
