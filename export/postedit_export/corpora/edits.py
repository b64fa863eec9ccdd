"""The edits that turn a draft into its reference: Algorithm 1 of Touch Editing (Wang et al. 2020), which is TER's."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

_LONGEST_SHIFT, _FARTHEST_SHIFT = 10, 50  # words, as in TER


class Step(NamedTuple):
    """A word of the draft and the word of the reference that it becomes, by index. Either may be missing."""

    old: int | None
    new: int | None


def reordered(draft: Sequence[str], reference: Sequence[str]) -> tuple[list[int], int]:
    """The order of the draft's words after every shift that lowers the edit distance, and how many that took."""
    letters = {word: chr(0x10000 + index) for index, word in enumerate(dict.fromkeys([*draft, *reference]))}
    ours, theirs = ("".join(letters[word] for word in words) for words in (draft, reference))
    order, count = list(range(len(draft))), 0
    while True:
        best, distance = None, Levenshtein.distance(ours, theirs)
        for start, middle, end, size in _shifts(ours, theirs):
            swapped = ours[:start] + ours[middle:end] + ours[start:middle] + ours[end:]
            candidate = (Levenshtein.distance(swapped, theirs), -size, start, middle, end, swapped)
            if candidate[0] < distance and (best is None or candidate < best):
                best = candidate
        if best is None:
            return order, count
        _, _, start, middle, end, ours = best
        order[start:end] = order[middle:end] + order[start:middle]
        count += 1


def steps(draft: Sequence[str], reference: Sequence[str]) -> list[Step]:
    """In the reference's order."""
    order, _ = reordered(draft, reference)
    aligned = _aligned([draft[index] for index in order], reference)
    return [Step(None if old is None else order[old], new) for old, new in aligned]


def _aligned(ours: Sequence[str], theirs: Sequence[str]) -> Iterator[Step]:
    for tag, start, end, their_start, their_end in Levenshtein.opcodes(ours, theirs).as_list():
        for at in range(max(end - start, their_end - their_start)):
            yield Step(None if tag == "insert" else start + at, None if tag == "delete" else their_start + at)


def _shifts(ours: str, theirs: str) -> set[tuple[int, int, int, int]]:
    """A shift swaps two neighbouring stretches. One is a phrase of the reference that is out of place on both sides."""
    after, right, matched = [0], set(), set()  # after[n + 1]: where the draft goes on after the reference's word n
    read = 0
    for old, new in _aligned(ours, theirs):
        read += old is not None
        after += [read] * (new is not None)
        if old is not None and new is not None and ours[old] == theirs[new]:
            right.add(old)
            matched.add(new)
    places = defaultdict(list)
    for at, word in enumerate(theirs):
        places[word].append(at)
    found = set()
    for start, word in enumerate(ours):
        for at in places[word]:
            for size in range(1, _LONGEST_SHIFT + 1 if abs(at - start) <= _FARTHEST_SHIFT else 0):
                end = start + size
                if end > len(ours) or ours[start:end] != theirs[at : at + size]:
                    break
                if not (right.issuperset(range(start, end)) or matched.issuperset(range(at, at + size))):
                    found |= {(to, start, end, size) for to in after[at : at + size + 1] if to < start}
                    found |= {(start, end, to, size) for to in after[at : at + size + 1] if to > end}
    return found
