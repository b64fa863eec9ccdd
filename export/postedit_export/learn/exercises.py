"""Text of our own, and requests that call on what the shipped adapter can do: formality, terms and markers.

One set of sentences is rehearsed in training, so that none of it is forgotten. Another tests that.
"""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import regex

from postedit_ensemble.mt import prompts
from postedit_ensemble.text import protect

_NOUN = regex.compile(
    r"(?<=\b(?:[Tt]he|an?|your) )[a-z]{4,}(?=[.,?]|$| (?:is|are|was|has|will|of|in|to|for|on|with|that|and)\b)"
)
_READER = regex.compile(r"(?i)\byour?\b")
# A glossary often wants another word than the model would choose, so these have nothing to do with the source.
_TERMS = ("Anlage", "Bereich", "Einheit", "Vorgang", "Gerät", "Station", "Modul", "Abschnitt", "Zentrale", "Bauteil")


@dataclass(frozen=True)
class Exercise:
    source: str
    formality: str | None = None
    term: str = ""  # which the target is to have


def rehearsal() -> list[str]:
    return _lines("rehearsal.txt")


def general() -> list[tuple[str, str]]:
    return [(source, target) for source, target in (line.split(" | ") for line in _lines("general.txt"))]


def with_formality(sources: Sequence[str], formality: str) -> list[Exercise]:
    return [Exercise(source, formality) for source in sources if _READER.search(source)]


def with_terms(sources: Sequence[str], rng: random.Random, hidden: bool = False) -> list[Exercise]:
    """With the source's word `hidden`, as when the server asks a second time."""
    asked = [(source, noun, rng.choice(_TERMS)) for source, noun in _nouns(sources, rng)]
    return [
        Exercise(_replaced(source, noun, prompts.term(term if hidden else noun[0], term)), term=term)
        for source, noun, term in asked
    ]


def with_markers(sources: Sequence[str], rng: random.Random) -> list[Exercise]:
    unmarked = [source for source in sources if not protect.MARKER.search(source)]
    return [Exercise(_replaced(source, noun, protect.marker(0))) for source, noun in _nouns(unmarked, rng)]


def _nouns(sources: Sequence[str], rng: random.Random) -> list[tuple[str, regex.Match[str]]]:
    return [(source, rng.choice(nouns)) for source in sources if (nouns := list(_NOUN.finditer(source)))]


def _replaced(source: str, noun: regex.Match[str], text: str) -> str:
    return source[: noun.start()] + text + source[noun.end() :]


def _lines(name: str) -> list[str]:
    return Path(__file__).with_name(name).read_text(encoding="utf-8").splitlines()
