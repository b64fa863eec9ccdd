"""A glossary's terms in a source, and whether a target has them."""

from collections.abc import Callable, Sequence

from postedit.glossary import Glossary, Term
from postedit.results import Problem, ProblemKind
from postedit_ensemble.text import inflection
from postedit_ensemble.text.protect import protected_spans, without_tags
from postedit_ensemble.text.words import Span


def terms_of(source: str, glossary: Glossary | None) -> tuple[Term, ...]:
    """A word in an address or in code is no term."""
    return tuple(glossary.find(source, protected_spans(source))) if glossary else ()


def tagged_terms(source: str, glossary: Glossary | None) -> tuple[Term, ...]:
    """In a text that has its tags, which may stand between a term's words."""
    return terms_of(without_tags(source), glossary) if glossary else ()


def places(terms: Sequence[Term], target: str, language: str) -> list[Span | None]:
    """Where the target has each. Each needs words of its own, and longer ones choose first."""
    found: list[Span | None] = [None] * len(terms)
    text, taken = without_tags(target) if terms and "<" in target else target, bytearray(len(target))
    matches = {
        (words, kept): inflection.pattern(words, language, kept).finditer(target if "<" in words else text)
        for words, kept in {(term.target, term.kept) for term in terms}
    }
    for index, term in sorted(enumerate(terms), key=lambda item: -len(item[1].target)):
        spans = (match.span() for match in matches[term.target, term.kept])
        if span := next((span for span in spans if not any(taken[slice(*span)])), None):
            found[index], taken[slice(*span)] = span, b"\1" * (span[1] - span[0])
    return found


def missing(terms: Sequence[Term], target: str, language: str) -> list[Term]:
    return [term for term, place in zip(terms, places(terms, target, language), strict=True) if not place]


def problems(terms: Sequence[Term], target: str, language: str) -> list[Problem]:
    lacking = dict.fromkeys(term.target for term in missing(terms, target, language))
    return [Problem(ProblemKind.MISSING_TERM, text) for text in lacking]


def loses(terms: Sequence[Term], old: str, new: str, language: str) -> bool:
    """Whether an edit costs the target a term."""
    return not set(missing(terms, new, language)) <= set(missing(terms, old, language))


def switched(source: str, terms: Sequence[Term]) -> str:
    """For a translation model that was not taught terms: it copies the target term, and reads an s as the plural."""
    return rewritten(source, terms, lambda term: term.target + "s" * (term.plural and term.target[-1] not in "sxz"))


def rewritten(source: str, terms: Sequence[Term], write: Callable[[Term], str] = lambda term: term.target) -> str:
    """The source with something else for each term."""
    for term in reversed(terms):
        source = source[: term.start] + write(term) + source[term.end :]
    return source
