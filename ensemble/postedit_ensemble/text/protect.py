"""Protected spans: what must reach the target unchanged travels through the model as a marker, X1, X2, ...

A marker is ordinary text that any model can copy, so the mechanism needs no training, though it gains from it.
"""

from collections.abc import Container, Sequence
from dataclasses import dataclass

import regex

from postedit_ensemble.text.typography import plain_characters
from postedit_ensemble.text.words import Span

MARKER = regex.compile(r"X(\d+)")
EMOJI = r"(?:(?=[\p{Extended_Pictographic}\p{Regional_Indicator}]|[#*\d]\uFE0F?\u20E3)(?![©®™])\X)"
TAG = r"""</?(?:\d++|[A-Za-z][\w:.-]*+(?:\s++[\w:@.-]++(?:=(?:"[^"<]*+"|'[^'<]*+'|[^\s<>"']++))?+){0,20}+)\s?/?>"""
COLOUR = r"\x1b\[[\d;]{0,30}m"  # of a terminal
_NESTED = r"\{(?:[^{}]{1,200}+|%s){0,20}+\}"
_BRACES = _NESTED % (_NESTED % (_NESTED % (_NESTED % "(?!)")))
_REST = r"""(?:[^\s<>"“”()]|\([^\s<>"()]{0,200}\))*(?<![.,;:!?'’\]])"""  # of an address or a path
WEBLATE = r"\[X\d+X\]"  # stands for any tag or placeholder
_KINDS = {
    "code": r"""
        (?<!\pL)(?P<ticks>`{1,3})[^`]{1,500}(?P=ticks)
        | (?<![\w.])[A-Za-z_][\w.]*+\((?!e?s\))[^()\s]{0,80}\)  # a call, but not "file(s)"
        | (?<![\w.-])(?=[\w.-]{0,80}[^\W_]_++[^\W_])\w++(?:[.-]\w++)*+  # snake_case
        | (?<!\w)_(?![^\W_][^_]{0,200}+(?<=\S)_(?!\w))\w++  # but not _emphasis_
        | (?<!\S)--?[a-z][\w-]*+(?:=\S*\w)?(?<![\w-]{40})
        | (?<![\w&])[@\#]\pL\w*+
        | (?<!\w)(?:Ctrl|Alt|Shift|Cmd)(?:\+\w+)+""",
    "address": rf"""
        (?<![\w.+-])(?:(?:[a-zA-Z][a-zA-Z\d+.-]{{1,20}}://|mailto:|www\.){_REST}
        | [\w.+-]++@[\w-]++(?:\.[\w-]++)+
        | (?:[\w-]++\.)+(?<=[\w-]{{2}}\.)[a-z][a-z\d]{{1,4}}\b(?:[/:?]\w{_REST})?)  # a host or a file name""",
    "path": rf"""
        (?<![\w/<-])(?:(?:~|\.\.?)?/[\w.]|[A-Za-z]:\\|\\\\\w){_REST}
        | (?<![\w./\\-])(?:[\w.-]++[/\\])+[\w-]*+(?:\.[a-z][a-z\d]{{0,4}})+\b""",
    "Weblate's": rf"{WEBLATE}(?:s\b)?",
    "placeholder": rf"(?:[$%\#]?{_BRACES}"
    + r"""
        | (?<!\d)%[A-Z_]{2,40}%
        | (?<!\d)%(?:\d+\$|\(\w+\))?[-+0\#]?\d*(?:\.\d+)?(?:l{0,2}[diu]|[sfgexXcr@])
        | (?<!\d)%\d\b | \$[A-Za-z_]\w*+ | (?<!\S):[a-z_]{2,}+:?
        | \[\[[^\[\]]{1,80}\]\] | \[[A-Z\d_]{1,40}\]
        )(?:[a-z]{1,2}\b)?  # with its unit or ending""",
    "markup": r"""
        &(?:[a-z]{2,8}|\#\d+|\#x[\da-fA-F]+); | \\[nrt]
        | \*{2,}+ | (?<!\S)\*(?=\w) | (?<=\S)\* | (?<!\w)_(?=[^\W_]) | (?<=[^\s_])_(?!\w)""",
    "tag": TAG,
    "colour": COLOUR,
    "reference": r"[§©¶]+\ ?\d++(?![.,]\d|\w)",
    "emoji": EMOJI,
    "no word": r"(?<!\w)[\p{Latin}\d]{41,}+ | (?P<sign>[-=_~\#+])(?P=sign){2,}+",
    "marker": r"(?<!\w)\w*X\d\w*+",
}
_PROTECTED = regex.compile("|".join(f"(?:{kind}\n)" for kind in _KINDS.values()), regex.VERBOSE)
_ORDERED = regex.compile(r"</?\w[^<>]*>|\*|^_|_$|\{(?::[^{}]*)?\}|(?<![\w%])%[-+#\d.]*[a-z@]|" + WEBLATE)
# Words in Latin letters are names to keep whole; a run in another script stands alone, even with no space.
_UNIT = regex.compile(r"[\p{Latin}\d][\p{Latin}\d\pM\p{No}]*+|(?:[^\P{L}\p{Latin}]|\pM)++|\S")


