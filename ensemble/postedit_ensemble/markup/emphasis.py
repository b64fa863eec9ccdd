"""Pairs around the words of a plain text: tags, Markdown's emphasis and links, and what Weblate sends for tags.

As markers they would part a sentence, and a model would write them side by side or lose a word between them.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

import regex

from postedit.markup import Kind, Piece, elements
from postedit_ensemble.markup.projection import Placed
from postedit_ensemble.text.blocks import block_spans
from postedit_ensemble.text.protect import TAG, WEBLATE, protected_spans

_SIGN = rf"(?<![*\\/])\*{{1,3}}(?![*/])|(?<![_\\])_(?!_)|{WEBLATE}"  # only its place tells whether it opens or closes
_LINK = r'(?<![\w\]\\])!?\[(?=[^\[\]]{1,500}+\]\()|\]\([^\s()]{1,2000}+(?: "[^"]{0,200}+")?\)'
_HALF = regex.compile(rf"(?P<tag>{TAG})|(?P<sign>{_SIGN})|{_LINK}")
_UNIT = r"(?<=X\])(?:[kKMGT]i?B|[kcm]?[mgs]|px|pt|min|[dhx])\b"  # after a placeholder that stands for a number
_OPENS = regex.compile(rf"""(?<![\pL\pN])(?:{_SIGN}){{1,9}}+(?!{_UNIT})["“(\[]?[\pL\pN]""")
_CLOSES = regex.compile(rf"""(?<=[^\s\p{{Sc}}#/=-])(?<!\s["“'‘(])(?:{_SIGN})(?![\pL\pN])""")
_NAME = regex.compile(r"[\w:.-]++")
_NO_PAIRS = elements.BLOCKS | elements.VOID | elements.CODE


def pieces(text: str) -> list[Piece]:
    """They cover the text, if it has any pair. Whatever is in no pair stays text, and so a protected span."""
    blocks = block_spans(text) if _HALF.search(text) else ()
    found, done = [], 0
    for start, end in blocks:
        for half in sorted(_paired(text[start:end]), key=lambda half: half.start):
            found += _text(text, done, start + half.start)
            found.append(replace(half, start=start + half.start, end=(done := start + half.end)))
    return [*found, *_text(text, done, len(text))] if found else []


def without_touching(placed: list[Placed]) -> list[Placed]:
    """Markdown reads `**Daten****schutz**` and an empty `****` as text, so two like signs that meet are left out."""
    kept: list[Placed] = []
    for piece, start, end in placed:
        if kept and kept[-1][2] == start and _cancels(piece, kept[-1][0]):
            kept.pop()
        else:
            kept.append((piece, start, end))
    return kept


def _cancels(piece: Piece, before: Piece) -> bool:
    is_sign = piece.name[:1] in ("*", "_") and piece.end - piece.start == len(piece.name)  # and no tag <_>
    return is_sign and before.name == piece.name and before.kind is not piece.kind


def _text(text: str, start: int, end: int) -> list[Piece]:
    return [Piece(Kind.TEXT, start, end, text[start:end])] if start < end else []


def _paired(block: str) -> Iterator[Piece]:
    """Both halves of each pair that holds a word. None crosses another."""
    spans = protected_spans(block) if _HALF.search(block) else []
    inside = {at for start, end in spans for at in range(start + 1, end)}
    hidden = inside | {start for start, _ in spans}
    opened, names, last_word, done = list[Piece](), Counter[str](), -1, 0
    for match in _HALF.finditer(block):
        start, end = match.span()
        last_word = max(
            (at for at in range(done, start) if block[at].isalnum() and at not in hidden), default=last_word
        )
        name, opens, closes = _role(match)
        done = end
        if start in inside or end in inside:  # of an address, say, or of code
            continue
        if closes and names[name]:
            while (first := opened.pop()).name != name:
                names[first.name] -= 1
            names[name] -= 1
            if last_word >= first.end:
                yield from (first, Piece(Kind.CLOSE, start, end, name=name))
        elif opens:
            opened.append(Piece(Kind.OPEN, start, end, name=name))
            names[name] += 1


def _role(half: regex.Match[str]) -> tuple[str, bool, bool]:
    """The name of its pair, and whether it may open and close one."""
    text, place = half[0], (half.string, half.start())
    if half["sign"]:
        return text[0] if text[0] == "[" else text, bool(_OPENS.match(*place)), bool(_CLOSES.match(*place))
    if not half["tag"]:
        return "link", text[0] != "]", text[0] == "]"
    name = _NAME.findall(text)[0].lower()
    return name, not (text[1] == "/" or text.endswith("/>") or name in _NO_PAIRS), text[1] == "/"
