"""Inline content as plain text: which tags vanish, which part words, and which stand as a word."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, count

import regex

from postedit.markup import Kind, Piece, pairs, spaced
from postedit_ensemble.markup.views import View

STAND_IN = regex.compile(r"\{\d++\}")  # a placeholder, so it is protected and the model places it
_UNNAMED = "{0}"
_SHOWN = {Kind.KEPT: _UNNAMED, Kind.BREAK: "\n", Kind.BLOCK: "\n"}
_AS_WORD = regex.compile(
    r"""(?<=[\w,;:}]\s{1,9})(?=[\s.,;:!?)/'’-]) | (?<=\pL\s{1,9})\Z | (?<=(?<!\S)[("“'‘\[])(?=[\s)"”'’\]])
    | (?<!\S)(?=\s{1,9}\p{Ll}|[,;:'’-])""",
    regex.VERBOSE,
)
_AS_GAP = regex.compile(r"(?<=[\p{Ll}\d.,:;!?)•–—])(?=\p{Lu})|(?<=[.:)])(?=\pL)")  # such as a tab
_BEFORE_NOTE = regex.compile(r"""(?<=\p{Ll}{3}|[^\d\s][.,;:!?]|\d{4}[.,]|[)”’\]]|[^\s(]")""")
_EXPONENT = regex.compile(r"(?<=\d)[-−]?\d++")  # which would read as more digits of its base
_NOTE = regex.compile(r"\d{1,3}|[*†‡]{1,3}|\(\d{1,3}\)|\[[^\[\]]{1,20}\]")


def resolved(pieces: Sequence[Piece]) -> list[Piece]:
    """Text comes as one piece a character, and each other piece has the text that stands for it."""
    pieces = list(_merged([replace(p, text=_SHOWN[p.kind]) if p.kind in _SHOWN else p for p in pieces]))
    text, at = rendered(pieces)
    found: list[Piece] = []
    for index, piece in enumerate(pieces):
        if piece.kind is Kind.TEXT:
            found += characters(piece)
        elif piece.kind is Kind.POINT and _AS_WORD.match(text, at[index]):
            found.append(replace(piece, kind=Kind.KEPT, text=_UNNAMED))
        elif piece.kind is Kind.POINT and _AS_GAP.match(text, at[index]) and not (found and found[-1].text == " "):
            found.append(replace(piece, kind=Kind.BREAK, text=" "))
        else:
            found.append(piece)
    return list(spaced(found))


def characters(piece: Piece) -> list[Piece]:
    if len(piece.text) != piece.end - piece.start:  # a reference, or collapsed white space
        return [piece]
    return [Piece(Kind.TEXT, at, at + 1, character) for at, character in enumerate(piece.text, piece.start)]


def rendered(pieces: Sequence[Piece]) -> tuple[str, list[int]]:
    """The plain text, and where in it each piece starts and the last one ends."""
    return "".join(piece.text for piece in pieces), [0, *accumulate(len(piece.text) for piece in pieces)]


def stand_ins(plain: str) -> Iterator[str]:
    """{1}, {2} and so on, but for those that the text itself has."""
    taken = set(STAND_IN.findall(plain))
    return (name for number in count(1) if (name := f"{{{number}}}") not in taken)


def named(pieces: Sequence[Piece]) -> list[Piece]:
    """As one sentence: each kept piece has a stand-in of its own, and each break is a space."""
    names = stand_ins(rendered(pieces)[0])
    return [replace(p, text=next(names) if p.kind is Kind.KEPT else " ") if p.kind in _SHOWN else p for p in pieces]


def view(pieces: Sequence[Piece], origin: int = 0) -> View:
    return View((piece.text, piece.start - origin, piece.end - origin) for piece in pieces)


def _merged(pieces: list[Piece]) -> Iterator[Piece]:
    """A pair with no words in it, or with only a footnote's mark or an exponent, is one piece."""
    text, at = rendered(pieces)
    partners, index = pairs(pieces), 0
    while index < len(pieces):
        piece, last = pieces[index], partners.get(index, index)
        inside = text[at[index] : at[last]]
        if last > index and not inside:
            is_seen = piece.name in ("i", "span") or any(p.kind is Kind.POINT for p in pieces[index:last])
            yield Piece(Kind.POINT if is_seen else Kind.NOTE, piece.start, pieces[last].end)
        elif _EXPONENT.fullmatch(text, at[index], at[last]):
            yield Piece(Kind.KEPT, piece.start, pieces[last].end, _UNNAMED)
        elif inside.isspace():
            yield Piece(Kind.BREAK, piece.start, pieces[last].end, "\n" if "\n" in inside else " ")
        elif (
            _NOTE.fullmatch(inside)
            and _BEFORE_NOTE.match(text, at[index])
            and not text[at[last] : at[last] + 1].isalnum()
        ):
            yield Piece(Kind.NOTE, piece.start, pieces[last].end)
        else:
            yield piece
            last = index
        index = last + 1
