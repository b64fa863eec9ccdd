"""Character references, read and written."""

import html
import re
from collections.abc import Iterable, Iterator
from html.entities import html5
from typing import Literal

from postedit.markup.pieces import Kind, Piece

CDATA_START, CDATA_END = "<![CDATA[", "]]>"
_HTML_REFERENCE = r"&(?:#[0-9]++|#[xX][0-9a-fA-F]++|[a-zA-Z][a-zA-Z0-9]{1,31});?"
Place = Literal["xml", "html", "preformatted", "attribute"]
_SPECIAL: dict[Place, re.Pattern[str]] = {
    "xml": re.compile(r"&(?:#[0-9]+|#x[0-9a-fA-F]+|[a-z]{2,4});"),
    "html": re.compile(rf"{_HTML_REFERENCE}|[ \t\n\r\f]{{2,}}|[\t\n\r\f]"),
    "preformatted": re.compile(_HTML_REFERENCE),
    "attribute": re.compile(_HTML_REFERENCE),
}
_RESERVED = {"&": "&amp;", "<": "&lt;", ">": "&gt;"}
_DELIMITING = {'"': {'"': "&quot;"}, "'": {"'": "&#39;"}, " ": {c: f"&#{ord(c)};" for c in " \t\n\r\f\"'=`"}}


def text_pieces(text: str, start: int, end: int, place: Place) -> Iterator[Piece]:
    """Each reference, and each run of white space that is collapsed, is a piece of its own."""
    for match in _SPECIAL[place].finditer(text, start, end):
        spelt, meant = _reference(match[0], place) if match[0][0] == "&" else (match[0], " ")
        following = text[match.start() + len(spelt) : match.start() + len(spelt) + 1]
        is_query = place == "attribute" and spelt[1:].isalnum() and (following == "=" or following.isalnum())
        if spelt and not is_query:  # as in ?a=1&copy=2
            if start < match.start():
                yield Piece(Kind.TEXT, start, match.start(), text[start : match.start()])
            start = match.start() + len(spelt)
            yield Piece(Kind.TEXT, match.start(), start, meant)
    if start < end:
        yield Piece(Kind.TEXT, start, end, text[start:end])


def _reference(found: str, place: Place) -> tuple[str, str]:
    """The start of `found` that is a reference, and its meaning. Browsers take some with no semicolon."""
    if found[1] != "#":
        name = next((found[1:end] for end in range(len(found), 2, -1) if found[1:end] in html5), None)
        return (f"&{name}", html5[name]) if name else ("", "")
    digits, base = found.strip("&#xX;").lstrip("0")[:8] or "0", 16 if found[2] in "xX" else 10
    code = int(digits, base)
    return found, chr(code) if place == "xml" and code < 0xD800 else html.unescape(f"&#{code};")


class Escaper:
    """Writes text so that it stays text. A character that `pieces` spell as a reference is spelt so again."""

    def __init__(self, text: str, pieces: Iterable[Piece], delimiter: str = "<") -> None:
        spellings = {
            piece.text: text[piece.start : piece.end]
            for piece in pieces
            if piece.kind is Kind.TEXT and len(piece.text) == 1 < piece.end - piece.start and text[piece.end - 1] == ";"
            if not (piece.text.isascii() and piece.text.isalnum()) and piece.text != " "
        }
        self._in_cdata = delimiter == CDATA_END
        self._spellings = (
            _RESERVED | _DELIMITING.get(delimiter, {}) | spellings if delimiter not in ("", CDATA_END) else {}
        )

    def __call__(self, plain: str) -> str:
        return "".join(self.each(plain))

    def each(self, plain: str) -> list[str]:
        """The spelling of each character."""
        spelt = [self._spellings.get(character, character) for character in plain]
        for match in re.finditer(CDATA_END, plain) if self._in_cdata else ():
            spelt[match.end() - 1] = f"{CDATA_END}{CDATA_START}>"
        return spelt
