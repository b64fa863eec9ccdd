"""How units become segments, how those are joined and split, and how they become the units' targets again."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from rapidfuzz.distance import Indel

import postedit
from postedit import InvalidInput, Translation
from postedit_workbench.documents import Target, Unit, tagged
from postedit_workbench.documents.translation import quality
from postedit_workbench.store import checks
from postedit_workbench.store.records import Analysis, Origin, Problem, Segment

_PART = 1500  # characters
_SENTENCE_END = re.compile(r"(?<=\w{4}[.!?])\s++(?=[A-Z][a-z]* [a-z])")  # beyond reasonable doubt


def imported(units: Sequence[Unit]) -> Iterator[Segment]:
    """A long unit comes in parts, so that its first sentences need not wait for its last."""
    for number, unit in enumerate(units):
        if unit.target:
            whole = Segment(unit=number, start=0, source=unit.source, origin=Origin.FILE, confirmed=unit.confirmed)
            yield replace(whole, target=unit.target, draft=unit.target)
            continue
        start = 0
        for cut in [] if tagged.written_tags(unit.source) else _SENTENCE_END.finditer(unit.source):
            if cut.start() - start >= _PART:
                yield Segment(unit=number, start=start, source=unit.source[start : cut.start()], tail=cut[0])
                start = cut.end()
        yield Segment(unit=number, start=start, source=unit.source[start:])


def sentences(pending: Segment, translation: Translation) -> list[Segment]:
    text, results = translation.text, translation.segments
    if not results:
        return [replace(pending, target=text, draft=text, origin=Origin.MACHINE, analysis=Analysis())]
    ends = [*(result.target_start for result in results[1:]), len(text)]
    segments = [
        Segment(
            unit=pending.unit,
            start=pending.start + result.source_start,
            source=result.source,
            target=result.target,
            draft=result.target,
            origin=Origin.MACHINE,
            problems=[Problem(problem.kind, problem.text) for problem in result.problems],
            models=result.models,
            tail=text[result.target_start + len(result.target) : end],
            analysis=Analysis.of(result),
        )
        for result, end in zip(results, ends, strict=True)
    ]
    segments[0] = replace(segments[0], head=pending.head + text[: results[0].target_start])
    segments[-1] = replace(segments[-1], tail=segments[-1].tail + pending.tail)
    return segments


def joined(first: Segment, second: Segment, unit_source: str) -> Segment:
    if first.unit != second.unit:
        raise InvalidInput("the next segment is in another paragraph or unit of the file, so they cannot be joined")
    if Origin.PENDING in (first.origin, second.origin):
        raise InvalidInput("segments can be joined once both are translated")
    between = first.tail + second.head
    return Segment(
        unit=first.unit,
        start=first.start,
        source=unit_source[first.start : second.start + len(second.source)],
        target=first.target + between + second.target,
        draft=first.draft + between + second.draft,
        origin=first.origin if first.origin == second.origin else Origin.PERSON,
        models=first.models if second.models else {},
        head=first.head,
        tail=second.tail,
    )


def split(segment: Segment, source_at: int, target_at: int) -> list[Segment]:
    """A half that gets no part of the target is translated afresh."""
    sources, targets = _halves("source", segment.source, source_at), _halves("target", segment.target, target_at)
    if not all(sources):
        raise InvalidInput("a split needs some of the source on each side")
    if strays := _strays(targets, sources):
        raise InvalidInput(f"the tag {min(strays)} would be on one side in the source, and on the other in the target")
    drafts = _halves("draft", segment.draft, _draft_offset(segment, target_at))
    if _strays(drafts, sources):
        drafts = checks.without_tags(drafts[0]), checks.without_tags(drafts[1])
    second_start = len(segment.source) - len(sources[1])
    between = segment.target[len(targets[0]) : len(segment.target) - len(targets[1])]
    common = Segment(unit=segment.unit, start=segment.start, source="", models=segment.models)
    halves = [
        replace(common, head=segment.head, tail=between or segment.source[len(sources[0]) : second_start]),
        replace(common, start=segment.start + second_start, tail=segment.tail),
    ]
    return [
        replace(half, source=source, target=target, draft=draft, origin=segment.origin)
        if target or not checks.whole(source)
        else replace(half, source=source)
        for half, source, target, draft in zip(halves, sources, targets, drafts, strict=True)
    ]


def targets(units: Sequence[Unit], segments: Sequence[Segment]) -> list[Target | None]:
    """None for a unit that is as the file has it. The source stands in for an empty target that is not confirmed."""
    found: list[Target | None] = [None] * len(units)
    for number, group in groupby(segments, lambda segment: segment.unit):
        parts, unit = list(group), units[number]
        text = "".join(s.head + (s.target if _is_written(s) else _stand_in(s)) + s.tail for s in parts)
        confirmed = all(s.confirmed for s in parts)
        untranslated = not unit.target and not any(map(_is_written, parts))
        if not untranslated and (text, confirmed) != (unit.target, unit.confirmed):
            scored = [postedit.Segment(s.source, s.target, s.quality if s.target else 0) for s in parts]
            recalled = all(s.origin is Origin.MEMORY for s in parts)
            found[number] = Target(text, quality(scored), confirmed, recalled)
    return found


def _strays(halves: tuple[str, str], sources: tuple[str, str]) -> set[str]:
    """The tags that are not on the side of the cut where the source has them."""
    crossed = zip(halves, sources[::-1], strict=True)
    return {tag for half, other in crossed for tag in tagged.written_tags(half) if tag in other}


def _is_written(segment: Segment) -> bool:
    return segment.confirmed or bool(tagged.plain(segment.target).strip())


def _stand_in(segment: Segment) -> str:
    return segment.source if checks.whole(segment.source) else checks.without_tags(segment.source)


def _halves(name: str, text: str, at: int) -> tuple[str, str]:
    if not 0 <= at <= len(text):
        raise InvalidInput(f"{at} is outside the {name}, which has {len(text):,} characters")
    if checks.boundary(text, at) != at:
        raise InvalidInput(f"{at} is inside a tag or an escape of the {name}")
    return text[:at].rstrip(), text[at:].lstrip()


def _draft_offset(segment: Segment, at: int) -> int:
    """Where that offset of the target was before any edit."""
    if at == len(segment.target):
        return len(segment.draft)
    step = next(step for step in Indel.opcodes(segment.target, segment.draft) if step.src_end > at)
    return checks.boundary(segment.draft, min(step.dest_start + at - step.src_start, step.dest_end))
