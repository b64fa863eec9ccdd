"""Chooses a short list from the fillings of all lengths together."""

import numpy as np
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cdist

from postedit_ensemble.text.words import words_of

_WORTH = 0.7  # of a suggestion that is one word edit from what the person wants; two edits leave its square


def short_list(texts: list[str], log_probabilities: list[float], k: int) -> list[tuple[int, float]]:
    """Indices of up to `k` texts, each with what it adds to the list's expected worth, which never rises.

    The likeliest texts are often near twins. This is minimum Bayes risk for a list: each next text is the one
    that comes closest to whatever the person may want and has not been offered yet.
    """
    if not texts:
        return []
    words = [words_of(text) for text in texts]
    worth = _WORTH ** cdist(words, words, scorer=Levenshtein.distance)
    probabilities = np.exp(np.array(log_probabilities) - np.logaddexp.reduce(log_probabilities))
    offered, chosen = np.zeros(len(texts)), dict[int, float]()
    for _ in range(min(k, len(texts))):
        gains = np.maximum(worth - offered, 0) @ probabilities
        gains[list(chosen)] = -1
        best = int(gains.argmax())
        chosen[best], offered = float(gains[best]), np.maximum(offered, worth[best])
    return list(chosen.items())
