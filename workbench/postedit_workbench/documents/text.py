"""Plain text, in UTF-8. A unit is a paragraph, with the line ends inside it."""

import re
from collections.abc import Iterator, Sequence

from postedit import InvalidInput
from postedit.batching import FENCE
from postedit_workbench.documents import tagged
from postedit_workbench.documents.model import Target, Unit

_PARAGRAPH = re.compile(r"[^\s\ufeff][^\r\n]*+(?:(?:\r\n?|\n)[ \t]*+\S[^\r\n]*+)*+")


class Text:
    source_lang = target_lang = None

    def __init__(self, data: bytes) -> None:
        self.text = text = decode(data)
        self.units: list[Unit] = []
        self._spans: list[tuple[int, int]] = []
        line, counted = 1, 0
        for match in _paragraphs(text):
            paragraph, start = match[0].rstrip(), match.start()
            if tagged.has_words(source := tagged.escape(paragraph)):
                line, counted = line + text.count("\n", counted, start), start
                self.units.append(Unit(source, place=f"line {line}"))
                self._spans.append((start, start + len(paragraph)))

    def write(self, targets: Sequence[Target | None], language: str) -> bytes:
        parts, done = [], 0
        for (start, end), target in zip(self._spans, targets, strict=True):
            if target:
                parts += [self.text[done:start], tagged.plain(target.text)]
                done = end
        return "".join([*parts, self.text[done:]]).encode()


def decode(data: bytes, encoding: str = "utf-8") -> str:
    """Line ends and any byte-order mark stay as they are."""
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InvalidInput(f"not valid {encoding.upper()}, in line {line}; save it as UTF-8 text") from None
    if "\0" in text:
        raise InvalidInput("it holds NUL bytes, so it is no UTF-8 text; save it as that")
    return text


def _paragraphs(text: str) -> Iterator[re.Match[str]]:
    """Those outside fenced code. A fence that never closes is none."""
    fences, start = list(FENCE.finditer(text)), 0
    for opening, closing in zip(fences[::2], fences[1::2], strict=False):
        yield from _PARAGRAPH.finditer(text, start, opening.start())
        start = closing.end()
    yield from _PARAGRAPH.finditer(text, start)
