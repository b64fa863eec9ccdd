"""Marked words as the refiner reads them. Training and serving must agree on it."""

from collections import Counter
from dataclasses import dataclass, field
from enum import IntEnum
from functools import lru_cache

from tokenizers import Tokenizer

from postedit_ensemble.mt import prompts
from postedit_ensemble.search.beam import Tokens
from postedit_ensemble.text.words import Span, word_spans

START, END, UNKNOWN, INSERTION = 0, 1, 2, 32099  # the last is how T5's pre-training said that words are missing


class Mark(IntEnum):
    KEEP = 0
    SUBSTITUTE = 1
    PHRASE = 2  # a later word under the same Substitute
    INSERT = 3
    DELETE = 4
    ADJUST = 5  # the word stays, in whichever form agrees

    @property
    def is_slot(self) -> bool:
        return self not in (Mark.KEEP, Mark.DELETE)


@dataclass(frozen=True)
class Marked:
    text: str  # as `spaced` gives it; empty for an insertion
    mark: Mark


def spaced(text: str, span: Span) -> str:
    """A word after a space, unless it is a sign that clings to what comes before."""
    word = text[slice(*span)]
    return word if text[span[0] - 1 : span[0]].strip() and not word[0].isalnum() else f" {word}"


class Spelling:
    """Each word is cut into pieces alone, so that a kept word's are known whatever comes before it."""

    def __init__(self, tokenizer: Tokenizer) -> None:
        self._tokenizer, ids = tokenizer, tokenizer.get_vocab()
        self._texts = {token: piece.replace("▁", " ") for piece, token in ids.items()} | {END: ""}
        self.alphabet = {piece for piece in ids if len(piece) == 1} - {"▁"}
        self.word = lru_cache(100_000)(self._word)

    def source(self, text: str) -> list[int]:
        tokens: list[int] = self._tokenizer.encode(prompts.task("de") + text).ids
        return tokens

    def decode(self, tokens: Tokens) -> str:
        return "".join([self._texts[token] for token in tokens])

    def _word(self, word: str) -> Tokens:
        return tuple(piece.id for piece in self._tokenizer.model.tokenize(word.replace(" ", "▁")))


@dataclass
class Hole:
    """A run of words for the model to write, and the kept pieces since the last one.

    A place is an index into the hypothesis. With each token, the decoder is told the place of what comes next.
    """

    kept: list[int]
    kept_places: list[int] = field(default_factory=list)
    slots: list[int] = field(default_factory=list)  # indices of words
    places: list[int] = field(default_factory=list)  # of each slot, and of what follows the last

    def place_after(self, filling: str) -> int:
        return self.places[min(len(word_spans(filling)), len(self.slots))]


class Template:
    """The modified hypothesis of Touch Editing, with one action a word, shared by its pieces."""

    def __init__(self, words: list[Marked], spelling: Spelling) -> None:
        self.tokens: list[int] = []
        self.marks: list[int] = []
        self.holes = [Hole([START])]
        counts = Counter(word.mark for word in words)
        self.single_marks = 0 if counts[Mark.PHRASE] else counts[Mark.SUBSTITUTE] + counts[Mark.INSERT]
        for index, word in enumerate(words):
            pieces, place = spelling.word(word.text) if word.text else (INSERTION,), len(self.tokens)
            self.tokens += pieces
            self.marks += [word.mark] * len(pieces)
            hole = self.holes[-1]
            if word.mark.is_slot:
                hole.kept_places += [place] * (not hole.slots)
                hole.slots.append(index)
                hole.places.append(place)
            elif word.mark is Mark.KEEP and hole.slots:
                hole.places.append(place)
                self.holes.append(Hole(list(pieces), list(range(place + 1, len(self.tokens)))))
            elif word.mark is Mark.KEEP:
                hole.kept += pieces
                hole.kept_places += range(place, len(self.tokens))
        self.holes[-1].places.append(len(self.tokens))
        self.tail = [] if self.holes[-1].slots else self.holes.pop().kept  # what is kept after the last hole
        self.tokens.append(END)
        self.marks.append(Mark.KEEP)
