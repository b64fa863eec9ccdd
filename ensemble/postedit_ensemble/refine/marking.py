"""Applies a person's actions to the units: marks set, insertions added, moves made."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from itertools import groupby

from postedit.actions import Action, Insert, Move, Substitute, named
from postedit.errors import InvalidInput
from postedit_ensemble.refine import agreement
from postedit_ensemble.refine.template import Mark
from postedit_ensemble.refine.units import Unit, cut
from postedit_ensemble.refine.writing import typed_unit
from postedit_ensemble.text.protect import protected_spans, without_tags
from postedit_ensemble.text.words import words_of

Arrival = Unit | int  # at a gap: a new unit, or the index of a move


def marked(units: list[Unit], actions: list[Action], source: str, target: str) -> list[Unit]:
    """A span widens to whole units, unless text was typed over it. An offset goes to the nearest gap between two."""
    units = cut(units, sorted({at for a in actions if isinstance(a, Substitute) and a.text for at in (a.start, a.end)}))
    starts, ends = ([unit.span[side] for unit in units if unit.span] for side in (0, 1))
    middles = [start + _middle(unit) for start, unit in zip(starts, units, strict=True)]
    arrivals: dict[int, list[Arrival]] = defaultdict(list)
    replacements: dict[int, list[Unit]] = defaultdict(list)
    moves: dict[int, range] = {}
    for index, action in enumerate(actions):
        if isinstance(action, Insert):
            arrivals[bisect_right(middles, action.at)] += _inserted(action, target)
            continue
        covered = _without_outer_breaks(units, bisect_right(ends, action.start), bisect_left(starts, action.end))
        if not covered:
            raise InvalidInput(f"{named(actions, index)} covers no word")
        if isinstance(action, Move):
            # Two moves may meet inside a unit, so each takes those of which it has the larger part.
            larger = _without_outer_breaks(units, *(bisect_left(middles, at) for at in (action.start, action.end)))
            covered, to = larger or covered, bisect_right(middles, action.to)
            if not covered.start <= to <= covered.stop:
                moves[index] = covered
                arrivals[to].append(index)
            continue
        typed = action.text if isinstance(action, Substitute) else ""
        free = _free(units, covered, typed, source)
        if typed is None and len(free) < len(covered):  # a sign that a tag parts from the phrase was not meant
            runs = ([at for _, at in run] for _, run in groupby(enumerate(free), lambda pair: pair[1] - pair[0]))
            free = [at for run in runs if any(units[at].is_word for at in run) for at in run]
        for at in free:
            units[at].mark = Mark.DELETE if typed is not None else Mark.SUBSTITUTE if at == free[0] else Mark.PHRASE
        if typed:
            old = [units[at] for at in (free if len(free) == len(covered) else free[:1])]
            replacements[(free or covered)[0]].append(typed_unit(typed, old))
    return _ordered(units, actions, moves, arrivals, replacements)


def loosen(units: list[Unit], source: str, rejected: list[str]) -> None:
    """Lets the words around each change take another form, but for names and for words that may not be written."""
    fixed = {unit.text for unit in units if unit.mark is not Mark.KEEP}.union(*map(words_of, rejected))
    fixed.update(word for word in words_of(source) if word.istitle())
    sentences: list[list[Unit]] = [[]]
    for unit in units:
        sentences[-1] += [unit] * (not unit.silent)
        sentences += [[]] * unit.stops
    for sentence in sentences:
        for at in agreement.within_reach([unit.typed or unit.mark is not Mark.KEEP for unit in sentence]):
            if not (sentence[at].protected or sentence[at].text in fixed) and agreement.forms(sentence[at].text)[1:]:
                sentence[at].mark = Mark.ADJUST


def _middle(unit: Unit) -> float:
    """Spaces at the end of a line belong to that line."""
    return len(unit.text) - len(unit.text.lstrip(" ")) + 0.5 if unit.text.isspace() else len(unit.text) / 2


def _inserted(action: Insert, target: str) -> list[Unit]:
    if action.text is None:
        return [Unit("", mark=Mark.INSERT)]
    touching = bool(target[: action.at][-1:].strip()), bool(target[action.at :][:1].strip())
    return [typed_unit(action.text, [], touching)] if action.text else []


def _without_outer_breaks(units: list[Unit], start: int, end: int) -> range:
    return range(start + units[start].text.isspace(), end - units[end - 1].text.isspace()) if start < end else range(0)


def _free(units: list[Unit], covered: range, typed: str | None, source: str) -> list[int]:
    """A protected span goes only if it is typed again, or if it is marked by itself, is no tag, and is either typed
    over with another or not in the source."""
    free, spare = [], typed or ""
    for at in covered:
        text = units[at].text
        meant = (
            len(covered) == 1 and without_tags(text) == text and (protected_spans(typed or "") or text not in source)
        )
        if units[at].mark is Mark.KEEP and (not units[at].protected or meant or text in spare):
            free.append(at)
            spare = spare.replace(text, "", 1) if units[at].protected else spare
    return free


def _ordered(
    units: list[Unit],
    actions: list[Action],
    moves: dict[int, range],
    arrivals: dict[int, list[Arrival]],
    replacements: dict[int, list[Unit]],
) -> list[Unit]:
    """Each unit and gap belongs to the innermost move around it, which is laid out where it arrives."""
    waiting = sorted(moves, key=lambda index: (moves[index].start, -moves[index].stop), reverse=True)
    around: list[int] = []
    contents: dict[int | None, list[Arrival]] = defaultdict(list)
    for at in range(len(units) + 1):
        while around and moves[around[-1]].stop == at:
            around.pop()
        contents[around[-1] if around else None] += arrivals[at]
        while waiting and moves[waiting[-1]].start == at:
            index = waiting.pop()
            if around and (moves[index].stop > moves[around[-1]].stop or moves[index] == moves[around[-1]]):
                raise InvalidInput(f"{named(actions, index)} crosses {named(actions, around[-1])}")
            around.append(index)
        for unit in units[at : at + 1]:
            unit.span = None if around else unit.span
            contents[around[-1] if around else None] += [*replacements[at], unit]
    order, pending, lost = [], contents[None][::-1], set(moves)
    while pending:
        if isinstance(item := pending.pop(), Unit):
            order.append(item)
        else:
            lost.remove(item)
            pending += reversed(contents[item])
    if lost:
        raise InvalidInput(f"{named(actions, min(lost))} crosses another move: each goes into the other")
    return order
