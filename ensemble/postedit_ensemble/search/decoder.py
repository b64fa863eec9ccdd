"""A network with its cache: sentences come and go, and each owns some rows."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from postedit_ensemble.arrays import Floats, Ints
from postedit_ensemble.search.layers import POSITIONS, Cells, Reading
from postedit_ensemble.search.network import Network

ROWS = 128  # past this, the products gain nothing more from sharing their weights
_PAGE, _PAGES = 8, 1536  # cells are handed out by the page, which keeps a sentence's together


@dataclass(frozen=True)
class Sentence:
    source: list[int]
    rows: int
    limit: int  # the most tokens that a row will be fed
    extras: Sequence[int] = ()  # tokens to score beside the source's own and the shortlist

    @property
    def pages(self) -> int:
        return -(-(len(self.source) + self.rows * self.limit) // _PAGE)


@dataclass(frozen=True)
class Seat:
    rows: list[int]
    pages: Ints
    tokens: list[int]  # that its extra columns stand for


class Decoder:
    """For one thread. A row reaches its keys and values through a table, so beams share without copying."""

    def __init__(self, network: Network) -> None:
        self._network = network
        self._shortlisted = frozenset(network.shortlist.tolist())
        self._cache = Cells.empty(network.shape.decoder_layers, _PAGES * _PAGE, network.shape.heads)
        self._free_pages = np.ones(_PAGES, bool)
        self._free_rows = list(range(ROWS))
        self._source_cells, self._target_cells = np.zeros((2, ROWS, POSITIONS), np.int64)
        self._source_lengths, self._lengths = np.zeros((2, ROWS), np.int64)
        self._extras = np.zeros((ROWS, network.shape.extra_columns), np.int64)

    def seat(self, sentence: Sentence) -> Seat | None:
        """Reserves all that the sentence can come to need, or gives None while there is no room."""
        pages = np.flatnonzero(self._free_pages)[: sentence.pages]
        if sentence.rows > len(self._free_rows) or len(pages) < sentence.pages:
            return None
        self._free_pages[pages] = False
        rows = [self._free_rows.pop() for _ in range(sentence.rows)]
        cells, length = (pages[:, None] * _PAGE + np.arange(_PAGE)).ravel(), len(sentence.source)
        own = cells[length : length + sentence.rows * sentence.limit]
        self._source_cells[rows, :length] = cells[:length]
        self._target_cells[rows, : sentence.limit] = own.reshape(sentence.limit, sentence.rows).T
        self._source_lengths[rows], self._lengths[rows] = length, 0
        extras = [t for t in dict.fromkeys([*sentence.extras, *sentence.source]) if t not in self._shortlisted]
        extras = extras[: self._extras.shape[1]]
        self._extras[rows] = extras + [-1] * (self._extras.shape[1] - len(extras))
        return Seat(rows, pages, extras)

    def release(self, seat: Seat) -> None:
        self._free_pages[seat.pages] = True
        self._free_rows += seat.rows

    def encode(self, seats: list[Seat], sources: list[list[int]]) -> None:
        cells = [self._source_cells[seat.rows[0], : len(ids)] for seat, ids in zip(seats, sources, strict=True)]
        self._network.encode(sources, self._cache, np.concatenate(cells))

    def feed(self, rows: list[int], tokens: list[list[int]]) -> Floats:
        """Appends known tokens to each row, and gives the logits after every one of them, in order."""
        counts = np.array([len(known) for known in tokens])
        each = np.repeat(rows, counts)
        self._lengths[rows] += counts
        seen = self._lengths[each] - (np.repeat(counts.cumsum(), counts) - np.arange(1, len(each) + 1))
        return self._network.decode(
            np.array([token for known in tokens for token in known]),
            self._cache,
            Reading(self._target_cells, each, seen),
            Reading(self._source_cells, each, self._source_lengths[each]),
            self._extras[each],
        )

    def branch(self, seat: Seat, parents: list[int]) -> None:
        """Has the seat's first rows go on from those that `parents` index."""
        length, rows = self._lengths[seat.rows[0]], seat.rows[: len(parents)]
        self._target_cells[rows, :length] = self._target_cells[[seat.rows[i] for i in parents], :length]
        self._lengths[rows] = length

    def cut(self, seat: Seat, length: int) -> None:
        """Forgets all but the first tokens of a seat with one row; branches would still share the rest."""
        (row,) = seat.rows
        self._lengths[row] = length
