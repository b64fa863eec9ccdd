"""Texts of our own, in which "it" needs the gender of a noun in the sentence before."""

from pathlib import Path

import regex

from postedit_export.corpora.context import Contrast

_PRONOUNS = {"der": {"er", "ihn"}, "die": {"sie"}, "das": {"es"}}
_FILE = Path(__file__).with_suffix(".txt")  # each line has the German nouns that will do, and a text


def read() -> list[Contrast]:
    rows = [line.split(" | ") for line in _FILE.read_text(encoding="utf-8").splitlines()]
    sentences = [regex.split(r"(?<=[.?]) ", text) for _, text in rows]
    return [Contrast(first, second, nouns, []) for (first, second), (nouns, _) in zip(sentences, rows, strict=True)]


def is_right(item: Contrast, first: str, second: str) -> bool:
    """If the second sentence has the pronoun for the noun in the first, and no other for the same word."""
    genders = [article for article, noun in map(str.split, item.right.split(",")) if noun.lower() in first.lower()]
    words = set(regex.findall(r"\pL+", second.lower()))
    found = words & set().union(*_PRONOUNS.values())
    found -= {"er"} if "He " in item.source else {"sie"} if regex.search(r"She |you|You|lease", item.source) else set()
    return bool(genders and words & _PRONOUNS[genders[0]]) and found <= _PRONOUNS[genders[0]]
