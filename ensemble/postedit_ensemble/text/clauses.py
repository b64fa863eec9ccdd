"""Cuts a sentence that is too long for a model, at the strongest boundary near its middle."""

from collections.abc import Callable

import regex

from postedit_ensemble.text.words import Span

_BOUNDARIES = [
    regex.compile(pattern)
    for pattern in (
        r"(?<=[;:!?]|\w{4}\.)\s+",
        r"(?<=,)\s+(?=(?:and|but|or|so|yet|while|whereas|although|because)\b)|(?<=\s[-–—])\s+",
        r"(?<=,)\s+",
        r"(?<=\S)\s+(?=(?:and|but|or|which|that|when|if|because)\b)",
        r"(?<=[^\d\s])\s+",
        r"(?<=\S)\s+",
        r"(?<=\W)(?<!\d[.,:])",
        r"(?<![X\d])",
    )
]
_AT_PUNCTUATION = 3  # of those


def clauses(text: str, fits: Callable[[str], bool]) -> list[tuple[str, str]]:
    """Parts that fit, each with the white space after it."""
    if fits(text):
        return [(text, "")]
    start, end = _cut(text, _BOUNDARIES) or (len(text) // 2, len(text) // 2)
    *first, (last, _) = clauses(text[:start], fits)
    return [*first, (last, text[start:end]), *clauses(text[end:], fits)]


def halves(text: str) -> tuple[str, str] | None:
    """The text cut once, if it has punctuation to cut at."""
    cut = _cut(text, _BOUNDARIES[:_AT_PUNCTUATION])
    return (text[: cut[0]], text[cut[1] :]) if cut else None


def unfinished(draft: str, clause: str) -> str:
    """A model finishes a clause as if it were a sentence. This gives the draft the clause's own ending."""
    return draft.rstrip(".,;:!? ") + clause[len(clause.rstrip(".,;:!?")) :]


def _cut(text: str, boundaries: list[regex.Pattern[str]]) -> Span | None:
    margin = max(1, len(text) // 5)
    found = ([cut.span() for cut in p.finditer(text, margin) if cut.end() <= len(text) - margin] for p in boundaries)
    return min(next(filter(None, found), []), key=lambda cut: abs(cut[0] - len(text) // 2), default=None)
