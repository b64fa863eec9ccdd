"""A translation model's languages and tokens."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import msgspec
import regex
from sentencepiece import SentencePieceProcessor
from tokenizers import Tokenizer

CARD_FILE, TOKENIZER_FILE, SOURCE_SPM, TARGET_SPM = "card.json", "tokenizer.json", "source.spm", "target.spm"
NONE = "none"


@dataclass(frozen=True)
class Card:
    revisions: dict[str, str]  # of "mt", "context" and "align"
    source_lang: str
    target_lang: str
    prompts: dict[str, list[int]]  # the tokens before a source, for each formality that it knows, and for ""
    end: int
    pieces: list[str]

    @property
    def has_context(self) -> bool:
        return self.revisions["context"] != NONE


class Vocabulary:
    """T5 has one tokenizer; Marian has a SentencePiece model for each side, and ids of its own."""

    def __init__(self, folder: Path) -> None:
        self.card = card = msgspec.json.decode((folder / CARD_FILE).read_bytes(), type=Card)
        self._ids = {piece: token for token, piece in enumerate(card.pieces)}
        self._texts = [piece.replace("▁", " ") for piece in card.pieces]
        self._texts[card.end] = ""
        self._source: Callable[[str], list[str]]
        self._target: Callable[[str], list[str]]
        if (folder / TOKENIZER_FILE).exists():
            tokenizer = Tokenizer.from_file(str(folder / TOKENIZER_FILE))
            self._source = self._target = lambda text: tokenizer.encode(text, add_special_tokens=False).tokens
        else:
            self._source, self._target = (
                SentencePieceProcessor(str(folder / name)).encode_as_pieces for name in (SOURCE_SPM, TARGET_SPM)
            )
        # A model for English has met a few letters of other scripts, too few to copy a word in them.
        foreign = regex.compile(r"▁|[^\P{L}\p{Latin}]" if card.source_lang == "en" else "▁")
        letters = {piece for piece in card.pieces if len(piece) == 1 and not foreign.match(piece)}
        self.alphabet = {letter for letter in letters if self.decode(self.source(letter)) == letter}

    def source(self, text: str) -> list[int]:
        return self._tokens(self._source(text))

    def prompted(self, text: str, formality: str | None = None) -> list[int]:
        """All that the encoder reads."""
        return [*self.card.prompts[formality or ""], *self.source(text), self.card.end]

    def target(self, text: str) -> list[int]:
        return self._tokens(self._target(text))

    def prompt_length(self, prompted: list[int]) -> int:
        return max(len(prompt) for prompt in self.card.prompts.values() if prompted[: len(prompt)] == prompt)

    def texts(self, tokens: Sequence[int]) -> list[str]:
        return [self._texts[token] for token in tokens]

    def decode(self, tokens: Sequence[int]) -> str:
        return " ".join("".join(self.texts(tokens)).split())

    def _tokens(self, pieces: list[str]) -> list[int]:
        """Marian's ids lack some rare pieces; those are spelt out."""
        spelt = (unit for piece in pieces for unit in ([piece] if piece in self._ids else piece))
        return [self._ids[unit] for unit in spelt if unit in self._ids]


def model_folders(repository: Path) -> dict[str, Path]:
    """The folder of each language pair that a repository serves, such as "en-de"."""
    return {card.parent.name: card.parent for card in sorted(repository.glob(f"mt/1/*/{CARD_FILE}"))}
