"""Cuts a sentence that is too long for a model, at the strongest boundary near its middle."""

from collections.abc import Callable

import regex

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


def clauses(text: str, fits: Callable[[str], bool]) -> list[tuple[str, str]]:
    """Parts that fit, each with the white space after it."""
    if fits(text):
        return [(text, "")]
    middle, margin = len(text) // 2, max(1, len(text) // 5)
    found = ([cut.span() for cut in p.finditer(text, margin) if cut.end() <= len(text) - margin] for p in _BOUNDARIES)
    start, end = min(next(filter(None, found), [(middle, middle)]), key=lambda cut: abs(cut[0] - middle))
    *first, (last, _) = clauses(text[:start], fits)
    return [*first, (last, text[start:end]), *clauses(text[end:], fits)]
