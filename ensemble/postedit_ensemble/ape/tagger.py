"""The post-editor's network."""

from typing import ClassVar

import numpy as np

from postedit_ensemble.ape.edits import EDITS
from postedit_ensemble.heads import Array, Head, relu

STATE, WIDTH, HEADS, BLOCKS, REACH = 768, 192, 4, 2, 8


class Tagger(Head):
    """The monolingual post-editor of the HAN and APE paper, which reads two consecutive sentences and no source.

    Nearly all of its output would be a copy, so it tags each word with an edit in one pass (Omelianchuk et al. 2020),
    where the paper writes the text again. It reads the states of XLM-R's frozen lower layers, which know German.
    """

    LAYERS: ClassVar = {"word": (STATE, WIDTH), "earlier": (STATE, WIDTH), "edit": (WIDTH, len(EDITS))} | {
        f"{name}{block}": shape
        for block in range(BLOCKS)
        for name, shape in {
            "nearness": (2 * REACH + 2, HEADS),
            "query": (WIDTH, WIDTH),
            "memory": (WIDTH, 2 * WIDTH),
            "found": (WIDTH, WIDTH),
            "up": (WIDTH, 2 * WIDTH),
            "down": (2 * WIDTH, WIDTH),
        }.items()
    }

    def scores(self, words: Array, earlier: Array, padding: Array) -> Array:
        """[..., words, edits], as log-probabilities. `padding` is for the words and then the earlier ones."""
        x, before, count = self.read("word", words), self.read("earlier", earlier), words.shape[-2]
        offsets = np.clip(np.arange(count) - np.arange(count)[:, None], -REACH, REACH) + REACH
        offsets = np.pad(offsets, [(0, 0), (0, earlier.shape[-2])], constant_values=2 * REACH + 1)
        for block in range(BLOCKS):
            bias = 8 * self.weights[f"nearness{block}"].T[:, offsets] + padding[..., None, None, :]
            memory = self.linear(f"memory{block}", _normed(self.joined([x, before], axis=-2)))
            found = self.attend(self.linear(f"query{block}", _normed(x)), memory, bias, HEADS)
            x = x + self.noisy(self.linear(f"found{block}", found))
            x = x + self.noisy(self.linear(f"down{block}", relu(self.linear(f"up{block}", _normed(x)))))
        return self.log_softmax(self.linear("edit", _normed(x)))


def _normed(x: Array) -> Array:
    return x * ((x * x).mean(axis=-1, keepdims=True) + 1e-6) ** -0.5
