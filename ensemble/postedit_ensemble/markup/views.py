"""A marked text as a model reads it, and the offsets between the two."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from itertools import accumulate

from postedit_ensemble.text.words import Span

Stretch = tuple[str, int, int]


class View:
    def __init__(self, stretches: Iterable[Stretch]) -> None:
        """Each stretch is a character, or a few that cannot be parted, with its span in the marked text."""
        rows = [row for row in stretches if row[0]]
        self.text = "".join(text for text, _, _ in rows)
        self._at = [0, *accumulate(len(text) for text, _, _ in rows)]
        self._starts, self._ends = [start for _, start, _ in rows], [end for _, _, end in rows]

    def to_marked(self, start: int, end: int) -> Span:
        """The shortest span of the marked text that holds `text[start:end]`. An empty one stays empty."""
        if start >= len(self.text):
            return (self._ends[-1],) * 2 if self._ends else (0, 0)
        first = self._starts[bisect_right(self._at, start) - 1]
        return first, self._ends[bisect_left(self._at, end) - 1] if start < end else first

    def to_plain(self, start: int, end: int) -> Span:
        """The span of `text` that the marked text's span touches. An empty one stays empty."""
        first = self._at[bisect_right(self._ends, start)]
        return first, self._at[bisect_left(self._starts, end)] if start < end else first
