"""Monolingual post-editing of one draft."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from postedit.glossary import Term
from postedit.results import Change
from postedit_ensemble.ape import edits
from postedit_ensemble.ape.edits import EDITS
from postedit_ensemble.ape.reader import WINDOW, Reader
from postedit_ensemble.ape.tagger import Tagger
from postedit_ensemble.arrays import Floats
from postedit_ensemble.text.terms import loses
from postedit_ensemble.text.words import word_spans

# Gains in log-probability over the word that is there: the tagger's, and then XLM-R's, must be past these.
PROPOSED, MARGIN = -1.5, 2.5
UNCHECKED = 2.0  # the gain that the tagger alone needs, for a comma or a word that is there twice

type Proposal = tuple[float, int, str]  # a gain, the place of a word, and an edit


class Editor:
    """The tagger proposes edits in one pass, and the masked language model checks each of those few."""

    def __init__(self, path: Path, reader: Reader) -> None:
        self._tagger, self._reader = Tagger.load(path), reader

    def edit(self, draft: str, states: Floats, earlier: Floats, terms: Sequence[Term] = ()) -> tuple[str, list[Change]]:
        """`states` are those of the draft's words, and `earlier` those of the sentence before."""
        spans, chosen = word_spans(draft), dict[int, str]()
        words = [draft[start:end] for start, end in spans]
        for _, place, edit in sorted(self._accepted(draft, words, states, earlier), reverse=True):
            is_alone = chosen.keys().isdisjoint(range(place - 2, place + 3))  # each was weighed without the others
            if is_alone and not loses(terms, draft, edits.applied(draft, [(spans[place], edit)])[0], "de"):
                chosen[place] = edit
        return edits.applied(draft, [(spans[place], chosen[place]) for place in sorted(chosen)])

    def _accepted(self, draft: str, words: list[str], states: Floats, earlier: Floats) -> Iterator[Proposal]:
        for gain, place, edit in self._proposals(draft, words, states, earlier):
            if edit.startswith(("=", "~")):
                if (own := self._reader.preference(words, place, edits.edited(words[place], edit))) > MARGIN:
                    yield gain + own, place, edit
            elif gain > UNCHECKED:
                yield gain, place, edit

    def _proposals(self, draft: str, words: list[str], states: Floats, earlier: Floats) -> Iterator[Proposal]:
        if words:
            gains = np.concatenate([self._gains(states, at, earlier) for at in range(0, len(states), WINDOW)])
            offers = [
                (place, at) for place, at in np.argwhere(gains > PROPOSED) if edits.allows(words, place, EDITS[at])
            ]
            is_open = edits.open_places(draft, word_spans(draft)) if offers else []
            yield from ((float(gains[place, at]), int(place), EDITS[at]) for place, at in offers if is_open[place])

    def _gains(self, states: Floats, at: int, earlier: Floats) -> Floats:
        words, before = states[at : at + WINDOW], (states[:at] if at else earlier)[-WINDOW:]
        scores: Floats = self._tagger.scores(words, before, np.zeros(1, np.float32))
        return scores - scores[:, :1]
