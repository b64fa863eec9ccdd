"""The constraints under which a faulty draft is searched again."""

from collections import Counter
from dataclasses import dataclass

import regex

from postedit.results import ProblemKind
from postedit_ensemble.mt import checks
from postedit_ensemble.mt.formality import wrong_address
from postedit_ensemble.mt.vocabulary import Vocabulary
from postedit_ensemble.search.beam import Tokens
from postedit_ensemble.text.protect import MARKER

_UNFINISHED_WORD = regex.compile(r"(?r)[\w.,:]*$")
_OPEN_NUMBER = regex.compile(r"(?r)\d[\d.,: ]*(?:Uhr |h |US)?-?$")  # a currency, minutes or more digits may follow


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
        required.update((number.spelling, number.pattern) for number in brief.compare_numbers("")[0])
        if ProblemKind.LOST_QUOTES in kinds:
            required['"', regex.compile('"')] = brief.source.count('"')
        self._phrases = [
            _Phrase(tuple(vocabulary.target(text)), pattern, times) for (text, pattern), times in required.items()
        ]
        self.tokens = [token for phrase in self._phrases for token in phrase.tokens]
        copied = [rf"(?i:\b{regex.escape(word)}\b)" for word in checks.copied_words(brief.source, draft)]
        self._banned = regex.compile("|".join([*copied, wrong_address(brief.source, brief.formality).pattern]))
        self._spoilt: dict[str, bool] = {}
        self._most_quotes = max(brief.source.count('"'), draft.count('"'))
        self._no_repeats = ProblemKind.LOOP in kinds

    def progress(self, written: Tokens) -> int | None:
        text = self._brief.respelt(self._vocabulary.decode(written))
        if written[-1] == self._vocabulary.card.end:
            return None if checks.problems(self._brief, text) else 0
        if self._is_spoilt(_UNFINISHED_WORD.sub("", text, count=1)):
            return None
        if self._no_repeats and any(written[at : at + 3] == written[-3:] for at in range(len(written) - 3)):
            return None
        counts = self._counts(text)
        done = sum(count * len(phrase.tokens) for phrase, count in counts)
        return done + max((_begun(written, p.tokens) for p, count in counts if count < p.times), default=0)

    def wanted(self, written: Tokens) -> list[int]:
        counts = self._counts(self._brief.respelt(self._vocabulary.decode(written)))
        return [p.tokens[_begun(written, p.tokens)] for p, count in counts if count < p.times and p.tokens]

    def _is_spoilt(self, text: str) -> bool:
        """Whether no way of going on could mend this beginning. Many hypotheses share one."""
        if text not in self._spoilt:
            markers = [match[0] for match in MARKER.finditer(text)]
            ordered = tuple(marker for marker in markers if marker in self._brief.ordered)
            self._spoilt[text] = bool(
                self._banned.search(text)
                or text.count('"') > self._most_quotes
                or len(markers) > len(self._markers.intersection(markers))
                or ordered != self._brief.ordered[: len(ordered)]
                or self._brief.compare_numbers(_OPEN_NUMBER.sub("", text, count=1))[1]
            )
        return self._spoilt[text]

    def _counts(self, text: str) -> list[tuple[_Phrase, int]]:
        return [(phrase, min(phrase.times, len(phrase.pattern.findall(text)))) for phrase in self._phrases]


def _begun(written: Tokens, phrase: Tokens) -> int:
    """How many of the phrase's tokens, short of all, were the last to be written."""
    return next((size for size in range(len(phrase) - 1, 0, -1) if written[-size:] == phrase[:size]), 0)
