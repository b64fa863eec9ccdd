"""From units back to text: spaced, cased, and with what changed."""

from collections.abc import Callable
from dataclasses import replace
from itertools import pairwise

import regex

from postedit.results import Change
from postedit_ensemble.refine.template import Mark
from postedit_ensemble.refine.units import Unit
from postedit_ensemble.text.changes import changes_between
from postedit_ensemble.text.sentences import sentence_spans
from postedit_ensemble.text.typography import capitalized, like_source
from postedit_ensemble.text.words import Span

_OPENS = regex.compile(r"(?r)(?:[(\[„‚]|\S/|\s[\"'])\Z")
_CLOSES = regex.compile(r"[.,;:!?)\]…](?!\w)")
_FULL_STOP = regex.compile(r"""(?r)(?:[!?]|(?<!\.|\b\d\d?)\.)["“”«']*\Z""")  # but no ellipsis or ordinal
_ALWAYS_OPENS = regex.compile(r"\s|<\w")
_JOINS = ("-", "'", "’")  # two words into one
_UNITS = ("%", "°", "€", "$", "£")


def written_unit(filling: str, old: list[Unit], target: str) -> Unit:
    """What the model wrote, in the target's typography. It puts a space before every word, even after a bracket."""
    text = regex.sub(r"(?<=[(\[„]|\S/| [\"']) ", "", filling)
    opens, closes = bool(_OPENS.search(text)), not text.startswith(" ")
    text = like_source(f"a{text}a", target, "de")[1:-1]  # between words, where a quotation mark shows its side
    unit = Unit(text.strip(), opens=opens, closes=closes, new=True)
    return _in_place(unit, old, lambda own, other: own.isalnum() and other.isalnum())


def typed_unit(text: str, old: list[Unit], touching: tuple[bool, bool] = (False, False)) -> Unit:
    """A sign that may stand on either side of a word clings to the neighbours that it was typed `touching`."""
    first, last = text[0], text[-1]
    closes = first.isspace() or bool(_CLOSES.match(text)) or (touching[0] and not (first.isalnum() or first in "([„"))
    opens = last.isspace() or bool(_OPENS.search(text)) or (touching[1] and not (last.isalnum() or _CLOSES.match(last)))
    unit = Unit(text, silent=text.isspace(), opens=opens, closes=closes, new=True, typed=True)
    return _in_place(unit, old, lambda own, other: own.isalnum() == other.isalnum() or own in _UNITS)


def _in_place(unit: Unit, old: list[Unit], alike: Callable[[str, str], bool]) -> Unit:
    """Where new text takes the place of its like, the spacing stays as it was."""
    if old and old[0].text and not unit.text[0].isspace() and alike(unit.text[0], old[0].text[0]):
        unit.follows, unit.space = old[0].follows, old[0].space
    if old and old[-1].text and not unit.text[-1].isspace() and alike(unit.text[-1], old[-1].text[-1]):
        unit.end = old[-1].end
    unit.stops = any(word.stops and word.is_word for word in old)
    return unit


def recased(units: list[Unit], begins: bool, is_capital_by_place: Callable[[str], bool]) -> list[Unit]:
    """A word that becomes the first of its sentence gets a capital, and one that stops being so may lose it."""
    result, before = [], ""
    first: bool | None = begins  # None where it may be either, as after a colon
    for unit in units:
        if unit.mark is Mark.DELETE:
            first = True if unit.stops and unit.is_word else first
        elif unit.is_word or unit.mark is Mark.INSERT:
            text, is_first = unit.text, unit.first if first is None else first
            if unit.mark in (Mark.KEEP, Mark.ADJUST) and not (unit.typed or unit.protected) and is_first != unit.first:
                text = capitalized(text) if is_first else text.lower() if is_capital_by_place(text) else text
            unit, first = replace(unit, text=text, first=is_first), False
        elif unit.text in ((",", ";", ")") if first else (":", '"', "„", "»")):
            first = None
        if unit.mark is not Mark.DELETE:
            if unit.stops or (unit.new and _ends_sentence(before, unit.text)):
                first = True
            before = unit.text
        result.append(unit)
    return result


def _ends_sentence(before: str, text: str) -> bool:
    """Whether new text ends with a full stop, and no abbreviation's."""
    probe = f"Es ist {before}{' ' * text[0].isalnum()}{text.rstrip()}"
    starts = (start for start, _ in sentence_spans(f"{probe} Das ist alles.", "de")) if _FULL_STOP.search(probe) else ()
    return len(probe) + 1 in starts


def written(units: list[Unit], old: str, body: Span) -> tuple[str, list[Change]]:
    """`body` is the old target without the white space around it, which stays."""
    pieces, length, last = [old[: body[0]]], body[0], None
    anchors = [((0, body[0]), (0, body[0]))]  # what is the same in the old target and in the new
    for unit in units:
        if unit.mark is Mark.DELETE:
            continue
        pieces += [_space(last, unit) if last else "", unit.text]
        length, last = length + len(pieces[-2]) + len(unit.text), unit
        if unit.span and old[slice(*unit.span)] == unit.text:
            anchors.append((unit.span, (length - len(unit.text), length)))
    new = "".join(pieces) + old[body[1] :]
    anchors.append(((body[1], len(old)), (length, len(new))))
    between = [((a[1], c[0]), (b[1], d[0])) for (a, b), (c, d) in pairwise(anchors)]
    return new, [change for was, now in between for change in changes_between(old, was, new, now)]


def _space(left: Unit, right: Unit) -> str:
    if left.end is not None and left.end == right.follows:
        return right.space
    opens, closes = left.opens, right.closes
    # What stood between two words, or after a number, must not join others.
    if not left.new and (not right.new or (left.text in _JOINS and not right.typed)):
        opens &= not left.closes or bool(_ALWAYS_OPENS.match(left.text))
    if not right.new and (not left.new or (right.text in _JOINS and not left.typed)):
        closes &= not (right.opens or right.text in _UNITS) or right.text.isspace() or right.text.startswith("</")
    return "" if opens or closes else right.space if right.follows and right.space.isspace() else " "
