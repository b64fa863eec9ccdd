"""Glossary terms, taken from references (model-labelled). A lemmatizer judges them, not the server's matcher."""

import random
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import regex
import simplemma

from postedit import Client, ProblemKind, Translation
from postedit_export.corpora import parallel
from postedit_export.train.terms import find_terms
from postedit_workbench.evaluation.mt import bleu, share

SETS = {"dev": "newstest2013", "test": "newstest2014"}
SENTENCES, _MOST_TERMS = 500, 3
_HELPING = ("newstest2015", "newstest2016")  # more text, from which to learn which words translate each other


@dataclass(frozen=True)
class Case:
    source: str
    reference: str
    glossary: dict[str, str]  # both sides in dictionary form


def cases(data: Path, split: str) -> list[Case]:
    pairs, rng, found = parallel.read(data, "eval", SETS[split]), random.Random(1), []
    more = [pair for name in _HELPING for pair in parallel.read(data, "eval", name)]
    for (source, reference), terms in zip(pairs, find_terms(pairs + more), strict=False):
        entries = [
            (_headword(source[slice(*term.source)], term.dictionary_form), term.dictionary_form) for term in terms
        ]
        # A phrase's dictionary form is only guessed, and may be no German.
        if entries := [(a, b) for a, b in entries if a.lower() != b.lower() and presence(b, reference) == "word"]:
            found.append(Case(source, reference, dict(rng.sample(entries, min(len(entries), _MOST_TERMS)))))
    return rng.sample(found, SENTENCES)


def translations(client: Client, chosen: list[Case], beam: int) -> list[Translation]:
    """Each sentence has a glossary of its own, since references differ in their terms."""
    translate = partial(client.translate, beam=beam, estimate=False)
    with ThreadPoolExecutor(16) as pool:
        return list(pool.map(lambda case: translate(case.source, glossary=case.glossary), chosen))


def evaluate(client: Client, chosen: list[Case], beam: int) -> dict[str, str]:
    plain = client.translate([case.source for case in chosen], beam=beam, estimate=False)
    guided, references, figures = translations(client, chosen, beam), [case.reference for case in chosen], {}
    for name, texts in (
        ("no glossary", [result.text for result in plain]),
        ("glossary", [result.text for result in guided]),
    ):
        found = Counter(
            presence(term, text) for case, text in zip(chosen, texts, strict=True) for term in case.glossary.values()
        )
        figures[f"{name}: terms present"] = share(found["word"] + found["compound"], found.total())
        figures[f"{name}: as whole words"] = share(found["word"], found.total())
        figures[f"{name}: BLEU"] = bleu(texts, references)
    kinds = [problem.kind for result in guided for segment in result.segments for problem in segment.problems]
    return figures | {"missing terms reported": f"{kinds.count(ProblemKind.MISSING_TERM)}"}


def presence(term: str, text: str) -> str | None:
    """Whether the text has the term's lemmas in a row, or has them only as the start or end of a compound."""
    wanted, words = ([_lemmas(word) for word in regex.findall(r"\pL+", own)] for own in (term, text))
    runs = [list(zip(wanted, words[at:], strict=False)) for at in range(len(words) - len(wanted) + 1)]
    if any(all(ours & theirs for ours, theirs in run) for run in runs):
        return "word"
    part = term.lower()
    is_joined = any(lemma.startswith(part) or lemma.endswith(part) for word in words for lemma in word)
    return "compound" if is_joined else None


def _lemmas(word: str) -> set[str]:
    """A capital may be a noun's, or only the sentence's."""
    return {word.lower(), *(simplemma.lemmatize(form, "de").lower() for form in (word, word.lower()))}


def _headword(written: str, target: str) -> str:
    """A noun such as "meeting", or an adjective such as "limited", is its own dictionary form."""
    *before, last = written.split()
    if last.endswith("s") or (target.islower() and target.endswith("n")):
        lemma = simplemma.lemmatize(last, "en")
        last = last[:-1] if last.endswith("ings") else lemma
    return " ".join([*before, last])
