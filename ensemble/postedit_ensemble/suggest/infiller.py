"""The exported suggestion model: XLM-R over a cache, so that a new piece costs one row and not a sentence."""

from dataclasses import dataclass

import numpy as np

from postedit_ensemble.arrays import Floats, Ints
from postedit_ensemble.search import kernels
from postedit_ensemble.search.encoder import Encoder
from postedit_ensemble.suggest.blanks import MAX_MASKS, Blank
from postedit_ensemble.suggest.pieces import MASK, UNKNOWN

GATES = 3  # for a piece's being in the selection, in the source, and in the rest of the target


@dataclass(frozen=True)
class Columns:
    """What the output layer scores for one blank."""

    tokens: Ints
    groups: list[Ints]  # the columns that each gate lifts or lowers


class Infiller(Encoder):
    def mask(self, blank: Blank) -> Floats:
        """A mask's embedding, with a hint of the pieces that it hides."""
        hint = self.embed(blank.old).mean(axis=0) + self._tables["shared"] if blank.old else 0
        row: Floats = self.embed([MASK])[0] + self._tables["hint"] * hint
        return row

    def lengths(self, blank: Blank) -> Floats:
        """The log-probability that the replacement has 0 to MAX_MASKS pieces, from the selection as it stands."""
        shown, at = blank.old or [MASK], len(blank.opening) + 1 + len(blank.left)
        embedded = self.embed(blank.opening + blank.target(shown))
        embedded[at : at + len(shown)] += self._tables["selected"]
        state = self.whole(embedded, [len(embedded)])[at : at + len(shown)].mean(axis=0)
        growth = self._tables["growth"][MAX_MASKS - len(blank.old) :][: MAX_MASKS + 1]
        logits = self._tables["length.weight"] @ state + self._tables["length.bias"] + growth
        logits[0] += 0 if blank.old else kernels.NEVER
        return np.asarray(logits - np.logaddexp.reduce(logits))

    def columns(self, blank: Blank) -> Columns:
        groups = [set(ids) - {UNKNOWN} for ids in (blank.old, blank.source, blank.left + blank.right)]
        tokens = self.columns_with(set[int]().union(*groups))
        return Columns(tokens, [np.flatnonzero(np.isin(tokens, list(group))) for group in groups])

    def logits(self, states: Floats, columns: Columns) -> Floats:
        tables, logits = self._tables, self.predict(states, columns.tokens)
        gates = tables["gates.weight"] @ states.T + tables["gates.bias"][:, None]
        for group, gate in zip(columns.groups, gates, strict=True):
            logits[:, group] += gate[:, None]
        return logits
