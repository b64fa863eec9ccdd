"""The span of the target that a pair of tags goes around."""

from collections.abc import Callable

import regex

from postedit_ensemble.markup.alignment import Alignment, Words
from postedit_ensemble.text.words import Span

Room = Callable[[int, int], Span | None]  # the free stretch of the target that a span touches

_RUNNER_UP = 0.3  # of the strongest claim; a pair whose free words have less would rather share a word
_ENCLOSING = regex.compile(r"""["“”„«»()\[\]]""")
_REACH = 20  # characters
# Where two pairs may part what they both claim: between words, where a compound is likely to join, or anywhere.
_JOINTS = [
    regex.compile(joint)
    for joint in (r"(?<=[\s/-])\w", r"(?<=\pL{3})(?<![aeiouyäöü])[^\Waeiouyäöü](?=\pL{2})", r"(?<=\w)[\pL\pN]")
]


def best_span(alignment: Alignment, source: Span, claims: dict[int, float], room: Room) -> Span | None:
    """None if the words that it claims are taken."""
    words = alignment.target
    free = {
        index: stretch
        for index in sorted(claims)
        if (stretch := room(words.starts[index], words.ends[index])) and not _is_stub(words, index, stretch)
    }
    strongest = max(free, key=claims.__getitem__, default=None)
    if strongest is None:
        return None
    span = _copied(alignment, source, strongest) or _part_of_word(alignment, source, strongest)
    low, high = free[strongest]
    if not (span and low <= span[0] and span[1] <= high):
        if claims[strongest] < _RUNNER_UP * max(claims.values()):
            return None
        run = _best_run(alignment, claims, free, strongest)
        low, high = free[run[0]]
        run = _with_like_edges(alignment, source, run)
        span = max(low, words.starts[run[0]]), min(high, words.ends[run[-1]])
    return span


def joint(words: Words, span: Span, share: float) -> int | None:
    """Where to part a span so that about this share of it lies before."""
    ideal = span[0] + round(share * (span[1] - span[0]))
    low, high = max(span[0] + 1, ideal - _REACH), min(span[1], ideal + _REACH)
    for pattern in _JOINTS:
        places = [at for at in range(low, high) if pattern.match(words.text, at) and not _is_protected(words, at)]
        if places:
            return min(places, key=lambda at: abs(at - ideal))
    return None


def _best_run(alignment: Alignment, claims: dict[int, float], free: dict[int, Span], strongest: int) -> range:
    """The paper gives each word the style of its best source word. This is the one run that agrees most with that."""
    best, best_gain = range(strongest, strongest + 1), 0.0
    first, claim = next(iter(free)), 0.0
    for index, stretch in free.items():
        if stretch != free[first] or alignment.gain(claim, first, index - 1) <= 0:
            first, claim = index, 0.0
        claim += claims[index]
        if (gain := alignment.gain(claim, first, index)) > best_gain:
            best, best_gain = range(first, index + 1), gain
    return best


def _with_like_edges(alignment: Alignment, source: Span, run: range) -> range:
    """Punctuation at either end is inside the pair if it is in the source."""
    words, own = alignment.target, alignment.source.within(*source)
    core, own_core = words.without_edge_signs(run), alignment.source.without_edge_signs(own)
    if not (core and own_core):
        return run
    encloses = _ENCLOSING.search(alignment.source.text, *source)

    def edge(last: int, step: int, wanted: int) -> int:
        while 0 <= last + step < len(words) and words.is_sign(last + step):
            if wanted <= 0 and not (encloses and last + step in run and _ENCLOSING.match(words[last + step])):
                break
            last, wanted = last + step, wanted - 1
        return last

    return range(edge(core[0], -1, own_core.start - own.start), edge(core[-1], 1, own.stop - own_core.stop) + 1)


def _copied(alignment: Alignment, source: Span, index: int) -> Span | None:
    """The pair's own text, where the target repeats it: the 2 of CO2, or the name in Salesforce-Konto."""
    words, whole = alignment.target, alignment.source.text[source[0] : source[1]]
    text = whole.strip()
    start = source[0] + whole.find(text)
    edges = [_is_inside(alignment.source, at) for at in (start, start + len(text))]
    end = words.ends[index] + len(text) - 1
    found = words.text.find(text, max(0, words.starts[index] - len(text) + 1), end)
    places: list[int] = []
    while found >= 0 and len(places) < _REACH:
        inside = [_is_inside(words, at) for at in (found, found + len(text))]
        if inside <= edges if text.isdigit() else inside == edges:
            places.append(found)
        found = words.text.find(text, found + 1, end)
    own = alignment.source.within(*source)
    ideal = words.starts[index] + (start - alignment.source.starts[own[0]] if own else 0)
    return min(((at, at + len(text)) for at in places), key=lambda span: abs(span[0] - ideal), default=None)


def _part_of_word(alignment: Alignment, source: Span, index: int) -> Span | None:
    """An initial stays an initial, and an English ending, as in 1st or file(s), has nothing to go around."""
    own, words = alignment.source.within(*source), alignment.target
    if len(own) != 1 or index in words.protected:
        return None
    before = alignment.source.text[alignment.source.starts[own[0]] : source[0]]
    text, after = (
        alignment.source.text[slice(*source)],
        alignment.source.text[source[1] : alignment.source.ends[own[0]]],
    )
    if len(text) == 1 and after[:1].isalpha() and not before:
        return regex.compile(r"\X").match(words.text, words.starts[index]).span()  # type: ignore[union-attr]
    if len(text) <= 2 and text.islower() and before[-1:].isalnum() and not after:
        return words.ends[index], words.ends[index]
    return None


def _is_inside(words: Words, at: int) -> bool:
    """Of a word, and not at one of its hyphens."""
    is_joined = at > 0 and words.text[at - 1 : at + 1].isalnum() and at < len(words.text)
    return is_joined or _is_protected(words, at)


def _is_protected(words: Words, at: int) -> bool:
    return any(index in words.protected and words.starts[index] < at for index in words.within(at, at + 1))


def _is_stub(words: Words, index: int, stretch: Span) -> bool:
    """All that is left of the word is a hyphen."""
    rest = words.text[max(stretch[0], words.starts[index]) : min(stretch[1], words.ends[index])]
    return rest == "-" != words[index]
