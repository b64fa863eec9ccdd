"""What the post-editor may do to a word. It sees no source, so all that carries a fact is out of its reach."""

from collections.abc import Sequence

import regex

from postedit.results import Change
from postedit_ensemble.text.numbers import GERMAN_NUMERAL
from postedit_ensemble.text.protect import protected_spans
from postedit_ensemble.text.words import Span

# A word may become another of its group. None of that changes a tense, an owner or a negation.
FORMS = [
    ["der", "die", "das", "den", "dem", "des"],
    *([stem + ending for ending in ("", "e", "en", "em", "er", "es")] for stem in ("ein", "kein", "mein", "sein")),
    *map(str.split, ("ist sind", "war waren", "hat haben", "hatte hatten", "wird werden", "wurde wurden", "dass das")),
    *map(str.split, ("im in", "am an", "zum zur zu", "vom von", "beim bei")),
]
_WORDINGS = [
    *map(str.split, ("in an auf bei", "im am beim", "letzten vergangenen", "nächsten kommenden", "etwa rund ungefähr")),
    *map(str.split, ("auch ebenfalls", "geschehen passiert", "jetzt nun", "schon bereits", "daher deshalb")),
]
_OTHERS = {(old, new) for group in FORMS + _WORDINGS for old in group for new in group}

# An edit keeps a word, drops it where it is there twice, or puts a comma before it; "~" inflects and "=" replaces it.
KEEP, OTHER, DELETE, COMMA = "", "?", "-", "+,"  # the second is a change that no edit can make
EDITS = [KEEP, OTHER, DELETE, COMMA, "~e", "~em", "~en", "~er", "~es", *sorted({f"={new}" for _, new in _OTHERS})]
ENDING = regex.compile(r"(?<=^\p{Ll}{3,})e[mnrs]?$")
_UNINFLECTED = regex.compile(r"habe|werde|ihnen|ohne|(?:unte|hinte|auße)[nr]|[gw]egen|über")
_NAME = regex.compile(r"(?:\bv[ao]n de[nr]|(?<=\p{Lu}\p{Ll}+ )(?:v[ao]n|am|de|del|da|di|bin|of|the|and)) (?=\p{Lu})")
_ALONE = regex.compile(r"(?<=[\w,] )\pL+[ ,.!?]")


def allows(words: Sequence[str], place: int, edit: str) -> bool:
    """Capitals mark names as well as nouns, so those stay."""
    word, before, after = words[place], "".join(words[place - 1 : place]), "".join(words[place + 1 : place + 2])
    if edit == DELETE:
        return word.islower() and word in (before, after) and not GERMAN_NUMERAL.match(word)
    if edit == COMMA:
        return word.islower() and before.isalpha()
    if edit.startswith("~"):
        return edited(word, edit) != word and not GERMAN_NUMERAL.match(word) and not _UNINFLECTED.fullmatch(word)
    return edit[1:] != word and (word, edit[1:]) in _OTHERS


def edited(word: str, edit: str) -> str:
    return ENDING.sub(edit[1:], word) if edit.startswith("~") else edit[1:]


def open_places(text: str, words: list[Span]) -> list[bool]:
    """The words that stand alone between others, and are in no protected span and no name such as Ludwig von Mises."""
    closed = bytearray(len(text))
    for start, end in [*protected_spans(text), *(name.span() for name in _NAME.finditer(text))]:
        closed[start:end] = b"\1" * (end - start)
    return [not closed[start] and bool(_ALONE.match(text, start, end + 1)) for start, end in words]


def applied(text: str, edits: Sequence[tuple[Span, str]]) -> tuple[str, list[Change]]:
    """`edits` are in order, and are of open words."""
    new, done, changes = "", 0, []
    for (start, end), edit in edits:
        written = edited(text[start:end], edit)
        start, end = start - (edit in (COMMA, DELETE)), start - 1 if edit == COMMA else end  # the space before
        new += text[done:start]
        changes.append(Change(len(new), len(new) + len(written), start, end, text[start:end]))
        new, done = new + written, end
    return new + text[done:], changes
