"""From a person's selection to the blanks that the model fills."""

from bisect import bisect_left
from dataclasses import dataclass

import regex

from postedit_ensemble.suggest.pieces import END, START, Pieces
from postedit_ensemble.text.protect import TAG, protected_spans, without_tags
from postedit_ensemble.text.sentences import sentence_spans
from postedit_ensemble.text.words import Span, word_spans

MAX_MASKS = 24
LONGEST_BLANK = 20  # pieces, which leaves a replacement room to be longer
MOST_BLANKS = 3
_CONTEXT, _SOURCE = 64, 200  # pieces on each side of a blank, and of the source
_TAG = regex.compile(TAG)
_QUOTED = regex.compile(r"""(?r): ["„»«“]\Z""")
_FINISHED = regex.compile(r"(?r)(?:(?<!\b\d\d?)\.|[!?…])\W*\Z")  # but for an ordinal's point


@dataclass(frozen=True)
class Blank:
    span: Span  # in the target's characters
    source: list[int]
    left: list[int]
    old: list[int]  # what stands there now
    right: list[int]

    @property
    def opening(self) -> list[int]:
        return [START, *self.source, END]

    def target(self, filling: list[int]) -> list[int]:
        """What follows `opening`."""
        return [END, *self.left, *filling, *self.right, END]


def blanks(pieces: Pieces, source: str, target: str, start: int, end: int) -> list[Blank]:
    """The selection, widened to whole words. Protected spans and line breaks stay, so they cut it into
    stretches, as its length may; each of the longest is a blank."""
    protected = protected_spans(target)
    locked = {at for span in protected for at in range(*span)}
    source_ids = [piece for ids in _read(pieces, source)[1] for piece in ids]
    words, ids = _read(pieces, target)
    touched = [index for index, (a, b) in enumerate(words) if a < end and start < b]
    if not touched and not any(a < end and start < b for a, b in protected):
        at = bisect_left(words, (start, start))
        word = target[slice(*words[at])] if at < len(words) else ""
        if pieces.is_capital_by_place(word) and opens_sentence(target, start):
            ids[at] = pieces.encode(word.lower(), [(0, len(word))])[0]
        return [_blank((start, start), source_ids, ids, at, at)]
    stretches: list[list[int]] = []
    for index in touched:
        if locked.isdisjoint(range(*words[index])):
            last = stretches[-1] if stretches else []
            if last and target[words[last[-1]][1] : words[index][0]].strip(" \u00a0") == "" and _fit(ids, last, index):
                last.append(index)
            else:
                stretches.append([index])
    return [
        _blank((words[first][0], words[last][1]), source_ids, ids, first, last + 1)
        for first, last in [(run[0], run[-1]) for run in sorted(stretches, key=len, reverse=True)[:MOST_BLANKS]]
    ]


def opens_sentence(text: str, at: int) -> bool:
    """Whether no word of its sentence comes before that place."""
    before = _TAG.sub("", text[:at])
    if _QUOTED.search(before) and text[at : at + 1].isupper():
        return True
    spans, at = sentence_spans(before + _TAG.sub("", text[at:]), "de"), len(before.rstrip(" "))
    start, end = next(((start, end) for start, end in spans if start < at <= end), (at, at))
    if at == end > start:
        return bool(_FINISHED.search(before))
    return not any(map(str.isalnum, before[start:]))


def _read(pieces: Pieces, text: str) -> tuple[list[Span], list[list[int]]]:
    shadow = without_tags(text)
    words = word_spans(shadow)
    return words, pieces.encode(shadow, words)


def _fit(ids: list[list[int]], stretch: list[int], word: int) -> bool:
    return sum(len(ids[index]) for index in [*stretch, word]) <= LONGEST_BLANK


def _blank(span: Span, source: list[int], ids: list[list[int]], first: int, after: int) -> Blank:
    """Of a long pair, the model reads what is near the blank, and the source at the same share of its length."""
    left, old, right = ([p for word in part for p in word] for part in (ids[:first], ids[first:after], ids[after:]))
    middle = len(source) * len(left) // max(1, len(left) + len(right))
    start = max(0, min(middle - _SOURCE // 2, len(source) - _SOURCE))
    return Blank(span, source[start : start + _SOURCE], left[-_CONTEXT:], old[:MAX_MASKS], right[:_CONTEXT])
