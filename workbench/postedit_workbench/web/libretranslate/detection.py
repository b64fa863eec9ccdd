"""A text's language, by CLD2, the naive Bayes classifier that Chromium had."""

from collections.abc import Sequence
from dataclasses import dataclass

import pycld2
import regex

_UNKNOWN = "un"
_CODES = {"iw": "he", "jw": "jv", "zh": "zh-Hans"}  # where LibreTranslate's differ
_NAMES = {_CODES.get(code, code).partition("-")[0]: name for name, code in reversed(pycld2.LANGUAGES)}
_REFUSED = regex.compile(r"[\p{Cc}\p{Cs}\p{Noncharacter_Code_Point}]")  # CLD2 raises on these


@dataclass(frozen=True)
class Detection:
    language: str
    confidence: float  # the percentage of the text that is in it


def name(code: str) -> str:
    return str(_NAMES[code]).replace("_", " ").title() if code in _NAMES else code


def detect(text: str, *, is_html: bool = False, guess: bool = True) -> list[Detection]:
    """Up to three languages, the main one first. Without `guess`, a text too short to be sure of has none."""
    _, _, found = pycld2.detect(_REFUSED.sub(" ", text), isPlainText=not is_html, bestEffort=guess)
    known = [(code, share) for _, code, share, _ in found if code != _UNKNOWN and not code.startswith("xx")]
    return [Detection(_CODES.get(code, code), float(share)) for code, share in known]


def source(text: str, expected: Sequence[str], *, is_html: bool = False) -> Detection:
    """A guess counts only for an expected language, or a short English label would often be refused as foreign."""
    sure = detect(text, is_html=is_html, guess=False)
    guesses = (guess for guess in detect(text, is_html=is_html) if guess.language in expected)
    return sure[0] if sure else next(guesses, Detection(expected[0], 0.0))
