"""A source and anyone's translation of it, as the parts that a translation model reads."""

from collections.abc import Container
from itertools import pairwise

import regex

from postedit_ensemble.text import protect, typography
from postedit_ensemble.text.parts import Part
from postedit_ensemble.text.sentences import sentence_spans

_LONGEST = 450  # characters a side; a piece has at least one, so this is within every model's window


def paired_parts(
    source: str, target: str, languages: tuple[str, str], alphabet: Container[str]
) -> list[tuple[Part, str]]:
    """Sentence by sentence where both have as many, and else in windows that lie equally far through."""
    sides = [
        [text[a:b] for a, b in sentence_spans(text, own)] for text, own in zip((source, target), languages, strict=True)
    ]
    pairs = zip(*sides, strict=True) if len(sides[0]) == len(sides[1]) > 1 else [(source, target)]
    return [part for own, other in pairs for part in _windows(*_masked(own, other, alphabet))]


def _masked(source: str, target: str, alphabet: Container[str]) -> tuple[str, str, list[protect.Protected]]:
    """What both sides protect has the same marker on both."""
    (source, kept), (target, others) = protect.mask(source, alphabet), protect.mask(target, alphabet)
    free: dict[str, list[int]] = {}
    for index, span in reversed(list(enumerate(kept))):
        free.setdefault(span.text, []).append(index)

    def shared(match: regex.Match[str]) -> str:
        span = others[int(match[1]) - 1]
        if free.get(span.text):
            return protect.marker(free[span.text].pop())
        kept.append(span)
        return protect.marker(len(kept) - 1)

    target = protect.MARKER.sub(shared, target)
    if typography.is_shouted(protect.MARKER.sub("", source)):
        source, target = typography.unshouted(source), typography.unshouted(target) if target.isupper() else target
    return typography.plain(source), typography.plain(target), kept


def _windows(source: str, target: str, kept: list[protect.Protected]) -> list[tuple[Part, str]]:
    longest = max(len(source), len(target))
    count = 1 if longest <= _LONGEST else longest // (_LONGEST * 3 // 4) + 1
    cut = zip(_cut(source, count), _cut(target, count), strict=True)
    return [_own_markers(*window, kept) for window in cut]


def _own_markers(source: str, target: str, kept: list[protect.Protected]) -> tuple[Part, str]:
    """Counted from X1 again. Half of one that was cut stands for nothing."""
    used = [n for n in dict.fromkeys(map(int, protect.MARKER.findall(f"{source} {target}"))) if 0 < n <= len(kept)]
    names = {str(number): protect.marker(index) for index, number in enumerate(used)}
    source, target = (protect.MARKER.sub(lambda match: names.get(match[1], ""), text) for text in (source, target))
    return Part(source, [kept[number - 1] for number in used], [], False, "", ""), target


def _cut(text: str, count: int) -> list[str]:
    """At a space, where one is near."""
    places = [len(text) * index // count for index in range(1, count)]
    cuts = [at if (space := text.rfind(" ", max(0, at - _LONGEST // 5), at)) < 0 else space for at in places]
    return [text[start:end].strip() for start, end in pairwise([0, *cuts, len(text)])]
