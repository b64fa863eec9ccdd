"""What a marked text is made of."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import Literal

Format = Literal["html", "xml"]
MAX_DEPTH = 256


class Kind(Enum):
    TEXT = auto()
    OPEN = auto()  # of an inline element
    CLOSE = auto()
    POINT = auto()  # something that a reader sees, such as a picture
    NOTE = auto()  # something that no reader sees, such as a comment
    KEPT = auto()  # a whole inline element whose words are not translated
    BREAK = auto()  # a line break or a tab
    BLOCK = auto()  # whatever no sentence crosses


@dataclass(frozen=True, slots=True)
class Piece:
    kind: Kind
    start: int
    end: int
    text: str = ""  # of TEXT, as a reader sees it
    name: str = ""  # of a tag


@dataclass(frozen=True)
class Flow:
    """The inline content between two blocks' edges, or an attribute's value."""

    pieces: list[Piece]
    delimiter: str = "<"  # what would end its text: a tag, a quote, a space or the end of CDATA

    @property
    def has_text(self) -> bool:
        return any(character.isalnum() for piece in self.pieces for character in piece.text)


def pairs(pieces: Sequence[Piece]) -> dict[int, int]:
    """The index of each opening tag's partner. A tag that has none, or that crosses another, is left out."""
    found: dict[int, int] = {}
    opened: list[int] = []
    for index, piece in enumerate(pieces):
        if piece.kind is Kind.OPEN and len(opened) < MAX_DEPTH:
            opened.append(index)
        elif piece.kind is Kind.CLOSE and opened and pieces[opened[-1]].name == piece.name:
            found[opened.pop()] = index
        elif piece.kind in (Kind.OPEN, Kind.CLOSE, Kind.BLOCK):
            opened.clear()
    return found
