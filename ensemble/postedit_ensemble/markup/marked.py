"""A marked text as its plain sentences, and as itself again with their targets."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import starmap
from typing import Literal

from postedit import markup
from postedit.markup import Escaper, Flow, Format, Kind, Piece, Rewriter
from postedit.results import Link
from postedit_ensemble.markup import emphasis, plain
from postedit_ensemble.markup.views import View
from postedit_ensemble.markup.writing import write_target
from postedit_ensemble.text.blocks import block_spans
from postedit_ensemble.text.sentences import sentence_spans
from postedit_ensemble.text.words import Span


@dataclass(frozen=True)
class Sentence:
    start: int  # in the marked text, with the pairs that lie within this sentence alone
    end: int
    plain: View  # its marked offsets count from `start`
    kept: dict[str, str]  # the markup that each stand-in of the plain text is for
    pieces: list[Piece]  # those that are written anew; tags around all of them stay where they are
    margins: tuple[str, str]  # the white space among them, before and after the sentence
    escape: Escaper


@dataclass(frozen=True)
class Written:
    """A sentence's target."""

    start: int  # in the whole target text
    end: int
    plain: View  # its marked offsets count from `start`


@dataclass(frozen=True)
class Marked:
    text: str
    sentences: list[Sentence]  # by their starts. That of an attribute may lie inside another

    def write(self, targets: Sequence[str], links: Sequence[Sequence[Link]]) -> tuple[str, list[Written]]:
        """The whole target text, and each sentence's place in it. Targets and links are those of the plain texts."""
        drafts, written = list(zip(self.sentences, targets, links, strict=True)), dict[int, Written]()

        def write(index: int) -> None:
            written[index] = _write(output, *drafts[index])

        output = Rewriter(self.text, [(sentence.start, sentence.end) for sentence in self.sentences], write)
        output.copy(0, len(self.text))
        return str(output), [written[index] for index in range(len(drafts))]


def parse(text: str, format: Format | Literal["text"], language: str) -> Marked:
    """Raises InvalidInput for XML that is not well formed. A plain text must be one that `is_marked`."""
    if format == "text":  # its lines were wrapped with the pairs in them
        return Marked(text, list(_sentences(text, Flow(emphasis.pieces(text), ""), language, list(block_spans(text)))))
    flows = markup.read(text, format, language).flows()
    sentences = [sentence for flow in flows for sentence in _sentences(text, flow, language)]
    return Marked(text, sorted(sentences, key=lambda sentence: sentence.start))


def is_marked(text: str, format: Format | Literal["text"]) -> bool:
    return format != "text" or bool(emphasis.pieces(text))


def _write(output: Rewriter, sentence: Sentence, target: str, links: Sequence[Link]) -> Written:
    (before, after), pieces, origin = sentence.margins, sentence.pieces, output.length
    output.copy(sentence.start, pieces[0].start)
    shifted = [_shifted(link, len(before)) for link in links]
    stretches = write_target(output, pieces, before + target + after, shifted, sentence.escape)
    output.copy(pieces[-1].end, sentence.end)
    shown = [(text, start - origin, end - origin) for text, start, end in stretches if text]
    return Written(origin, output.length, View(shown[len(before) : len(shown) - len(after)]))


def _shifted(link: Link, by: int) -> Link:
    return Link((link.source[0] + by, link.source[1] + by), (link.target[0] + by, link.target[1] + by), link.weight)


def _sentences(text: str, flow: Flow, language: str, blocks: Sequence[Span] = ()) -> Iterator[Sentence]:
    pieces = plain.resolved(flow.pieces)
    shown, at = plain.rendered(pieces)
    spans = sentence_spans(shown, language, list(starmap(plain.view(pieces).to_plain, blocks)) if blocks else ())
    ranges = [range(bisect_right(at, start) - 1, bisect_left(at, end)) for start, end in spans]
    partners = markup.pairs(pieces)
    partners |= {last: first for first, last in partners.items()}
    for index, words in enumerate(ranges):
        if not any(pieces[i].kind is Kind.TEXT and pieces[i].text.isalnum() for i in words):
            continue
        low = ranges[index - 1].stop if index else 0
        high = ranges[index + 1].start if index + 1 < len(ranges) else len(pieces)
        first, outer_first = _reach(
            pieces, partners, words, range(words.start - 1, low - 1, -1), range(words.start, high)
        )
        last, outer_last = _reach(pieces, partners, words, range(words.stop, high), range(low, words.stop))
        own, start = plain.named(pieces[first : last + 1]), pieces[outer_first].start
        before, after = pieces[first : words.start], pieces[words.stop : last + 1]
        yield Sentence(
            start,
            pieces[outer_last].end,
            plain.view(own[len(before) : len(own) - len(after)], start),
            {piece.text: text[piece.start : piece.end] for piece in own if piece.kind is Kind.KEPT},
            own,
            (plain.rendered(before)[0], plain.rendered(after)[0]),
            Escaper(text, own, flow.delimiter),
        )


def _reach(
    pieces: list[Piece], partners: dict[int, int], words: range, margin: range, across: range
) -> tuple[int, int]:
    """Going out through a margin: the last tag that may move with the words, and the last that belongs to them.

    A tag belongs to them if its partner is `across` them. It stays if it is around them all, or around a bullet.
    """
    moving = belonging = margin.start - margin.step
    may_move = True
    for index in margin:
        piece, partner = pieces[index], partners.get(index, -1)
        may_move &= not piece.text or (piece.kind is Kind.TEXT and piece.text.isspace())
        if partner in across:
            belonging = index
            moving = index if may_move and partner in words else moving
    return moving, belonging
