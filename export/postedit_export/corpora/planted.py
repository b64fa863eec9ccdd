"""The errors that cost a translator most, planted in correct German translations."""

import random
from collections.abc import Callable

import regex

Pair = tuple[str, str]
Planter = Callable[[Pair, Pair, random.Random], str | None]  # given the pair and an unrelated one

_NUMBER = regex.compile(r"\d+")
_NAME = regex.compile(r"(?<=\w )\p{Lu}\p{Ll}{2,}\b")
_CONTENT = regex.compile(r"(?<=\w )(?:\p{Lu}\p{Ll}{3,}|\p{Ll}{5,})\b")
_NEGATION = regex.compile(r" (?:nicht|nie|niemals)\b|(?<= )k(?=eine?[mnrs]?\b)")
_NEGATED = regex.compile(r"(?i)\b(?:not|no|never|cannot|none|nothing|neither|nor|without|\w+n['’]t)\b")
_NEGATABLE = regex.compile(
    r"(?<=\b(?:ist|sind|war|waren|wird|werden|wurde|wurden|hat|haben|kann|können|soll|sei)) (?=\p{Ll})"
)
_ARTICLE = regex.compile(r"(?<= )(?=eine?[mnr]? \p{Lu})")
_CLAUSE = regex.compile(r"(?:,| und)(?: [^\s,.!?\"]+){3,}(?:,|(?=[.!?]?$))")


def _replace_one(text: str, spans: list[tuple[int, int]], new: str, rng: random.Random) -> str | None:
    if not spans:
        return None
    start, end = rng.choice(spans)
    return text[:start] + new + text[end:]


def _spans(pattern: regex.Pattern[str], text: str) -> list[tuple[int, int]]:
    return [match.span() for match in pattern.finditer(text)]


def _names(pair: Pair) -> list[regex.Match[str]]:
    return [name for name in _NAME.finditer(pair[1]) if regex.search(rf"\b{name[0]}\b", pair[0])]


def _changed_number(pair: Pair, _: Pair, rng: random.Random) -> str | None:
    digits = [at for number in _NUMBER.finditer(pair[1]) if number[0] in pair[0] for at in range(*number.span())]
    if not digits:
        return None
    at = rng.choice(digits)
    return pair[1][:at] + rng.choice("123456789".replace(pair[1][at], "")) + pair[1][at + 1 :]


def _changed_name(pair: Pair, other: Pair, rng: random.Random) -> str | None:
    strangers = [name[0] for name in _names(other) if name[0] not in pair[0]]
    return _replace_one(pair[1], [n.span() for n in _names(pair)], rng.choice(strangers), rng) if strangers else None


def _changed_word(pair: Pair, other: Pair, rng: random.Random) -> str | None:
    """A noun for a noun, or another word for one with its ending, so that mostly the meaning gives it away."""
    swaps = [
        (old.span(), new)
        for old in _CONTENT.finditer(pair[1])
        for new in _CONTENT.findall(other[1])
        if old[0] not in pair[0] and new not in pair[1] and old[0].islower() == new.islower()
        if not new.islower() or old[0][-2:] == new[-2:]
    ]
    if not swaps:
        return None
    span, new = rng.choice([swap for swap in swaps if swap[1].islower() and rng.random() < 0.3] or swaps)
    return _replace_one(pair[1], [span], new, rng)


def _lost_negation(pair: Pair, _: Pair, rng: random.Random) -> str | None:
    return _replace_one(pair[1], _spans(_NEGATION, pair[1]), "", rng) if _NEGATED.search(pair[0]) else None


def _added_negation(pair: Pair, _: Pair, rng: random.Random) -> str | None:
    if _NEGATED.search(pair[0]) or _NEGATION.search(pair[1]):
        return None
    pattern, new = rng.choice(
        [(_NEGATABLE, " nicht "), (_NEGATABLE, " nicht "), (_NEGATABLE, " nie "), (_ARTICLE, "k")]
    )
    return _replace_one(pair[1], _spans(pattern, pair[1]), new, rng)


def _dropped_clause(pair: Pair, _: Pair, rng: random.Random) -> str | None:
    return _replace_one(pair[1], _spans(_CLAUSE, pair[1]), "", rng)


def _invented_clause(pair: Pair, other: Pair, rng: random.Random) -> str | None:
    clauses = [clause.rstrip(",") for clause in _CLAUSE.findall(other[1])]
    places = _spans(regex.compile(r"(?=, |[.!?]$)"), pair[1])
    return _replace_one(pair[1], places, rng.choice(clauses), rng) if clauses else None


KINDS: dict[str, Planter] = {
    "changed number": _changed_number,
    "changed name": _changed_name,
    "changed word": _changed_word,
    "lost negation": _lost_negation,
    "added negation": _added_negation,
    "dropped clause": _dropped_clause,
    "invented clause": _invented_clause,
    "untranslated": lambda pair, _, __: pair[0],
    "other meaning": lambda _, other, __: other[1],
}


def plant(pairs: list[Pair], kind: str, count: int, rng: random.Random) -> list[tuple[str, str, str]]:
    """Up to `count` of source, correct target and spoilt target. Foreign words come from a nearby pair, which
    in a document is on the same topic."""
    found: list[tuple[str, str, str]] = []
    for index in rng.sample(range(len(pairs)), len(pairs)):
        pair, other = pairs[index], pairs[index - rng.randint(1, min(5, len(pairs) - 1))]
        spoilt = KINDS[kind](pair, other, rng) if other[0] != pair[0] else None
        if len(found) == count:
            break
        if spoilt and spoilt != pair[1]:
            found.append((*pair, spoilt))
    return found
