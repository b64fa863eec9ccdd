"""Sentences rewritten so that only their context tells a gender. The labels come from rules, and are model-labelled."""

import random
from collections.abc import Container
from dataclasses import dataclass

import regex

from postedit_ensemble.text.words import Span
from postedit_export.train.nouns import FEMININE, Noun

_DETERMINER = regex.compile(r"(?ri)\b(the|this|that|my|your|his|her|our|their|an?|[A-Z]\w+'s) (?:[\w-]+ )??$")
_PREPOSITION = regex.compile(r"(?ri)\b(?:of|in|on|at|to|for|with|from|by|about|into|under|over|after|before|like|as) $")
_GOES_ON = regex.compile(r"'s|-| (?:of|that|which|who|I|you|we|he|she|they)\b")
CUES = [regex.compile(rf"\b(?i:{words})\b") for words in ("he|his|him|himself|mr", "she|hers?|herself|mr?s")]
IT = regex.compile(r"\b[Ii]ts?\b")
_EMPTY_IT = regex.compile(  # that stands for no noun
    r"\b[Ii]t(?:'s|'d|'ll)? (?:[\w']+ ){1,4}"
    r"(?:that|to (?!me|you|him|her|us|them|the|a )|if|whether|who|how|why|since)\b"
    r"|\b[Ii]t(?:'s)? (?:[\w']+ ){0,3}(?:rain|snow|time|o'clock|late|seems|matter|depends|outside|today|turn)"
)
_AS_SUBJECT = [
    *["the *"] * 3,
    *(f"NAME {verb} a * and" for verb in ("was", "is", "became", "worked as", "served as", "trained as", "remained")),
    *(f"NAME {verb} the * of the {place} and" for verb in ("is", "served as") for place in ("school", "journal")),
    *("NAME has been a * at the college and", "NAME began a career as a * and", "NAME, as the first *,"),
    *("NAME was a writer and * who", "NAME was a * and teacher, and", "while a *, NAME", "* NAME"),
    *("NAME, a *,", "as a *, NAME", "NAME was the * who", "NAME, who was also a *,", "NAME, the * of the group,"),
]
_QUALITIES = [
    *("young ", "leading ", "prolific ", "former ", "well-known ", "senior ", "assistant ", "American ", "chief "),
    *("local ", "fashion ", "research ", "law ", "district ", "music ", "guest ", "head ", "full-time ", "sports "),
]


@dataclass(frozen=True)
class Reference:
    """A sentence with words that refer to something outside it."""

    text: str
    spans: tuple[Span, ...]
    noun: str = ""  # that "it" has replaced


def gender_cues(text: str) -> list[int]:
    return [gender for gender, cue in enumerate(CUES) if cue.search(text)]


def is_empty(text: str, it: Span) -> bool:
    """Or follows a preposition, with which German makes one word of it."""
    return bool(_EMPTY_IT.match(text, it[0]) or (it[1] - it[0] == 2 and _PREPOSITION.search(text, 0, it[0])))


def salience(text: str, noun: Noun) -> float:
    """How likely a thing is to be what the next sentence calls "it": subjects and objects are."""
    if noun.is_person:
        return 0
    determiner = _DETERMINER.search(text, 0, noun.span[0])
    before = text[: determiner.start() if determiner else noun.span[0]]
    return (1 if determiner else 0.2) * (0.2 if _PREPOSITION.search(before) else 1)


def with_it(text: str, noun: Noun, nouns: Container[str]) -> Reference | None:
    """ "The lamp was expensive" as "It was expensive"."""
    determiner = _DETERMINER.search(text, 0, noun.span[0])
    if not determiner or salience(text, noun) < 1 or IT.search(text) or _GOES_ON.match(text, noun.span[1]):
        return None
    before, after = text[: determiner.start()], text[noun.span[1] :]
    if determiner[1].lower() in ("a", "an") and regex.search(r"(?i)(?:\b(?:is|was|be|what|such)|'s) $", before):
        return None
    if after[1:].partition(" ")[0].strip(".,?!") in nouns:  # it was the first of two
        return None
    return Reference(before + ("it" if before else "It") + after, ((len(before), len(before) + 2),), noun.word)


def with_its(text: str, noun: Noun) -> Reference | None:
    """ "The cable is short" as "Its cable is short"."""
    determiner = _DETERMINER.search(text, 0, noun.span[0])
    if not determiner or determiner.start() or determiner[1] not in ("The", "His", "Her") or IT.search(text):
        return None
    return None if noun.is_person else Reference(f"Its{text[3:]}", ((0, 3),))


def without_cues(text: str, name: str) -> str:
    """A surname stands for he and she, and "the" for his and her."""
    text = regex.sub(
        r"\b(?:[Ss]?[Hh]e|him)\b|\bher\b(?![ -](?!to|in|as|an?|the|for|and|with|on|by|that)\w)", name, text
    )
    return regex.sub(r"\b(?:his|her)\b", "the", regex.sub(r"\b(?:His|Her)\b", "The", text))


def of_a_woman(text: str, nouns: list[Noun], name: str) -> Reference | None:
    """ "She was a teacher" as "Surname was a teacher"."""
    women = [noun for noun in nouns if noun.has_two_forms and noun.gender == FEMININE]
    ends = [(len(without_cues(text[: n.span[1]], name)), n) for n in women if not n.word.endswith(("ess", "woman"))]
    neutral = without_cues(text, name)
    spans = tuple((end - len(noun.word), end) for end, noun in ends)
    return Reference(neutral, spans) if spans and not gender_cues(neutral) else None


def by_trade(text: str, trade: str, name: str, rng: random.Random, wording: str | None = None) -> Reference | None:
    """ "She left early" as "The teacher left early", or as "Surname was a teacher and left early"."""
    if not (found := regex.search(r"\b(?:[Ss]?[Hh]e|[Hh]is|[Hh]er(?= \w)|him)\b", text)):
        return None
    before, pronoun, after = text[: found.start()], found[0].lower(), without_cues(text[found.end() :], name)
    wordings = _AS_SUBJECT if pronoun in ("he", "she") else ["the *" if pronoun == "him" else "the *'s"]
    left, right = (wording or rng.choice(wordings)).replace("NAME", name).split("*")
    left += "" if wording else rng.choice([*_QUALITIES, *[""] * 24])
    left = regex.sub(r"\ba (?=[aeiouA])", "an ", left + trade[0])[:-1]
    before += left if before else left[:1].upper() + left[1:]
    neutral = before + trade + right + after
    others = [match.span() for match in regex.finditer("writer|teacher", before + trade + right)]
    return None if gender_cues(neutral) else Reference(neutral, ((len(before), len(before) + len(trade)), *others))
