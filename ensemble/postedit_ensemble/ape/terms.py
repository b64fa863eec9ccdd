"""Puts the terms that a draft lacks in the place of its own words, as a second translation has them."""

from collections.abc import Iterator, Sequence

from postedit.glossary import Term
from postedit.results import SURE, Link, Segment, Translation
from postedit_ensemble.ape.offers import Offer, is_safe
from postedit_ensemble.refine import agreement
from postedit_ensemble.text import terms, typography
from postedit_ensemble.text.words import Span, word_spans


def term_offers(draft: Segment, links: list[Link], second: Translation, wanted: Sequence[Term]) -> Iterator[Offer]:
    """None where either has the term's words apart."""
    others = [
        Link(_shifted(link.source, own.source_start), _shifted(link.target, own.target_start), link.weight)
        for own in second.segments
        for link in own.alignment
        if link.weight >= SURE
    ]
    links, lacking = [link for link in links if link.weight >= SURE], terms.missing(wanted, draft.target, "de")
    for term in lacking:
        old = {link.target for link in links if link.source[0] < term.end and term.start < link.source[1]}
        meant = {link.source for link in links if link.target in old}  # more than the term, for a compound
        meant |= {link.source for link in others if link.source[0] < term.end and term.start < link.source[1]}
        was, now = _run(old, draft.target), _run({link.target for link in others if link.source in meant}, second.text)
        if was and now:
            offer = _agreeing(draft.target, was, second.text, now)
            left = terms.missing(wanted, offer.applied(draft.target), "de")
            if len(left) < len(lacking) and is_safe(draft, offer, shrinking=True):
                yield offer


def _shifted(span: Span, by: int) -> Span:
    return span[0] + by, span[1] + by


def _run(words: set[Span], text: str) -> Span | None:
    """Their span, if at most one word stands between."""
    if not words:
        return None
    start, end = min(words)[0], max(words)[1]
    return (start, end) if len(word_spans(text[start:end])) <= len(words) + 1 else None


def _agreeing(draft: str, was: Span, second: str, now: Span) -> Offer:
    """The article and adjectives before a noun take the second translation's form too."""
    (start, end), first = was, now[0]
    for ours, theirs in zip(word_spans(draft[:start])[::-1], word_spans(second[:first])[::-1], strict=False):
        forms = agreement.forms(draft[slice(*ours)].lower())
        if len(forms) == 1 or second[slice(*theirs)].lower() not in forms:
            break
        start, first = ours[0], theirs[0]
    text = second[first : now[1]]
    if first < now[0] and not first and start:  # it no longer comes first
        text = text[0].lower() + text[1:]
    return Offer(text if start else typography.capitalized(text), 1.0, start, end)
