"""A translation model's languages and tokens."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import msgspec
import regex
from sentencepiece import SentencePieceProcessor
from tokenizers import Tokenizer

from postedit.glossary import Term
from postedit_ensemble.mt import prompts
from postedit_ensemble.text import typography
from postedit_ensemble.text.protect import protected_spans
from postedit_ensemble.text.terms import rewritten, switched

CARD_FILE, TOKENIZER_FILE, SOURCE_SPM, TARGET_SPM = "card.json", "tokenizer.json", "source.spm", "target.spm"
NONE = "none"
_LONGEST_TERM = 60  # characters
_FIXED = regex.compile(r'\d+(?:[.,:]\d+)*|"')  # what other checks hold to the source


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
        self._term_tokens = [self._ids.get(f"▁{token}") for token in prompts.TERM_TOKENS]
        self.reads_terms = None not in self._term_tokens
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

    def prompted(
        self, text: str, formality: str | None = None, terms: Sequence[Term] = (), hidden: Sequence[Term] = ()
    ) -> list[int]:
        """All that the encoder reads."""
        if terms:
            asked = rewritten(text, terms, partial(_shown, text, hidden))
            text = typography.plain(asked if self.reads_terms else switched(text, terms))
        return [*self.card.prompts[formality or ""], *self.source(text), self.card.end]

    def can_ask(self, text: str, term: Term) -> bool:
        """Whether the model can be left to write a term. Any other travels as a marker, in its dictionary form."""
        source = text[term.start : term.end]
        return (
            (self.reads_terms or not term.kept)
            and len(term.target) <= _LONGEST_TERM
            and set(typography.plain(source) + term.target) <= {*self.alphabet, " "}
            and _FIXED.findall(source) == _FIXED.findall(term.target)
            and not (protected_spans(source) or protected_spans(term.target))
        )

    def target(self, text: str) -> list[int]:
        return self._tokens(self._target(text))

    def prompt_length(self, prompted: list[int]) -> int:
        return max(len(prompt) for prompt in self.card.prompts.values() if prompted[: len(prompt)] == prompt)

    def source_texts(self, prompted: list[int]) -> list[str]:
        """Of each token, with none for those of the prompt and of what a term asks for."""
        texts, (start, middle, end), asking = self.texts(prompted), self._term_tokens, False
        texts[: self.prompt_length(prompted)] = [""] * self.prompt_length(prompted)
        for at, token in enumerate(prompted if start in prompted else []):
            asking |= token == middle
            texts[at] *= not (asking or token == start)
            asking &= token != end
        return texts

    def texts(self, tokens: Sequence[int]) -> list[str]:
        return [self._texts[token] for token in tokens]

    def decode(self, tokens: Sequence[int]) -> str:
        return " ".join("".join(self.texts(tokens)).split())

    def _tokens(self, pieces: list[str]) -> list[int]:
        """Marian's ids lack some rare pieces; those are spelt out."""
        spelt = (unit for piece in pieces for unit in ([piece] if piece in self._ids else piece))
        return [self._ids[unit] for unit in spelt if unit in self._ids]


def _shown(text: str, hidden: Sequence[Term], term: Term) -> str:
    """The tokenizer knows a term's first token only after a space."""
    return " " + prompts.term(term.target if term in hidden else text[term.start : term.end], term.target)


def model_folders(repository: Path) -> dict[str, Path]:
    """The folder of each language pair that a repository serves, such as "en-de"."""
    return {card.parent.name: card.parent for card in sorted(repository.glob(f"mt/1/*/{CARD_FILE}"))}
