"""A marked segment for the steps that mark or change words in place, and take tags as protected spans."""

from collections import Counter
from itertools import accumulate, count

import regex
from rapidfuzz.distance import Indel

from postedit import markup
from postedit.markup import Escaper, Format, Kind
from postedit_ensemble.markup import plain
from postedit_ensemble.markup.views import Stretch, View
from postedit_ensemble.text.protect import TAG

_TAG = regex.compile(TAG)
_TOKEN = regex.compile(rf"{TAG}|\w++|.", regex.DOTALL)


class Decoded(View):
    """Its `text` has references decoded and tags as they are.

    Whatever those steps would not know for a tag, such as a comment or a whole <code> element, is shown as <x1/>.
    """

    def __init__(self, segment: str, format: Format, language: str) -> None:
        pieces = markup.read(segment, format, language, is_segment=True).pieces
        words = [piece for piece in pieces if piece.kind is Kind.TEXT]
        self.escape = Escaper(segment, words)
        self._segment, self._tags = segment, dict[str, str]()
        quoted = set(_TAG.findall("".join(piece.text for piece in words)))  # text that looks like a tag
        taken = quoted | set(_TAG.findall(segment))
        unused = (name for number in count(1) if (name := f"<x{number}/>") not in taken)
        stretches: list[Stretch] = []
        for piece in pieces:
            if piece.kind is not Kind.TEXT:
                tag = segment[piece.start : piece.end]
                shown = tag if _TAG.fullmatch(tag) and tag not in quoted else next(unused)
                self._tags[shown] = tag
                stretches.append((shown, piece.start, piece.end))
            else:  # a space that no reader sees is still a space to these steps
                stretches += [(p.text or " ", p.start, p.end) for p in plain.characters(piece)]
        super().__init__(stretches)

    def encode(self, edited: str) -> tuple[str, View]:
        """An edited `text` as markup, and the offsets between those two. What did not change is spelt as it was."""
        old, new = self._tokens(self.text), self._tokens(edited)
        starts, spare = [0, *accumulate(map(len, old))], Counter(token for token in old if token in self._tags)
        blocks = Indel.opcodes(old, new).as_matching_blocks()
        same = {block.b + step: block.a + step for block in blocks for step in range(block.size)}
        parts: list[tuple[str, str]] = []
        for index, token in enumerate(new):
            if spare[token]:  # a tag may move, but one more of it is only text
                spare[token] -= 1
                parts.append((token, self._tags[token]))
            elif index in same and token not in self._tags:
                parts += ((character, self._spelling(at)) for at, character in enumerate(token, starts[same[index]]))
            else:
                parts += ((character, self.escape(character)) for character in token)
        ends = list(accumulate(len(spelt) for _, spelt in parts))
        view = View((shown, end - len(spelt), end) for (shown, spelt), end in zip(parts, ends, strict=True))
        return "".join(spelt for _, spelt in parts), view

    def _tokens(self, text: str) -> list[str]:
        """Real tags, words and signs."""
        tokens, at = [], 0
        while match := _TOKEN.match(text, at):
            tokens.append(match[0] if match[0] in self._tags or match[0][0] != "<" else "<")
            at += len(tokens[-1])
        return tokens

    def _spelling(self, at: int) -> str:
        start, end = self.to_marked(at, at + 1)
        if self.to_plain(start, end) != (at, at + 1):  # one reference for two characters, which an edit may part
            return self.escape(self.text[at])
        return self._segment[start:end]
