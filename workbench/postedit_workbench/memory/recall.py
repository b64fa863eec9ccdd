"""Exact matches in the place of a translation's sentences."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from postedit import Segment, Translation
from postedit_workbench.documents import tagged

MEMORY = {"memory": "exact match"}  # stands in a segment's `models`
_LONGEST = 8  # sentences that one entry may cover

type Lookup = Callable[[str], str | None]  # a tagged source's target


def whole(source: str, lookup: Lookup) -> Translation | None:
    target = lookup(source)
    return Translation(target, [Segment(source, target, models=MEMORY)], MEMORY) if target else None


def regrouped(source: str, translation: Translation, lookup: Lookup) -> Translation:
    """Sentences that the memory has as one entry, such as two that a person joined, become one segment."""
    segments, start = [], 0
    while ahead := translation.segments[start : start + _LONGEST]:
        for size in range(len(ahead), 0, -1):
            segment = _joined(ahead[:size], source, translation.text)
            if size == 1 or (can_replace(segment.source, segment.target) and lookup(segment.source)):
                break
        segments.append(segment)
        start += size
    return replace(translation, segments=segments)


def applied(source: str, translation: Translation, lookup: Lookup, is_tagged: bool = True) -> Translation:
    def plainly(text: str) -> str | None:
        return (found := lookup(tagged.escape(text))) and tagged.plain(found)

    find, parts, segments, done, shift = lookup if is_tagged else plainly, [], [], 0, 0
    for old in regrouped(source, translation, find).segments:
        new = replace(old, target_start=old.target_start + shift)
        if can_replace(old.source, old.target) and (target := find(old.source)):
            new = Segment(
                old.source, target, source_start=old.source_start, target_start=new.target_start, models=MEMORY
            )
            parts += [translation.text[done : old.target_start], target]
            done, shift = old.target_start + len(old.target), shift + len(target) - len(old.target)
        segments.append(new)
    return replace(translation, text="".join(parts) + translation.text[done:], segments=segments)


def is_recalled(translation: Translation) -> bool:
    return {segment.models == MEMORY for segment in translation.segments} == {True}


def can_replace(source: str, draft: str) -> bool:
    """A match has the source's tags, so the draft must have no other: the unit would lose one, or have it twice."""
    return sorted(tagged.written_tags(source)) == sorted(tagged.written_tags(draft))


def _joined(run: Sequence[Segment], source: str, text: str) -> Segment:
    first, last = run[0], run[-1]
    if first is last:
        return first
    return Segment(
        source[first.source_start : last.source_start + len(last.source)],
        text[first.target_start : last.target_start + len(last.target)],
        source_start=first.source_start,
        target_start=first.target_start,
        models=first.models,
    )
