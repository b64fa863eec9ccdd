"""Where the sentences of a text are. All that lies between them is layout, and comes back as it was sent."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import regex
import sentencex

from postedit_ensemble.text.blocks import block_spans
from postedit_ensemble.text.protect import EMOJI, TAG, protected_spans
from postedit_ensemble.text.words import Span

_CELL = regex.compile(r"(?:[^\s|]++|(?<=\S)\|(?=\S)|(?:[^\S\t\r\n]{1,2}+|(?<!\s)[^\S\r\n]*+[\r\n]\s*+)(?=[^\s|]))++")
_TRIMMED = regex.compile(r"\S(?:.*\S)?", regex.DOTALL)
_QUOTE = regex.compile(r"""["“”„«»()<>`\[\]]|(?<!\w)['‘]|['’](?!\w)""")
_CLOSING = regex.compile(r"""["”’'»)\]*]*+""")
_ENDS_AT_EMOJI = regex.compile(rf"(?={EMOJI})(?<=\w \w+ \w+ ?){EMOJI}++(?= \p{{Lu}}\p{{Ll}}* \p{{Ll}})")
_ENDS_AT_MARK = regex.compile(  # a tag or a footnote mark, after the full stop
    rf"""(?<=\p{{Ll}}{{3}}[.!?]["”)]?)(?:</\w++>|<br ?/?>|\[\d++\]|[¹²³⁰⁴-⁹])++"""
    rf"(?=(?:\s|{TAG}|(?<=br ?/?>))++\p{{Lu}})"
)
_SPEAKER = regex.compile(r"[,;:]|\s*\p{Ll}")


def sentence_spans(text: str, language: str, blocks: Sequence[Span] = ()) -> list[Span]:
    """One span a sentence. What has neither letter nor digit is no sentence. `blocks` overrule the text's own."""
    spans = []
    for block_start, block_end in blocks or block_spans(text):
        block = text[block_start:block_end]
        shadow = _without_protected(block)
        for cell in _CELL.finditer(shadow):
            offset, cell_text = block_start + cell.start(), block[cell.start() : cell.end()]
            ends = sorted({0, *_ends(cell_text, cell[0], language), len(cell_text)})
            for start, end in pairwise(ends):
                sentence = _TRIMMED.search(cell_text, start, end)
                if sentence and any(map(str.isalnum, sentence[0])):
                    spans.append((offset + sentence.start(), offset + sentence.end()))
    return spans


def _without_protected(text: str) -> str:
    """The same length, with a plain word for each protected span, since no sentence ends inside one.

    A line break that a program's string spells out is layout, as a real one is.
    """
    pieces, done = [], 0
    for start, end in protected_spans(text):
        separates = text[start:end] in ("\\n", "\\r", "\\t") and not text[end : end + 1].islower()
        pieces += [text[done:start], "\t\t" if separates else "X".ljust(end - start, "x")]
        done = end
    return "".join(pieces) + text[done:]


def _ends(text: str, shadow: str, language: str) -> Iterator[int]:
    yield from (match.end() for match in _ENDS_AT_EMOJI.finditer(text) if not text.isascii())
    yield from (match.end() for match in _ENDS_AT_MARK.finditer(text))
    # sentencex keeps a quotation whole, but T5 drops sentences when it is given several.
    unquoted = regex.sub(r"\s", " ", _QUOTE.sub(" ", shadow))
    for sentence in sentencex.get_sentence_boundaries(language, unquoted):
        stop = sentence["start_index"] + len(sentence["text"].rstrip())
        end = _CLOSING.match(text, stop).end()  # type: ignore[union-attr]
        if not (end > stop and _SPEAKER.match(text, end)) and text[end : end + 1].isspace():
            yield end
