"""The constraints under which a faulty draft is searched again."""

from collections import Counter
from dataclasses import dataclass

import regex

from postedit.results import ProblemKind
from postedit_ensemble.mt import checks
from postedit_ensemble.mt.formality import ADDRESS
from postedit_ensemble.mt.vocabulary import Vocabulary
from postedit_ensemble.search.beam import Tokens
from postedit_ensemble.text import numbers
from postedit_ensemble.text.protect import MARKER

_UNFINISHED_WORD = regex.compile(r"(?r)[\w.,:]*$")


@dataclass(frozen=True)
class _Phrase:
    tokens: Tokens  # one way to write it
    pattern: regex.Pattern[str]  # any way
    times: int


class Repair:
    """Requires every marker and number, bans what was wrong, and lets only a faultless draft end."""

    def __init__(self, brief: checks.Brief, draft: str, vocabulary: Vocabulary) -> None:
        self._brief, self._vocabulary = brief, vocabulary
        self._markers = {match[0] for match in MARKER.finditer(brief.source)}
        problems = checks.problems(brief, draft)
        kinds = {problem.kind for problem in problems}
        required = Counter((marker, regex.compile(rf"{marker}(?!\d)")) for marker in sorted(self._markers))
        if brief.source_lang == "en":
            required.update(
                (n.spelling, n.pattern) for n in numbers.numbers(brief.unmarked, brief.target_lang)
            )
        if ProblemKind.LOST_QUOTES in kinds:
            required['"', regex.compile('"')] = brief.source.count('"')
        self._phrases = [
            _Phrase(tuple(vocabulary.target(text)), pattern, times)
            for (text, pattern), times in required.items()
        ]
        self.tokens = [token for phrase in self._phrases for token in phrase.tokens]
        words = checks.copied_words(brief.source, draft)
        words += [
            p.text for p in problems if p.kind is ProblemKind.INVENTED_NUMBER and p.text not in brief.source
        ]
        banned = [rf"(?i:(?<![\w.,]){regex.escape(word)}(?![.,]?\w))" for word in words]
        banned += [form.pattern for name, form in ADDRESS.items() if brief.formality not in (None, name)]
        self._banned = regex.compile("|".join(banned) or "(?!)")
        self._no_repeats = ProblemKind.LOOP in kinds

    def progress(self, written: Tokens) -> int | None:
        text = self._vocabulary.decode(written)
        if written[-1] == self._vocabulary.card.end:
            return None if checks.problems(self._brief, text) else 0
        settled = _UNFINISHED_WORD.sub("", text, count=1)
        markers = [match[0] for match in MARKER.finditer(settled)]
        if self._banned.search(settled) or len(markers) > len(self._markers.intersection(markers)):
            return None
        if self._no_repeats and written[-3:] in zip(written[:-3], written[1:], written[2:], strict=False):
            return None
        counts = self._counts(text)
        done = sum(count * len(phrase.tokens) for phrase, count in counts)
        return done + max((_begun(written, p.tokens) for p, count in counts if count < p.times), default=0)

    def wanted(self, written: Tokens) -> list[int]:
        counts = self._counts(self._vocabulary.decode(written))
        return [p.tokens[_begun(written, p.tokens)] for p, count in counts if count < p.times and p.tokens]

    def _counts(self, text: str) -> list[tuple[_Phrase, int]]:
        return [(phrase, min(phrase.times, len(phrase.pattern.findall(text)))) for phrase in self._phrases]


def _begun(written: Tokens, phrase: Tokens) -> int:
    """How many of the phrase's tokens, short of all, were the last to be written."""
    return next((size for size in range(len(phrase) - 1, 0, -1) if written[-size:] == phrase[:size]), 0)
