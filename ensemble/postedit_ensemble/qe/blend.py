"""Joins the encoder's estimates with the translation model's likelihoods: a logistic regression for each head."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from postedit_ensemble.arrays import Floats
from postedit_ensemble.qe.likelihood import Likelihood
from postedit_ensemble.qe.scores import Scores, sigmoid
from postedit_ensemble.text.words import Span

HEADS = ("blend.sentence", "blend.words", "blend.gaps")


@dataclass(frozen=True)
class Blend:
    weights: list[list[float]]  # of each head's features

    def __call__(self, scores: Scores, words: list[Span], likelihood: Likelihood) -> Scores:
        if not words:
            return scores
        found = zip(features(scores, words, likelihood), self.weights, strict=True)
        (hter,), errors, gaps = (sigmoid(rows @ np.array(weights)).tolist() for rows, weights in found)
        return Scores(hter, errors, gaps)


def features(scores: Scores, words: list[Span], likelihood: Likelihood) -> list[Floats]:
    """[1, features], [words, features] and [gaps, features]. A word that the model did not read costs nothing."""
    (starts, ends), (word_starts, word_ends) = np.array(likelihood.spans).T, np.array(words).T
    first = np.searchsorted(ends, word_starts, side="right")
    after = np.maximum(np.searchsorted(starts, word_ends), first)
    costs = np.concatenate([[0], np.cumsum(likelihood.costs, dtype=np.float64)])
    errors, own, pieces = _logit(scores.words), np.log1p(costs[after] - costs[first]), np.log1p(likelihood.costs)
    heads: list[list[ArrayLike]] = [
        [_logit([scores.hter]), errors.mean(), own.mean(), max(scores.gaps) ** 2],
        [errors, own, pieces[after], own.mean()],
        [_logit(scores.gaps), pieces[np.append(first, -1)]],
    ]
    return [np.column_stack(np.broadcast_arrays(*columns, 1.0)) for columns in heads]


def _logit(probabilities: list[float]) -> Floats:
    clipped = np.clip(probabilities, 1e-5, 1 - 1e-5)
    return np.asarray(np.log(clipped / (1 - clipped)))
