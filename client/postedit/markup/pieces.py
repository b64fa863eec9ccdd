"""What a marked text is made of."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from itertools import accumulate
from typing import Literal

from postedit.markup import elements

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
    delimiter: str = "<"  # what would end its text: a tag, a quote, a space, the end of CDATA, or nothing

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


def spaced(pieces: Sequence[Piece]) -> Iterator[Piece]:
    """With a space between elements that stand side by side and hold two words, as two buttons do."""
    text, ends = "".join(piece.text for piece in pieces), accumulate(len(piece.text) for piece in pieces)
    for index, (piece, at) in enumerate(zip(pieces, ends, strict=True)):
        if (
            index
            and _are_apart(pieces[index - 1], piece)
            and text[at - 1 : at].islower()
            and text[at : at + 1].isupper()
        ):
            yield Piece(Kind.TEXT, piece.start, piece.start, " ")
        yield piece


def _are_apart(left: Piece, right: Piece) -> bool:
    """Mere formatting may change inside a word."""
    return (left.kind, right.kind) == (Kind.CLOSE, Kind.OPEN) and not (
        elements.STYLE.fullmatch(left.name) or elements.STYLE.fullmatch(right.name)
    )
