"""A long marked text as parts that translate just as they would in the whole."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

from postedit.errors import InvalidInput
from postedit.markup.outline import Element, Outline
from postedit.markup.pieces import Format
from postedit.markup.reading import read
from postedit.results import Translation

_BREAK = r"<br\d*+\s?/?>"
_SENTENCE_END = re.compile(rf"(?<=[a-z]{{4}}[.!?])(?:\s|{_BREAK})++(?=[A-Z])")
_LINE_END = {"html": re.compile(rf"{_BREAK}\s*+(?=\w)"), "xml": re.compile(rf"(?:\n|{_BREAK})(?=[ \t]*+\w)")}

Cut = tuple[int, Element]


@dataclass(frozen=True)
class Part:
    text: str
    before: str = ""  # the tags that are open where it starts
    after: str = ""
    has_text: bool = True

    @property
    def request(self) -> str:
        """What to send in its place. A long script or picture need not travel."""
        return self.before + self.text + self.after if self.has_text else ""

    def result(self, answer: Translation) -> Translation:
        """The translation of `text`, from that of `request`."""
        shift = len(self.before)
        text = answer.text[shift : len(answer.text) - len(self.after)] if self.has_text else self.text
        segments = [
            replace(s, source_start=s.source_start - shift, target_start=s.target_start - shift)
            for s in answer.segments
        ]
        return replace(answer, text=text, segments=segments)


def split(text: str, format: Format, language: str, size: int, limit: int) -> list[Part]:
    """Parts that join to `text`, of about `size` characters, and with no request past `limit`.

    They are cut between blocks. Only a block that nears the limit is cut, at the ends of sentences or else of lines.
    """
    outline, root = read(text, format, language), Element("", None)
    places = [(0, root), *outline.cuts, (len(text), root)]
    for pattern in (_SENTENCE_END, _LINE_END[format]):
        long = [(start, end) for (start, _), (end, _) in pairwise(places) if end - start > limit // 2]
        places += (cut for span in long for cut in _within_blocks(outline, pattern.finditer(text, *span)))
        places.sort(key=lambda cut: cut[0])
    cuts = places[:1]
    for cut, (following, _) in pairwise(places):
        if cut[0] > cuts[-1][0] and following - cuts[-1][0] > size:
            cuts.append(cut)
    starts = sorted(piece.start for flow in outline.flows() for piece in flow.pieces if piece.text.strip())
    parts = []
    for (start, opened), (end, unclosed) in pairwise([*cuts, (len(text), root)]):
        before = "".join(reversed([f"<{element.name}>" for element in opened.lineage()]))
        after = "".join(f"</{element.name}>" for element in unclosed.lineage() if format == "xml")
        parts.append(Part(text[start:end], before, after, bisect_left(starts, start) < bisect_left(starts, end)))
        if (length := len(parts[-1].request)) > limit:
            raise InvalidInput(
                f"the {format.upper()} from character {start:,} on has {length:,} characters with no end of a block, "
                f"sentence or line at which to cut it; the limit is {limit:,}"
            )
    return parts


def _within_blocks(outline: Outline, ends: Iterator[re.Match[str]]) -> Iterator[Cut]:
    for at in (match.end() for match in ends):
        if index := bisect_right(outline.prose, at, key=lambda item: item[0].start):
            piece, block = outline.prose[index - 1]
            if at < piece.end:
                yield at, block
