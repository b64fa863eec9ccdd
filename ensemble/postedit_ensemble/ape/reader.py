"""German words as XLM-R reads them."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import batched
from pathlib import Path

import numpy as np
from rapidfuzz.distance import Postfix, Prefix

from postedit import batching
from postedit_ensemble.ape.tagger import STATE
from postedit_ensemble.arrays import Floats
from postedit_ensemble.models import open_encoder
from postedit_ensemble.suggest.pieces import END, MASK, START, Pieces
from postedit_ensemble.text.words import word_spans

WINDOW, _PIECES = 72, 7  # words, and pieces of each: together within XLM-R's 512
_AT_ONCE = 256  # pieces
_LAYERS = 6  # that the tagger reads
_AROUND = 12  # words on each side of one that is judged


class Reader:
    def __init__(self, folder: Path, pieces: Pieces) -> None:
        self._encoder, self._pieces = open_encoder(folder), pieces
        self._at_first_mask = lru_cache(64)(self._masked_state)  # the proposals for one word mask it alike

    def read(self, texts: list[str]) -> list[Floats]:
        """[words, STATE] for each text: the mean state of each word's pieces."""
        spelt = [self._spelt(text) for text in texts]
        windows = [window for words in spelt for window in batched(words, WINDOW)]
        groups = batching.runs([sum(map(len, window)) for window in windows], _AT_ONCE)
        found = [np.zeros((0, STATE), np.float32), *(self._states([windows[at] for at in group]) for group in groups)]
        return np.split(np.concatenate(found), np.cumsum([len(own) for own in spelt])[:-1])

    def _states(self, windows: list[tuple[list[int], ...]]) -> Floats:
        runs = [ids for window in windows for ids in ([START], *window, [END])]
        sizes, lengths = np.array([len(ids) for ids in runs]), [2 + sum(map(len, window)) for window in windows]
        states = self._encoder.whole(self._encoder.embed(_joined(runs)), lengths, _LAYERS)
        means: Floats = np.add.reduceat(states, sizes.cumsum() - sizes) / sizes[:, None].astype(np.float32)
        return means[[ids not in ([START], [END]) for ids in runs]]

    def preference(self, words: Sequence[str], place: int, other: str) -> float:
        """How much likelier, in log-probability, the masked language model finds another word in that place."""
        left, right = (
            " ".join(side) for side in (words[max(0, place - _AROUND) : place], words[place + 1 :][:_AROUND])
        )
        old, new = (_joined(self._spelt(word)) for word in (words[place], other))
        shortest = min(len(old), len(new))
        first = min(Prefix.similarity(old, new), shortest - 1)
        same = min(Postfix.similarity(old, new), shortest - 1 - first)
        before = [START, *_joined(self._spelt(left)), *old[:first]]
        after = [*old[len(old) - same :], *_joined(self._spelt(right)), END]
        # Each piece is weighed with those before it in their places. Words of one piece share their text.
        asked = [
            [
                ((*before, *ids[first:at], *[MASK] * (len(ids) - same - at), *after), ids[at])
                for at in range(first, len(ids) - same)
            ]
            for ids in (old, new)
        ]
        columns = self._encoder.columns_with(old + new)
        texts = list({text: None for own in asked for text, _ in own})
        logits = self._encoder.predict(np.stack([self._at_first_mask(text) for text in texts]), columns)
        logits = logits[:, : len(columns)]
        found = dict(zip(texts, logits - np.logaddexp.reduce(logits, axis=1, keepdims=True), strict=True))
        scores = [sum(found[text][columns == piece][0] for text, piece in own) for own in asked]
        return float(scores[1] - scores[0])

    def _masked_state(self, text: tuple[int, ...]) -> Floats:
        state: Floats = self._encoder.whole(self._encoder.embed(list(text)), [len(text)])[text.index(MASK)].copy()
        return state

    def _spelt(self, text: str) -> list[list[int]]:
        return [ids[-_PIECES:] for ids in self._pieces.encode(text, word_spans(text))]


def _joined(words: Sequence[Sequence[int]]) -> list[int]:
    return [piece for ids in words for piece in ids]
