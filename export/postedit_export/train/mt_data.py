"""The MT adapter's examples: faithful pairs of mixed domains, some with markers, terms or a form of address."""

import random
from collections.abc import Container
from itertools import islice
from pathlib import Path

import regex
import simplemma

from postedit_ensemble.mt import prompts
from postedit_ensemble.mt.formality import forms_of_address
from postedit_ensemble.text import numbers, protect, typography
from postedit_ensemble.text.words import Span
from postedit_export.corpora import parallel
from postedit_export.train.terms import Term, find_terms

# How many pairs each file gives at most. None is research-only or shares text with an evaluation set.
MIX = {
    "newstest2017": 3000,
    "newstest2018": 3000,
    "newstest2019-ende": 1000,
    "newstest2019-ende.ntrex": 2000,
    "newstest2019-deen": 1400,
    "newstest2020-ende": 1400,
    "newstest2021-ende": 1000,
    "newstest2021-ende.refC": 1000,
    "newstest2021-deen": 1000,
    "generaltest2022-ende": 2000,
    "generaltest2022-ende.refB": 2000,
    "generaltest2022-deen": 2000,
    "news-test2008": 300,
    "newstest2009": 400,
    "newstest2010": 500,
    "newstest2011": 400,
    "newstest2012": 400,
    "mt-geneval-sentences": 1500,
    "europarl7": 900,
    "chat-bcontrast": 900,
    "tatoeba": 5500,
}
WITH_MARKERS, WITH_TERMS = 0.2, 0.25
_LONGEST = 420  # characters

_NAME = regex.compile(r"(?<![\w'-]|\d[.,])(?:\p{Lu}\w+(?: \p{Lu}\w+)*|\d+)(?![\w-]|[.,]\d)")
_PLURAL_ADDRESS = regex.compile(r"\b(?:[Ee]u(?:ch|er|re[mnrs]?)|[Ii]hr (?:seid|habt|\p{Ll}+t)|\p{Lu}\w+[td] ihr)\b")
_STRONG_IMPERATIVES = {"gib", "nimm", "lies", "sieh", "sei", "hilf", "sprich", "vergiss", "iss", "wirf", "tu"}


def examples(data: Path, alphabet: Container[str], rng: random.Random) -> list[tuple[str, str]]:
    """Prompts and their targets."""
    chosen, rest = [], []
    for name, most in MIX.items():
        pairs = dict.fromkeys(tuple(map(typography.plain, pair)) for pair in parallel.read(data, "train", name))
        faithful = [(source, target) for source, target in pairs if _is_faithful(source, target)]
        faithful.sort(key=lambda pair: rng.random() / _worth(*pair))
        chosen += faithful[:most]
        rest += faithful[most:]
    result = []
    for (source, target), terms in zip(chosen, islice(find_terms(chosen + rest), len(chosen)), strict=True):
        task = prompts.task("de", _requested_formality(source, target, rng))
        if pair := _annotated(source, target, terms, alphabet, rng):
            result.append((task + pair[0], pair[1]))
    return result


def _is_faithful(source: str, target: str) -> bool:
    return (
        source != target
        and len(source) <= _LONGEST
        and 0.85 * len(source) - 8 < len(target) < 1.55 * len(source) + 8
        and source.count('"') == target.count('"')
        and numbers.compare(source, target, "de") == ([], [])
        and not _PLURAL_ADDRESS.search(target)  # "informal" is to mean du
    )


def _worth(source: str, target: str) -> int:
    """Pairs that show what the base model lacks are drawn first."""
    formality = _formality(source, target)
    return 30 if formality == "informal" or regex.search("[ÄÖ]", target) else 4 if formality else 1


def _formality(source: str, target: str) -> str | None:
    forms = forms_of_address(source, target)
    if len(forms) == 1:
        return forms.pop()
    verb = regex.match(r"(?:Bitte,? )?(\pL+)\b(?! ich)", target)
    if forms or not verb or target.endswith("?") or regex.match(r"(?:I|We|Let's)\b", source):
        return None
    word = verb[1].lower()
    imperative = simplemma.lemmatize(word, "de") in (word + "n", word + "en") and target.endswith("!")
    return "informal" if imperative or word in _STRONG_IMPERATIVES else None


def _requested_formality(source: str, target: str, rng: random.Random) -> str | None:
    """Du is only ever shown on request, so that the default is Sie throughout."""
    formality = _formality(source, target)
    if formality == "formal":
        return rng.choice(["formal", None])
    if formality or regex.search(r"(?i)\byour?\b", source) or target.endswith("!"):
        return formality
    return rng.choices(["formal", "informal", None], [1, 2, 17])[0]


def _annotated(
    source: str, target: str, terms: list[Term], alphabet: Container[str], rng: random.Random
) -> tuple[str, str] | None:
    """The pair as the model will see such text, or None if a protected span is not the same on both sides."""
    masked, kept = protect.mask(source, alphabet)
    if kept:
        if any(target.count(span.text) != 1 for span in kept):
            return None
        places = [(at := target.index(span.text), at + len(span.text)) for span in kept]
        return masked, _replaced(target, {span: protect.marker(i) for i, span in enumerate(places)})
    if rng.random() < WITH_MARKERS:
        return _with_markers(source, target, terms, rng)
    if rng.random() < WITH_TERMS / (1 - WITH_MARKERS):
        terms = sorted(terms, key=lambda term: rng.random() / len(term.dictionary_form))[: rng.randint(1, 3)]
        asked = {term.source: prompts.term(source[slice(*term.source)], term.dictionary_form) for term in terms}
        source = _replaced(source, asked)
    return source, target


def _with_markers(source: str, target: str, terms: list[Term], rng: random.Random) -> tuple[str, str]:
    """Markers stand for names, numbers and nouns, as placeholders do, or follow a word, as emoji and tags do."""
    places = {term.source: term.target for term in terms if term.dictionary_form.istitle() and rng.random() < 0.3}
    for name in _NAME.finditer(source):
        found = [match.span() for match in regex.finditer(rf"\b{name[0]}\b", target)]
        if len(found) == 1 and source.count(name[0]) == 1:
            places[name.span()] = found[0]
    for term in terms:
        if rng.random() < 0.08:
            places[term.source[1], term.source[1]] = (term.target[1], term.target[1])
    chosen: list[Span] = []
    for span in rng.sample(list(places), min(len(places), rng.choice([1, 1, 2, 2, 3, 6]))):
        if all(_apart(span, other) and _apart(places[span], places[other]) for other in chosen):
            chosen.append(span)
    markers = {span: " " * (span[0] == span[1]) + protect.marker(i) for i, span in enumerate(sorted(chosen))}
    return _replaced(source, markers), _replaced(target, {places[span]: text for span, text in markers.items()})


def _apart(one: Span, other: Span) -> bool:
    return one[1] + 1 < other[0] or other[1] + 1 < one[0]


def _replaced(text: str, replacements: dict[Span, str]) -> str:
    for (start, end), replacement in sorted(replacements.items(), reverse=True):
        text = text[:start] + replacement + text[end:]
    return text
