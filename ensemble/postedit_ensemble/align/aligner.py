"""The alignment head."""

from typing import ClassVar

import numpy as np

from postedit_ensemble.arrays import Floats
from postedit_ensemble.heads import Array, Head
from postedit_ensemble.search.states import States
from postedit_ensemble.text.words import Span

FILE = "align.safetensors"
STATE, WIDTH = 768, 128
_AROUND = [(down, right) for down in range(3) for right in range(3)]


class Aligner(Head):
    """Guided alignment (IntelliCAT, section 3.5), in an attention head of its own, so that translations do not change.

    Words attend in both directions, and may find nothing. A link also gains from the links around it.
    One of a model's own cross-attention heads is the case in which only the target words attend.
    """

    LAYERS: ClassVar = {"source": (STATE, WIDTH + 1), "target": (6 * STATE, WIDTH + 1), "around": (len(_AROUND), 1)}

    def directions(self, source: Array, target: Array, source_padding: Array, target_padding: Array) -> list[Array]:
        """Log-probabilities [..., target words, source words + 1], and the other way. The last is of no word."""
        keys, queries = self.read("source", source), self.read("target", target)
        scores = queries[..., 1:] @ keys[..., 1:].swapaxes(-1, -2) / WIDTH
        scores = scores + source_padding[..., None, :]
        shares = self._library.exp(self.log_softmax(scores) + target_padding[..., None])
        for axis, edge in ((-1, (..., slice(1))), (-2, (..., slice(1), slice(None)))):
            shares = self.joined([shares[edge] * 0, shares, shares[edge] * 0], axis)
        rows, columns = scores.shape[-2:]
        around = self.joined([shares[..., i : i + rows, j : j + columns, None] for i, j in _AROUND])
        scores = scores + 8 * self.linear("around", around)[..., 0]
        backward = (scores + target_padding[..., None]).swapaxes(-1, -2)
        return [self.log_softmax(self.joined(both)) for both in ([scores, queries[..., :1]], [backward, keys[..., :1]])]

    def weigh(self, source: Floats, target: Floats) -> Floats:
        """[target words, source words]"""
        none = np.zeros(1, np.float32)
        forward, backward = (np.exp(scores[:, :-1]) for scores in self.directions(source, target, none, none))
        weights: Floats = forward + self.weights["backward"] * (backward.T - forward)
        return weights


def word_states(states: States, source: list[Span], target: list[Span]) -> tuple[Floats, Floats]:
    """Words are ranges of pieces. A target word has the states in which it has been read, and that before it."""
    read = _means(states.target[1:], target)
    return _means(states.source, source), np.hstack([read, states.target[[start for start, _ in target]]])


def _means(states: Floats, ranges: list[Span]) -> Floats:
    starts, ends = np.array(ranges).T[..., None]
    inside = ((places := np.arange(len(states))) >= starts) & (places < ends)
    means: Floats = (inside / np.maximum(inside.sum(axis=1, keepdims=True), 1)).astype(np.float32) @ states
    return means
