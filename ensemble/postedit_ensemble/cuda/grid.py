"""Packed pieces as the padded rectangles that a GPU's attention takes."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from postedit_ensemble.arrays import Ints
from postedit_ensemble.search.layers import DISTANCES, View

HIDDEN = DISTANCES  # the column of a graph's bias tables for a key that the query does not see
_SIZES = (2, 9, 65)  # where each class of lines begins


@dataclass(frozen=True)
class Grid:
    """A line for each run of pieces that share a table, and so gather its cells only once.

    A short line repeats its last piece, which then writes the same values to the same places again.
    """

    pieces: Ints  # [lines, longest], indices of the packed pieces

    @classmethod
    def of(cls, rows: Ints) -> Self:
        return cls._of_lines(*_lines(rows))

    @classmethod
    def by_size(cls, rows: Ints) -> list[Self]:
        """For lines that do not read each other. One long one then pads no short ones."""
        starts, sizes = _lines(rows)
        classes = np.digitize(sizes, _SIZES)
        return [cls._of_lines(starts[classes == own], sizes[classes == own]) for own in np.unique(classes)]

    @classmethod
    def _of_lines(cls, starts: Ints, sizes: Ints) -> Self:
        return cls(starts[:, None] + np.minimum(np.arange(sizes.max()), sizes[:, None] - 1))

    def distances(self, view: View) -> NDArray[np.int32]:
        """[lines, longest, keys]: the column of the bias for each query and key."""
        _, counts, first = view[0][:, self.pieces, None].astype(np.int32)
        keys = np.arange(counts.max(), dtype=np.int32)
        return np.where(keys < counts, first + keys, np.int32(HIDDEN))

    def attending(self, name: str, view: View) -> dict[str, NDArray[np.int32]]:
        """A graph's inputs for one attention. No line is given a cell that is not its own, which may hold NaN."""
        rows, counts, _ = view[0][:, self.pieces]
        cells = view[1][rows[:, 0], : counts.max()]
        cells = np.where(np.arange(cells.shape[1]) < counts.max(axis=1, keepdims=True), cells, cells[:, :1])
        return {f"{name}_cells": cells.astype(np.int32), f"{name}_distances": self.distances(view)}


def _lines(rows: Ints) -> tuple[Ints, Ints]:
    starts = np.flatnonzero(np.diff(rows, prepend=-1))
    return starts, np.diff(starts, append=len(rows))
