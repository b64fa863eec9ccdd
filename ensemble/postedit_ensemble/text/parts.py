"""A sentence as the parts that a model is given, and each part's way back."""

from collections.abc import Callable, Container, Sequence
from dataclasses import dataclass
from itertools import accumulate

import regex

from postedit.glossary import Term
from postedit_ensemble.text import protect, typography
from postedit_ensemble.text.clauses import clauses, unfinished
from postedit_ensemble.text.terms import rewritten

_DECORATION = regex.compile(rf"(?:{protect.EMOJI}|{protect.COLOUR}|[\s\p{{Cc}}])++")
_BREAK = regex.compile(r"(?<!\s)[^\S\r\n]*+[\r\n\v\f\x85\u2028\u2029]\s*+(?:>++[ \t]*+)*+")
_WORD = regex.compile(r"\pL\pL|[\p{Han}\p{Hangul}]")


@dataclass(frozen=True)
class Part:
    text: str  # as the model reads it
    kept: list[protect.Protected]
    breaks: list[tuple[float, str]]  # each line break of a wrapped sentence, and how far through it comes
    shouted: bool
    before: str
    after: str
    terms: tuple[Term, ...] = ()  # in `text`

    @property
    def has_words(self) -> bool:
        return bool(_WORD.search(self.text))


def parts_of(
    sentence: str, alphabet: Container[str], fits: Callable[[str], bool], fixed: Sequence[Term] = ()
) -> list[Part]:
    """No parts if there is nothing to translate. The `fixed` terms' targets travel as markers."""
    shifts = accumulate((len(term.target) - (term.end - term.start) for term in fixed), initial=0)
    spans = [(t.start + shift, t.start + shift + len(t.target)) for t, shift in zip(fixed, shifts, strict=False)]
    sentence = rewritten(sentence, fixed)
    runs = [match.span() for match in _DECORATION.finditer(sentence)] or [(-1, -1)]
    start = runs[0][1] if runs[0][0] == 0 else 0
    end = runs[-1][0] if runs[-1][1] == len(sentence) else len(sentence)
    start, end = (min(start, spans[0][0]), max(end, spans[-1][1])) if spans else (start, end)
    masked, kept = protect.mask(sentence[start:end], alphabet, [(a - start, b - start) for a, b in spans])
    if not (fixed or _WORD.search(masked)):
        return []
    shouted = typography.is_shouted(protect.MARKER.sub("", masked))
    masked = typography.unshouted(masked) if shouted else masked
    parts, cut = [], clauses(masked, fits)
    for index, (clause, space) in enumerate(cut):
        clause, own = protect.renumbered(clause, kept)
        breaks = [(match.start() / len(clause), match[0]) for match in _BREAK.finditer(clause)]
        before, after = "" if index else sentence[:start], space if index + 1 < len(cut) else sentence[end:]
        parts.append(Part(typography.plain(_BREAK.sub(" ", clause)), own, breaks, shouted, before, after))
    return parts


def target_of(sentence: str, parts: list[Part], drafts: list[str], language: str) -> str:
    """The sentence's target, from the model's draft of each part."""
    target = ""
    for part, draft in zip(parts, drafts, strict=True):
        draft = draft if part is parts[-1] else unfinished(draft, part.text)
        draft = typography.like_source(draft.upper() if part.shouted else draft, sentence, language)
        target += part.before + protect.unmask(_wrapped(draft, part.breaks), part.kept) + part.after
    return target


def _wrapped(draft: str, breaks: list[tuple[float, str]]) -> str:
    """Puts each line break at the space that is about as far through."""
    spaces = [at for at, character in enumerate(draft) if character == " "]
    pieces, done = [], 0
    for index, (share, line_break) in enumerate(breaks):
        free = [at for at in spaces if at >= done]
        free = free[: max(1, len(free) - (len(breaks) - 1 - index))]  # leaving one for each break to come
        at = min(free, key=lambda at: abs(at - share * len(draft)), default=len(draft))
        pieces += [draft[done:at], line_break]
        done = at + 1
    return "".join(pieces) + draft[done:]
