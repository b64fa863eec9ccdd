"""A plain target and its source's tags, as marked text."""

from collections.abc import Callable, Sequence

from postedit.markup import Escaper, Kind, Piece
from postedit.results import Link
from postedit_ensemble.markup import plain, projection

Stretch = tuple[str, int, int]


class Output:
    """A marked text as it grows."""

    def __init__(self) -> None:
        self.length = 0
        self._parts: list[str] = []

    def __str__(self) -> str:
        return "".join(self._parts)

    def add(self, markup: str) -> None:
        self._parts.append(markup)
        self.length += len(markup)

    def add_target(
        self,
        pieces: Sequence[Piece],
        target: str,
        links: Sequence[Link],
        escape: Escaper,
        copy: Callable[[int, int], None],
    ) -> list[Stretch]:
        """Tells where each character of the target went. `copy` adds a span of the source, such as a tag."""
        if target == plain.rendered(pieces)[0]:
            return [self._stretch(piece.text, piece, copy) for piece in pieces]
        kept = {piece.text for piece in pieces if piece.kind is Kind.KEPT}
        written = escape.each(target)
        for match in plain.STAND_IN.finditer(target):
            if match[0] in kept:
                written[match.start() : match.end()] = [""] * len(match[0])
        stretches, done = [], 0
        for piece, start, end in [*projection.place(pieces, target, links), (None, len(target), len(target))]:
            for at in range(done, start):
                stretches.append((target[at], self.length, self.length + len(written[at])))
                self.add(written[at])
            if piece:
                if piece.kind is Kind.KEPT and start == end and target[start - 1 : start].strip():
                    self.add(" ")  # it could not stay where the model put it
                stretches.append(self._stretch(target[start:end], piece, copy))
            done = end
        return stretches

    def _stretch(self, text: str, piece: Piece, copy: Callable[[int, int], None]) -> Stretch:
        start = self.length
        copy(piece.start, piece.end)
        return text, start, self.length
