"""The pieces that our adapter adds to T5's vocabulary, in its embedding's spare rows."""

import json
from pathlib import Path

from tokenizers import Tokenizer

from postedit_ensemble.mt.prompts import TERM_TOKENS

TEXT_PIECES = 32000  # T5's own pieces of text; a hundred pre-training sentinels follow them
FIRST_NEW = 32100
LETTERS = ("Ä", "Ö")
NEW_PIECES = (*LETTERS, *(f"▁{token}" for token in TERM_TOKENS))


def t5_tokenizer(base: Path, extended: bool = True) -> Tokenizer:
    description = json.loads((base / "tokenizer.json").read_text(encoding="utf-8"))
    description["model"]["vocab"] += [[piece, -10.0] for piece in NEW_PIECES if extended]
    return Tokenizer.from_str(json.dumps(description))
