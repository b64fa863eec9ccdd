"""What differs between a draft and the text that was made of it."""

from dataclasses import replace
from itertools import pairwise

from rapidfuzz.distance import Indel

from postedit.results import Change
from postedit_ensemble.text.words import Span, word_spans


def changes_between(old: str, was: Span, new: str, now: Span) -> list[Change]:
    """Word by word, since a new phrase may keep some words of the old."""
    if old[slice(*was)] == new[slice(*now)]:
        return []
    (old_cuts, old_parts), (new_cuts, new_parts) = _parts(old, was), _parts(new, now)
    changes: list[Change] = []
    for tag, a, b, c, d in Indel.opcodes(old_parts, new_parts).as_list():
        if tag != "equal":
            change = Change(new_cuts[c], new_cuts[d], old_cuts[a], old_cuts[b], "")
            if changes and not new[changes[-1].end : change.start].strip():
                earlier = changes.pop()
                change = replace(change, start=earlier.start, old_start=earlier.old_start)
            changes.append(replace(change, old=old[change.old_start : change.old_end]))
    return changes


def _parts(text: str, span: Span) -> tuple[list[int], list[str]]:
    cuts = sorted({*span, *(span[0] + at for word in word_spans(text[slice(*span)]) for at in word)})
    return cuts, [text[start:end] for start, end in pairwise(cuts)]