@dataclass(frozen=True)
class Protected:
    text: str
    glued_left: bool  # to a word, or an end tag to anything: the marker had to be set apart from that
    glued_right: bool

    @property
    def is_ordered(self) -> bool:
        """Tags, and placeholders that are filled by position, break if they change places."""
        return bool(_ORDERED.search(self.text))


def marker(index: int) -> str:
    return f"X{index + 1}"


def protected_spans(text: str) -> list[Span]:
    """The spans that no model may change, whatever its vocabulary."""
    return [match.span() for match in _PROTECTED.finditer(text)]


def without_tags(text: str) -> str:
    """The same length. A model that has never seen a tag would take it for a word."""
    return regex.sub(TAG, lambda tag: " " * len(tag[0]), text)


def mask(text: str, alphabet: Container[str], fixed: Sequence[Span] = ()) -> tuple[str, list[Protected]]:
    """Replaces protected spans, the `fixed` ones, and whatever the alphabet cannot spell, with markers."""
    given, text, spans, done = text, "", [], 0
    whole = _merged(given, [*protected_spans(given), *fixed]) if fixed else protected_spans(given)
    for start, end in [*whole, (len(given), len(given))]:
        prose = plain_characters(given[done:start])
        own = [*_foreign_spans(prose, alphabet), *(match.span() for match in MARKER.finditer(prose))]
        spans += [(len(text) + a, len(text) + b) for a, b in own]
        text += prose + given[start:end]
        spans += [(len(text) - (end - start), len(text))] * (start < end)
        done = end
    masked, kept, done = [], [], 0
    for index, (start, end) in enumerate(_merged(text, spans)):
        before, right = text[start - 1 : start], text[end : end + 1].isalnum()
        left = bool(before.strip()) if text.startswith("</", start) else before.isalnum()
        kept.append(Protected(text[start:end], left, right))
        masked.append(text[done:start] + " " * left + marker(index) + " " * right)
        done = end
    return "".join(masked) + text[done:], kept


def renumbered(masked: str, kept: list[Protected]) -> tuple[str, list[Protected]]:
    """A stretch of masked text with its markers counted from X1 again, and their spans."""
    own: list[Protected] = []

    def renumber(match: regex.Match[str]) -> str:
        own.append(kept[int(match[1]) - 1])
        return marker(len(own) - 1)

    return MARKER.sub(renumber, masked), own


def unmask(text: str, kept: list[Protected]) -> str:
    """Puts each span back exactly once, whatever the model did: a repeated marker is dropped, a lost one
    goes to the end, and those that must keep their order get it back."""
    written = {match[0] for match in MARKER.finditer(text)}
    if lost := [marker(index) for index in range(len(kept)) if marker(index) not in written]:
        body = text.rstrip(".!?")
        text = " ".join([body, *lost]).lstrip() + text[len(body) :]
    waiting = {marker(index): span for index, span in enumerate(kept)}
    in_order = (span for span in kept if span.is_ordered)

    def restore(match: regex.Match[str]) -> str:
        span = waiting.pop(f"X{match[2]}", None)
        if span is None:
            return match[3] if match[1] else ""
        span = next(in_order) if span.is_ordered else span
        return match[1] * (not span.glued_left) + span.text + match[3] * (not span.glued_right)

    return regex.sub(rf"( ?){MARKER.pattern}( ?)", restore, text)


def _foreign_spans(text: str, alphabet: Container[str]) -> list[Span]:
    foreign = {character for character in set(text) if character not in alphabet and not character.isspace()}
    return [unit.span() for unit in _UNIT.finditer(text) if not foreign.isdisjoint(unit[0])] if foreign else []


def _merged(text: str, spans: list[Span]) -> list[Span]:
    """Spans with at most a space between them travel as one."""
    merged: list[Span] = []
    for start, end in sorted(spans):
        if merged and text[merged[-1][1] : start] in ("", " "):
            merged[-1] = (merged[-1][0], max(end, merged[-1][1]))
        else:
            merged.append((start, end))
    return merged
