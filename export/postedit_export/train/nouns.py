"""Singular nouns in parallel text, with the gender of their German. All is model-labelled, by counts and rules."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cache

import regex
import simplemma

from postedit_ensemble.text.words import Span
from postedit_export.train.terms import find_terms

MASCULINE, FEMININE, NEUTER = range(3)
_ARTICLES = {  # and the genders that each allows before a noun in its dictionary form
    "einen|diesen|meinen|seinen|keinen|jeden": (MASCULINE,),
    "eine|einer|zur": (FEMININE,),
    "das|dieses|ins|jedes": (NEUTER,),
    "ein|einem|dem|im|zum|mein|kein": (MASCULINE, NEUTER),
    "der": (MASCULINE, FEMININE),
}
_PHRASE = regex.compile(
    rf"(?<![,\w] ?(?=d[ae][sr] ))\b((?i:{'|'.join(_ARTICLES)})) (?:\p{{Ll}}+e[mnrs]? )?(\p{{Lu}}\p{{Ll}}+)\b(?!-)"
)
_KIN = regex.compile(
    r"(?i)(?:mann|frau|vater|mutter|sohn|tochter|bruder|schwester|kind|junge|mädchen|person|mensch|onkel|tante|baby)$"
)


@dataclass(frozen=True)
class Noun:
    word: str
    span: Span  # in the source
    place: Span  # in the target
    german: str
    gender: int
    is_person: bool
    has_two_forms: bool  # as Lehrer and Lehrerin


def find_nouns(pairs: list[tuple[str, str]]) -> list[list[Noun]]:
    text = "\n".join(target for _, target in pairs)
    genders, words = _genders(text), Counter(regex.findall(r"\p{Lu}\p{Ll}+", text))

    @cache
    def described(german: str) -> tuple[int, bool] | None:
        """A compound takes after its last part."""
        parts = [german[at:].title() for at in range(max(1, len(german) - 3))]
        stems = [part.removesuffix("in").removesuffix("e") for part in parts]
        has_two_forms = any(
            len(stem) > 3
            and (words[stem] or words[f"{stem}e"])
            and (words[f"{stem}innen"] or genders.get(f"{stem}in") == FEMININE)
            for stem in stems
        )
        gender = (
            FEMININE
            if has_two_forms and german.endswith("in")
            else next((genders[p] for p in parts if p in genders), None)
        )
        return None if gender is None else (gender, has_two_forms and (gender == MASCULINE or german.endswith("in")))

    found: list[list[Noun]] = []
    for (source, target), terms in zip(pairs, find_terms(pairs), strict=True):
        found.append([])
        for term in terms:
            english, german = source[slice(*term.source)], regex.split("[ -]", term.dictionary_form)[-1]
            last = english.split()[-1]
            is_singular = simplemma.lemmatize(last, "en") == last and target[slice(*term.target)].rstrip("sn").endswith(
                german.rstrip("sn")
            )
            if last.islower() and german.istitle() and is_singular and (known := described(german)):
                is_person = known[1] or bool(_KIN.search(german))
                found[-1].append(Noun(last, term.source, term.target, german, known[0], is_person, known[1]))
    return found


def _genders(text: str) -> dict[str, int]:
    allowed = {article: genders for articles, genders in _ARTICLES.items() for article in articles.split("|")}
    votes: dict[str, Counter[int]] = defaultdict(Counter)
    for article, noun in _PHRASE.findall(text):
        votes[noun].update(allowed[article.lower()])
    ranked = {noun: [*own.most_common(2), (0, 0)] for noun, own in votes.items()}
    return {noun: best[0][0] for noun, best in ranked.items() if best[0][1] > 1.1 * best[1][1]}
