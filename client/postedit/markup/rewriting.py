"""A text with some of its spans written anew."""

from bisect import bisect_left
from collections.abc import Callable, Sequence


class Rewriter:
    def __init__(self, text: str, spans: Sequence[tuple[int, int]], write: Callable[[int], None]) -> None:
        """`write` is told the index of each span when its turn comes, and calls `add` and `copy`.

        The spans are sorted. One may lie inside another, as an attribute does in a tag that a sentence moves.
        """
        self.length = 0  # of what is written so far
        self._text, self._spans, self._write = text, spans, write
        self._parts: list[str] = []
        self._begun: set[int] = set()

    def __str__(self) -> str:
        return "".join(self._parts)

    def add(self, markup: str) -> None:
        self._parts.append(markup)
        self.length += len(markup)

    def copy(self, start: int, end: int) -> None:
        """Adds this stretch of the text, with the spans inside it rewritten."""
        index = bisect_left(self._spans, (start,))
        while index < len(self._spans) and self._spans[index][0] < end:
            if index not in self._begun:
                self._begun.add(index)
                self.add(self._text[start : self._spans[index][0]])
                self._write(index)
                start = self._spans[index][1]
            index += 1
        self.add(self._text[start:end])
