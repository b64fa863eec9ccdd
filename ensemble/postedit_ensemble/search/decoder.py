"""A network with its cache: sentences come and go, and each owns some rows."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from postedit_ensemble.arrays import Floats, Ints
from postedit_ensemble.search.layers import POSITIONS, Reading
from postedit_ensemble.search.network import Marks, Network

ROWS = 128  # past this, the products gain nothing more from sharing their weights
_PAGE = 8  # cells are handed out by the page, which keeps a sentence's together
_PAGES, _DEEP_PAGES = 1536, 1024  # for up to six layers and for more: 160 MB for t5-base


@dataclass(frozen=True)
class Sentence:
    source: list[int]
    rows: int
    limit: int  # the most tokens that a row will be fed
    extras: Sequence[int] = ()  # tokens to score beside the source's own and the shortlist
    hypothesis: Marks | None = None
    states: Floats | None = None  # of the source, if it has been encoded before

    @property
    def encoded(self) -> int:
        return len(self.source) + (len(self.hypothesis.tokens) if self.hypothesis else 0)

    @property
    def pages(self) -> int:
        return -(-(self.encoded + self.rows * self.limit) // _PAGE)


@dataclass(frozen=True)
class Seat:
    sentence: Sentence
    rows: list[int]
    pages: Ints
    cells: Ints  # [rows, positions], each row's own
    tokens: list[int]  # that its extra columns stand for


class Decoder:
    """For one thread. A row reaches its keys and values through a table, so beams share without copying."""

    def __init__(self, network: Network) -> None:
        self._network = network
        self._shortlist: list[int] = network.shortlist.tolist()
        self._columns = {token: column for column, token in enumerate(self._shortlist)}
        self._free_pages = np.ones(_PAGES if network.shape.decoder_layers <= 6 else _DEEP_PAGES, bool)
        self.clear()
        self._free_rows = list(range(ROWS))
        self._source_cells, self._hypothesis_cells, self._target_cells = np.zeros((3, ROWS, POSITIONS), np.int64)
        self._source_lengths, self._hypothesis_lengths, self._lengths = np.zeros((3, ROWS), np.int64)
        self._extras = np.zeros((ROWS, network.shape.extra_columns), np.int64)

    def clear(self) -> None:
        """While no sentence is seated. A new cache takes no memory until it is written."""
        self._cache = self._network.cache(len(self._free_pages) * _PAGE)

    def seat(self, sentence: Sentence) -> Seat | None:
        """Reserves all that the sentence can come to need, or gives None while there is no room."""
        pages = np.flatnonzero(self._free_pages)[: sentence.pages]
        if sentence.rows > len(self._free_rows) or len(pages) < sentence.pages:
            return None
        self._free_pages[pages] = False
        rows = [self._free_rows.pop() for _ in range(sentence.rows)]
        cells = (pages[:, None] * _PAGE + np.arange(_PAGE)).ravel()
        source, hypothesis, own = np.split(cells, [len(sentence.source), sentence.encoded])
        self._source_cells[rows, : len(source)], self._source_lengths[rows] = source, len(source)
        self._hypothesis_cells[rows, : len(hypothesis)], self._hypothesis_lengths[rows] = hypothesis, len(hypothesis)
        extras = [t for t in dict.fromkeys([*sentence.extras, *sentence.source]) if t not in self._columns]
        extras = extras[: self._extras.shape[1]]
        self._extras[rows] = extras + [-1] * (self._extras.shape[1] - len(extras))
        own = own[: sentence.rows * sentence.limit].reshape(sentence.limit, sentence.rows).T
        self.cut(seat := Seat(sentence, rows, pages, own, extras), 0)
        return seat

    def release(self, seat: Seat) -> None:
        self._free_pages[seat.pages] = True
        self._free_rows += seat.rows

    def encode(self, seats: list[Seat]) -> list[Floats]:
        """Gives each seat's source states."""
        rows, sentences = np.array([seat.rows[0] for seat in seats]), [seat.sentence for seat in seats]
        new = [sentence.source for sentence in sentences if sentence.states is None]
        found = iter(self._network.encode(new) if new else [])
        states = [next(found) if sentence.states is None else sentence.states for sentence in sentences]
        self._network.remember(states, "cross", self._cache, self._source_reading(rows))
        if hypotheses := [sentence.hypothesis for sentence in sentences if sentence.hypothesis]:
            marked = self._network.encode_hypotheses(hypotheses)
            self._network.remember(marked, "second", self._cache, self._hypothesis_reading(rows))
        return states

    def feed(
        self, rows: list[int], tokens: list[list[int]], places: Sequence[list[int]] = (), wanted: Sequence[int] = ()
    ) -> tuple[Floats, Floats]:
        """Appends known tokens to each row.

        Gives the logits after those at the `wanted` indices, or after all, and the tapped states after each.
        """
        counts = np.array([len(known) for known in tokens])
        each, ends = np.repeat(rows, counts), counts.cumsum()
        self._lengths[rows] += counts
        seen = self._lengths[each] - (np.repeat(ends, counts) - np.arange(1, len(each) + 1))
        x, tapped = self._network.decode(
            np.array([token for known in tokens for token in known]),
            self._cache,
            Reading(self._target_cells, each, seen),
            self._source_reading(each),
            self._hypothesis_reading(each).view(np.concatenate(places)) if places else None,
        )
        chosen = np.array(wanted) if wanted else slice(None)
        return self._network.logits(x, chosen, self._extras[each[chosen]]), tapped

    def token(self, seat: Seat, column: int) -> int:
        """What a column of the seat's logits stands for."""
        listed = len(self._shortlist)
        return self._shortlist[column] if column < listed else seat.tokens[column - listed]

    def column(self, seat: Seat, token: int) -> int | None:
        return len(self._shortlist) + seat.tokens.index(token) if token in seat.tokens else self._columns.get(token)

    def branch(self, seat: Seat, parents: list[int]) -> None:
        """Has the seat's first rows go on from those that `parents` index."""
        length, rows = self._lengths[seat.rows[0]], seat.rows[: len(parents)]
        self._target_cells[rows, :length] = self._target_cells[[seat.rows[i] for i in parents], :length]
        self._lengths[rows] = length

    def cut(self, seat: Seat, length: int) -> None:
        """Forgets all but the first tokens of the seat's first row. Those must have been fed before it branched."""
        self._target_cells[seat.rows, : seat.sentence.limit], self._lengths[seat.rows] = seat.cells, length

    def _source_reading(self, rows: Ints) -> Reading:
        return Reading(self._source_cells, rows, self._source_lengths[rows])

    def _hypothesis_reading(self, rows: Ints) -> Reading:
        return Reading(self._hypothesis_cells, rows, self._hypothesis_lengths[rows])
