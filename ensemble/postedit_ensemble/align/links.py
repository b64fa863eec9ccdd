"""From the pieces that the model read to links between the words of a sentence and of its target."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, product

import numpy as np
from rapidfuzz.distance import Levenshtein

from postedit.results import Link
from postedit_ensemble.align.aligner import Aligner, word_states
from postedit_ensemble.mt.translator import Reading
from postedit_ensemble.mt.vocabulary import Vocabulary
from postedit_ensemble.text.protect import MARKER, Protected
from postedit_ensemble.text.words import Span, word_spans, words_of

FAINT = 0.05  # weaker links are left out


@dataclass(frozen=True)
class Words:
    texts: list[str]
    pieces: list[Span]


@dataclass(frozen=True)
class Aligned:
    """One reading, in the model's own words."""

    source: list[str]
    target: list[str]
    links: list[tuple[int, int, float]]


def read_words(reading: Reading, vocabulary: Vocabulary) -> tuple[Words, Words]:
    return _words(vocabulary.source_texts(reading.source)), _words(vocabulary.texts(reading.target))


def _words(pieces: list[str]) -> Words:
    text, ends = "".join(pieces), list(accumulate(map(len, pieces)))
    spans = word_spans(text)
    return Words([text[a:b] for a, b in spans], [(bisect_right(ends, a), bisect_left(ends, b) + 1) for a, b in spans])


def aligned(reading: Reading, aligner: Aligner, vocabulary: Vocabulary) -> Aligned:
    source, target = read_words(reading, vocabulary)
    if not (source.texts and target.texts):
        return Aligned(source.texts, target.texts, [])
    weights = aligner.weigh(*word_states(reading.states, source.pieces, target.pieces))
    for i, word in enumerate(source.texts):
        if MARKER.fullmatch(word) and word in target.texts:
            weights[:, i] = weights[(j := target.texts.index(word))] = 0
            weights[j, i] = 1
    links = [(int(i), int(j), round(float(weights[j, i]), 3)) for i, j in np.argwhere(weights.T > FAINT)]
    return Aligned(source.texts, target.texts, links)


def links_of(source: str, target: str, found: Sequence[tuple[Aligned, list[Protected]]]) -> list[Link]:
    """`found` has each reading of the sentence in turn, with what its markers stand for."""
    sources = iter(_places([_unmasked(word, kept) for own, kept in found for word in own.source], source))
    targets = iter(_places([_unmasked(word, kept) for own, kept in found for word in own.target], target))
    links = []
    for own, _ in found:
        left, right = [next(sources) for _ in own.source], [next(targets) for _ in own.target]
        links += [Link(a, b, weight) for i, j, weight in own.links if (a := left[i]) and (b := right[j])]
    return links


def pinned(links: list[Link], source: str, target: str, pairs: list[tuple[Span, Span]]) -> list[Link]:
    """With the links of stretches that are known to translate each other. A compound keeps its other links."""
    sources, targets, own = word_spans(source), word_spans(target), []
    for one, other in pairs:
        left, right = (
            [w for w in words if w[0] < b and a < w[1]] for words, (a, b) in ((sources, one), (targets, other))
        )
        whole = [word for word in right if other[0] <= word[0] and word[1] <= other[1]]
        links = [link for link in links if link.source not in left and link.target not in whole]
        own += [
            Link(a, b, 1.0)
            for a, b in (zip(left, right, strict=True) if len(left) == len(right) else product(left, right))
        ]
    return sorted({*links, *own}, key=lambda link: (link.source, link.target))


def _unmasked(word: str, kept: list[Protected]) -> list[str]:
    if "X" not in word:
        return [word]
    return words_of(MARKER.sub(lambda m: kept[int(m[1]) - 1].text if 0 < int(m[1]) <= len(kept) else m[0], word))


def _places(groups: list[list[str]], text: str) -> list[Span | None]:
    """Where each group of words stands in a text that may differ in case, signs and the odd word."""
    spans, owners = word_spans(text), [index for index, group in enumerate(groups) for _ in group]
    ours, theirs = [word.lower() for group in groups for word in group], [text[a:b].lower() for a, b in spans]
    places: list[Span | None] = [None] * len(groups)
    for _, a, b, c, d in Levenshtein.opcodes(ours, theirs).as_list():
        for owner, span in zip(owners[a:b], spans[c:d], strict=False):
            places[owner] = (places[owner] or span)[0], span[1]
    return places
