"""Finds words that translate each other in parallel text, to make glossary examples from (model-labelled)."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
import regex
import simplemma

from postedit_ensemble.text.words import Span

_WORD = regex.compile(r"(?<![\w'-])\pL{3,}(?:-\pL+)*(?![\w'-])")
_FUNCTION_WORDS = 70  # the commonest words of each side are no terms
_ROUNDS = 4
_SURE = 0.6

Word = tuple[str, Span]  # its dictionary form and its place


@dataclass(frozen=True)
class Term:
    source: Span
    target: Span
    dictionary_form: str


def find_terms(pairs: list[tuple[str, str]]) -> list[list[Term]]:
    """Links on which IBM model 1 agrees in both directions, grown over English compounds and noun phrases."""
    english = _content_words([source for source, _ in pairs], "en")
    german = _content_words([target for _, target in pairs], "de")
    found = []
    for (source, target), words, translations, forward, backward in zip(
        pairs, english, german, _align(english, german), _align(german, english), strict=True
    ):
        terms: list[Term] = []
        for j, (form, span) in enumerate(translations):
            if (i := backward[j]) < 0 or forward[i] != j:
                continue
            start, end = words[i][1]
            if i and forward[i - 1] == j and words[i - 1][1][1] == start - 1:
                start = words[i - 1][1][0]
            elif i + 1 < len(words) and forward[i + 1] == j and words[i + 1][1][0] == end + 1:
                end = words[i + 1][1][1]
            written = target[slice(*span)].lower()
            if source[start:end].lower() == written or not _inflects_to(form.lower(), written):
                continue
            term = Term((start, end), span, form)
            if terms and (phrase := _noun_phrase(terms[-1], term)):
                terms[-1] = phrase
            else:
                terms.append(term)
        found.append(terms)
    return found


def _inflects_to(form: str, written: str) -> bool:
    """Guards against the lemmatizer's wrong guesses, at the price of the strong verbs."""
    form, written = (word.translate(str.maketrans("äöü", "aou")) for word in (form, written))
    stem = form.removesuffix("n").removesuffix("e")
    return stem in written or stem in written.replace("ge", "", 1)


def _noun_phrase(first: Term, second: Term) -> Term | None:
    adjacent = (first.source[1] + 1, first.target[1] + 1) == (second.source[0], second.target[0])
    if not (adjacent and first.dictionary_form.islower() and second.dictionary_form.istitle()):
        return None
    if first.dictionary_form.endswith(("en", "e")):  # a verb, or an adjective that has its ending
        return None
    form = f"{first.dictionary_form}e {second.dictionary_form}"
    return Term((first.source[0], second.source[1]), (first.target[0], second.target[1]), form)


def _content_words(texts: list[str], language: str) -> list[list[Word]]:
    words = [[(simplemma.lemmatize(m[0], language), m.span()) for m in _WORD.finditer(text)] for text in texts]
    common = dict(Counter(form for line in words for form, _ in line).most_common(_FUNCTION_WORDS))
    return [[word for word in line if word[0] not in common or word[0].istitle()] for line in words]


def _align(left: list[list[Word]], right: list[list[Word]]) -> list[list[int]]:
    """For each word on the left, the word on the right that it surely translates, or -1."""
    ids: dict[str, int] = {}
    keys, priors, sizes = [], [], []
    for ours, theirs in zip(left, right, strict=True):
        a, b = ([ids.setdefault(form, len(ids) + 1) for form, _ in line] for line in (ours, theirs))
        keys.append(np.add.outer(np.array(a, np.int64), np.array([0, *b]) << 32).ravel())  # 0 is "no word"
        distance = abs(np.subtract.outer(np.linspace(0, 1, len(a)), np.linspace(0, 1, len(b))))
        priors.append(np.hstack([np.full((len(a), 1), 0.5), np.exp(-2 * distance)]).ravel())
        sizes += [len(b) + 1] * len(a)
    entries, entry = np.unique(np.concatenate(keys), return_inverse=True)
    prior, starts = np.concatenate(priors), np.cumsum([0, *sizes[:-1]])
    table = np.ones(len(entries))
    for _ in range(_ROUNDS):
        belief = table[entry] * prior
        belief /= np.repeat(np.add.reduceat(belief, starts), sizes)
        counts = np.bincount(entry, belief)
        table = counts / (np.bincount(entries >> 32, counts)[entries >> 32] + 1)
    rows = iter(np.split(belief, starts[1:]))
    return [[int(row.argmax()) - 1 if (row := next(rows)).max() > _SURE else -1 for _ in line] for line in left]
