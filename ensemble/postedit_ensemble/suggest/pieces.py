"""Words as XLM-R's pieces, the same however the text spaces its punctuation, and the way back."""

from functools import cached_property
from pathlib import Path
from typing import Self

from sentencepiece import SentencePieceProcessor

from postedit_ensemble.runtime import free_memory
from postedit_ensemble.text.words import Span

PIECES_FILE, LOWER_FILE = "infill/1/sentencepiece.bpe.model", "infill/1/usually_lower.txt"
START, PADDING, END, UNKNOWN, MASK = 0, 1, 2, 3, 250_001
CLINGING = frozenset(".,;:!?)]")  # to the word before


class Pieces:
    """XLM-R's ids are those of its SentencePiece model, plus one."""

    def __init__(self, path: Path, usually_lower: str = "") -> None:
        self._path, self._usually_lower = path, frozenset(usually_lower.split())

    @classmethod
    def of(cls, repository: Path) -> Self:
        return cls(repository / PIECES_FILE, (repository / LOWER_FILE).read_text(encoding="utf-8"))

    def encode(self, text: str, words: list[Span]) -> list[list[int]]:
        """The pieces of each word."""
        result = []
        for start, end in words:
            word = text[start:end]
            glued = word in CLINGING or not (word[0].isalnum() or not text[start - 1 : start].strip())
            ids = [self._model.piece_to_id(word)] if glued else self._model.encode(word)
            result.append(_renumbered(ids) or [UNKNOWN])
        return result

    def running(self, text: str) -> tuple[list[int], list[Span]]:
        """The pieces of a text as it is written, and the span of each. A space alone counts to what follows it."""
        found = self._model.encode_as_offset_mapping(text)
        spans = [(start, end) if text[start:end].strip() else (end, end + 1) for start, end in found["offsets"]]
        return _renumbered(found["ids"]), spans

    def decode(self, ids: list[int] | tuple[int, ...]) -> str:
        """With a space before each word."""
        return "".join(self._model.id_to_piece([piece - 1 for piece in ids])).replace("▁", " ")

    def is_capital_by_place(self, word: str) -> bool:
        """Whether it would have no capital if it did not come first."""
        return word.istitle() and word.lower() in self._usually_lower

    @cached_property
    def _model(self) -> SentencePieceProcessor:
        """It takes 35 MB, and refinement asks only about capitals."""
        model = SentencePieceProcessor(str(self._path))
        free_memory()
        return model


def _renumbered(ids: list[int]) -> list[int]:
    return [piece + 1 if piece else UNKNOWN for piece in ids]
