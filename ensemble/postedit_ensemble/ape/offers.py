"""Other words for what QE marks in a draft."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from rapidfuzz.distance import Indel

from postedit.results import SURE, YELLOW, Link, Segment, Suggestion, Translation, Word
from postedit.wire import MAX_SIDE
from postedit_ensemble.text import numbers, typography
from postedit_ensemble.text.protect import protected_spans

MOST = 4  # offers for one draft, since each is judged with all of it
_TRUSTED = 0.2  # the mean probability of error
_KEPT_SIGNS = '\n\t"()'


# Its score is the edits that it is expected to save, before any model has seen it in its place.
Offer = Suggestion


def offers(draft: Segment, links: list[Link], second: Translation) -> list[Offer]:
    """The most promising first."""
    found = sorted(
        [*_phrases(draft, second), *_words(draft, links, second), *_compounds(draft)], key=lambda offer: -offer.score
    )
    distinct = {offer.applied(draft.target): offer for offer in found[: 3 * MOST] if offer.score > 0}
    return [offer for offer in distinct.values() if is_safe(draft, offer)][:MOST]


def is_gain(draft: Segment, offer: Offer, edited: Segment) -> bool:
    """By the estimates before and after it.

    QE doubts a field's own terms, and our everyday words for them only a little less. So it must trust the new words.
    A hyphen brings none.
    """
    end = offer.start + len(offer.text)
    errors = [word.error for word in edited.words if offer.start <= word.start and word.end <= end]
    return sum(errors) <= _TRUSTED * len(errors) and _expected_edits(edited) < _expected_edits(draft)


def _expected_edits(segment: Segment) -> float:
    return sum(word.error for word in segment.words) + sum(segment.gaps)


def with_offers(draft: str, taken: list[Offer]) -> str:
    """Of two that touch, the earlier in the list."""
    apart: list[Offer] = []
    for offer in taken:
        apart += [offer] * all(offer.end < other.start or other.end < offer.start for other in apart)
    for offer in sorted(apart, key=lambda offer: -offer.start):
        draft = offer.applied(draft)
    return draft


def _phrases(draft: Segment, second: Translation) -> Iterator[Offer]:
    """Where a second translation differs."""
    others = [
        replace(word, start=segment.target_start + word.start, end=segment.target_start + word.end)
        for segment in second.segments
        for word in segment.words
    ]
    ours, theirs = ([typography.plain(word.text) for word in words] for words in (draft.words, others))
    a = b = 0
    for same in Indel.opcodes(ours, theirs).as_matching_blocks():
        old, new = draft.words[a : same.a], others[b : same.b]
        promise = _promise(old, new)
        text = second.text[slice(*_between(others, b, same.b, second.text))]
        yield Offer(text, promise + 0.6 * draft.gaps[a] * (not old), *_between(draft.words, a, same.a, draft.target))
        a, b = same.a + same.size, same.b + same.size


def _words(draft: Segment, links: list[Link], second: Translation) -> Iterator[Offer]:
    """The second translation's word for the same source word, wherever it stands, if each lacks the other's."""
    origins = {
        link.target: link.source[0] for link in sorted(links, key=lambda link: link.weight) if link.weight >= SURE
    }
    others: dict[int, Word] = {}
    for segment in second.segments:
        words = {(word.start, word.end): word for word in segment.words}
        sure = (link for link in segment.alignment if link.weight >= SURE and link.target in words)
        others |= {
            segment.source_start + link.source[0]: words[link.target]
            for link in sorted(sure, key=lambda link: link.weight)
        }
    ours, theirs = {word.text for word in draft.words}, {word.text for s in second.segments for word in s.words}
    for word in draft.words:
        other = others.get(origins.get((word.start, word.end), -1))
        if other and word.text not in theirs and other.text not in ours and word.text.istitle() == other.text.istitle():
            yield Offer(other.text, _promise([word], [other]), word.start, word.end)


def _promise(old: list[Word], new: list[Word]) -> float:
    """The weights are fitted to the edits that were saved on MLQE-PE's dev set."""
    return sum(1.3 * word.error - 0.3 for word in old) - sum(word.error + 0.05 for word in new)


def _between(words: list[Word], first: int, after: int, text: str) -> tuple[int, int]:
    """With the spaces on both sides, so that those come right too."""
    start = words[first - 1].end if first else len(text) - len(text.lstrip())
    return start, words[after].start if after < len(words) else max(start, len(text.rstrip()))


def _compounds(draft: Segment) -> Iterator[Offer]:
    """Two marked nouns side by side are often one, written apart as in English."""
    for left, right in pairwise(draft.words[1:]):
        if draft.target[left.end : right.start] == " " and left.text[0].isupper() and right.text[0].isupper():
            yield Offer("-", min(left.error, right.error) - YELLOW, left.end, right.start)


def is_safe(draft: Segment, offer: Offer, shrinking: bool = False) -> bool:
    """Dropping a wrong word would save an edit, and lose its meaning. Nor may numbers or protected text suffer."""
    old, new = (sum(map(str.isalpha, text)) for text in (draft.target[offer.start : offer.end], offer.text))
    before, after = draft.target, offer.applied(draft.target)
    faults = [len(lost) + len(new) for lost, new in (numbers.compare(draft.source, t, "de") for t in (before, after))]
    is_new = before != after and len(after) <= MAX_SIDE
    return is_new and (shrinking or new >= 0.6 * old - 4) and faults[1] <= faults[0] and _fixed(before) == _fixed(after)


def _fixed(text: str) -> list[str]:
    signs = [sign for sign in typography.plain_characters(text) if sign in _KEPT_SIGNS]
    return [text[start:end] for start, end in protected_spans(text)] + signs
