"""What counts as a word wherever a mark is placed."""

import regex

Span = tuple[int, int]

# Hyphens and apostrophes join letters, points and commas join digits; any other sign is a word alone.
_WORD = regex.compile(r"[\pL\pN]\w*(?:(?:[-'’]|(?<=\d)[.,:](?=\d))\w+)*|(?![\s\p{Cf}])\X")


def word_spans(text: str) -> list[Span]:
    return [match.span() for match in _WORD.finditer(text)]


def words_of(text: str) -> list[str]:
    return [text[start:end] for start, end in word_spans(text)]
