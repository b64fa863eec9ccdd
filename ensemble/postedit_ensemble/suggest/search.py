"""IntelliCAT's search (Lee et al. 2021, section 3.4): masks of each count, filled from left to right by a beam.

Unlike the paper's, it shares work. The counts share the source's states, the beams of a count share the
sentence's, and each step computes only the piece just written and the next mask. The model was trained so.
"""

from dataclasses import dataclass

import numpy as np

from postedit_ensemble.arrays import Floats, Ints
from postedit_ensemble.search import kernels
from postedit_ensemble.search.layers import Cells, Reading
from postedit_ensemble.suggest.blanks import Blank
from postedit_ensemble.suggest.infiller import Infiller
from postedit_ensemble.suggest.pieces import MASK

_FEWEST_COUNTS, COUNTS = 3, 6  # of masks that are tried: the likeliest
# How far below the best, in log-probability, a count is not tried, and a hypothesis of one count is given up.
_COUNT_MARGIN, _MARGIN = 2.0, 3.0


@dataclass(frozen=True)
class Filling:
    tokens: tuple[int, ...]
    length_score: float  # the log-probability of so many pieces
    score: float  # and of these ones, given that

    @property
    def log_probability(self) -> float:
        return self.length_score + self.score


@dataclass(frozen=True)
class _Hypothesis:
    count: int
    tokens: tuple[int, ...]
    score: float
    table: Ints  # the cell of each position in its sentence


def search(model: Infiller, blank: Blank, width: int) -> list[Filling]:
    lengths = model.lengths(blank)
    likeliest = np.argsort(-lengths[1:], kind="stable")[:COUNTS] + 1
    close = int((lengths[likeliest] > lengths[likeliest[0]] - _COUNT_MARGIN).sum())
    counts = likeliest[: max(close, _FEWEST_COUNTS)].tolist()
    at, mask, columns = len(blank.opening) + 1 + len(blank.left), model.mask(blank), model.columns(blank)
    used = len(blank.opening) + sum(len(blank.target([])) + count for count in counts)
    cache = model.cache(used + 2 * width * sum(counts))
    live, states = _read_masked(model, blank, counts, cache)
    found = [Filling((), float(lengths[0]), 0.0)] if blank.old else []
    while True:
        grown = _grow(live, model.logits(states, columns), columns.tokens, width)
        found += [Filling(h.tokens, float(lengths[h.count]), h.score) for h in grown if len(h.tokens) == h.count]
        live = [hypothesis for hypothesis in grown if len(hypothesis.tokens) < hypothesis.count]
        if not live:
            return found
        # Two rows a hypothesis: the piece just written, which sees itself, and the next mask, which sees both.
        size, place = len(live), at + len(live[0].tokens) - 1
        cells, tables = used + np.arange(2 * size), np.array([hypothesis.table for hypothesis in live] * 2)
        tables[:, place], tables[size:, place + 1] = np.tile(cells[:size], 2), cells[size:]
        embedded = np.concatenate([model.embed([h.tokens[-1] for h in live]), np.tile(mask, (size, 1))])
        seen = np.array([at + h.count + len(blank.right) + 1 for h in live] * 2)
        reading = Reading(tables, np.arange(2 * size), seen)
        states = model.run(embedded, np.repeat([place, place + 1], size), cache, cells, reading)[size:]
        live = [_Hypothesis(h.count, h.tokens, h.score, table) for h, table in zip(live, tables, strict=False)]
        used += 2 * size


def _read_masked(model: Infiller, blank: Blank, counts: list[int], cache: Cells) -> tuple[list[_Hypothesis], Floats]:
    """One pass over the source and a target for each count. The source attends to the likeliest's."""
    shared, targets = len(blank.opening), [blank.target([MASK] * count) for count in counts]
    sizes = np.array([len(target) for target in targets])
    starts = shared + sizes.cumsum() - sizes
    tables = np.tile(np.arange(shared + sizes.max()), (len(counts), 1))
    tables[:, shared:] += starts[:, None] - shared
    rows = np.concatenate([np.zeros(shared, np.int64), np.repeat(np.arange(len(counts)), sizes)])
    cells, tokens = np.arange(len(rows)), np.concatenate([blank.opening, *targets])
    embedded = model.embed(tokens)
    embedded[tokens == MASK] = model.mask(blank)
    reading = Reading(tables, rows, shared + sizes[rows])
    states = model.run(embedded, cells - (starts[rows] - shared), cache, cells, reading)
    live = [_Hypothesis(count, (), 0.0, table) for count, table in zip(counts, tables, strict=True)]
    return live, states[starts + 1 + len(blank.left)]


def _grow(live: list[_Hypothesis], logits: Floats, tokens: Ints, width: int) -> list[_Hypothesis]:
    """The best continuations of each count. At its last mask a beam keeps more, as those cost nothing."""
    best, totals = kernels.rank(logits, np.full(len(live), 2 * width))
    scores = np.take_along_axis(logits, best, axis=1) - totals[:, None]
    beams: dict[int, list[_Hypothesis]] = {}
    for h, options, gains in zip(live, tokens[best].tolist(), scores.tolist(), strict=True):
        beams.setdefault(h.count, []).extend(
            _Hypothesis(h.count, (*h.tokens, token), h.score + gain, h.table)
            for token, gain in zip(options, gains, strict=True)
        )
    grown = []
    for count, beam in beams.items():
        beam.sort(key=lambda hypothesis: -hypothesis.score)
        is_last = len(beam[0].tokens) == count
        grown += beam[: 2 * width] if is_last else [h for h in beam[:width] if h.score > beam[0].score - _MARGIN]
    return grown
