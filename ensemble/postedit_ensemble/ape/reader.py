"""German words as the post-editor reads them."""

from itertools import batched
from pathlib import Path

import numpy as np

from postedit_ensemble.ape.tagger import STATE
from postedit_ensemble.arrays import Floats
from postedit_ensemble.search.encoder import Encoder
from postedit_ensemble.suggest.pieces import END, START, Pieces
from postedit_ensemble.text.words import word_spans

WINDOW, _PIECES = 72, 7  # words, and pieces of each: together within XLM-R's 512


class Reader:
    def __init__(self, folder: Path, pieces: Pieces) -> None:
        self._encoder, self._pieces = Encoder(folder), pieces

    def read(self, texts: list[str]) -> list[Floats]:
        """[words, STATE] for each text: the mean state of each word's pieces."""
        spelt = [[ids[-_PIECES:] for ids in self._pieces.encode(text, word_spans(text))] for text in texts]
        windows = [window for words in spelt for window in batched(words, WINDOW)]
        if not windows:
            return [np.zeros((0, STATE), np.float32) for _ in texts]
        runs = [ids for window in windows for ids in ([START], *window, [END])]
        sizes = np.array([len(ids) for ids in runs])
        lengths = [2 + sum(map(len, window)) for window in windows]
        states = self._encoder.whole(self._encoder.embed([piece for ids in runs for piece in ids]), lengths)
        means = np.add.reduceat(states, sizes.cumsum() - sizes) / sizes[:, None].astype(np.float32)
        words = means[[ids not in ([START], [END]) for ids in runs]]
        return np.split(words, np.cumsum([len(own) for own in spelt])[:-1])
