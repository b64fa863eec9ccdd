"""A long marked text as parts that translate just as they would in the whole."""

from bisect import bisect_left
from dataclasses import dataclass, replace
from itertools import pairwise

from postedit.errors import InvalidInput
from postedit.markup.outline import Element
from postedit.markup.pieces import Format
from postedit.markup.reading import read
from postedit.results import Translation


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
    """Parts that join to `text`, cut between blocks: of about `size` characters, and with no request past `limit`."""
    outline = read(text, format, language)
    root = Element("", None)
    cuts = [(0, root)]
    for cut, (following, _) in pairwise([*outline.cuts, (len(text), root)]):
        if cut[0] and following - cuts[-1][0] > size:
            cuts.append(cut)
    starts = sorted(piece.start for flow in outline.flows() for piece in flow.pieces if piece.text.strip())
    parts = []
    for (start, opened), (end, unclosed) in pairwise([*cuts, (len(text), root)]):
        before = "".join(reversed([f"<{element.name}>" for element in opened.lineage()]))
        after = "".join(f"</{element.name}>" for element in unclosed.lineage() if format == "xml")
        parts.append(Part(text[start:end], before, after, bisect_left(starts, start) < bisect_left(starts, end)))
        if (length := len(parts[-1].request)) > limit:
            raise InvalidInput(
                f"the {format.upper()} from character {start:,} on has {length:,} characters with no end of a block "
                f"at which to cut it; the limit is {limit:,}"
            )
    return parts
