"""Monolingual post-editing of one draft."""

from pathlib import Path

import msgspec
import numpy as np

from postedit.results import Change
from postedit_ensemble.ape import edits
from postedit_ensemble.ape.reader import WINDOW
from postedit_ensemble.ape.tagger import Tagger
from postedit_ensemble.arrays import Floats
from postedit_ensemble.text.words import word_spans

MARGIN = 1.0  # in log-probability, by which an edit must beat keeping the word


class Editor:
    def __init__(self, path: Path) -> None:
        self._tagger = Tagger.load(path)
        known = self._tagger.weights["edits"].astype(np.uint8).tobytes()
        self._edits = list(msgspec.json.decode(known, type=dict[str, list[str]]).items())

    def edit(self, draft: str, states: Floats, earlier: Floats, margin: float = MARGIN) -> tuple[str, list[Change]]:
        """`states` are those of the draft's words, and `earlier` those of the sentence before."""
        if not len(states):
            return draft, []
        gains = np.concatenate([self._gains(states, at, earlier) for at in range(0, len(states), WINDOW)])
        if not len(offers := np.argwhere(gains > margin)):
            return draft, []
        words, chosen = word_spans(draft), dict[int, str]()
        is_open = edits.open_places(draft, words)
        for place, number in sorted(offers.tolist(), key=lambda offer: -gains[*offer]):
            word, (edit, seen) = draft[slice(*words[place])], self._edits[number]
            is_alone = chosen.keys().isdisjoint(range(place - 2, place + 3))  # each was weighed without the others
            if is_alone and is_open[place] and (not seen or word in seen) and edits.allows(word, edit):
                chosen[place] = edit
        return edits.applied(draft, [(words[place], chosen[place]) for place in sorted(chosen)])

    def _gains(self, states: Floats, at: int, earlier: Floats) -> Floats:
        words, before = states[at : at + WINDOW], (states[:at] if at else earlier)[-WINDOW:]
        scores: Floats = self._tagger.scores(words, before, np.zeros(1, np.float32))
        return scores - scores[:, :1]
