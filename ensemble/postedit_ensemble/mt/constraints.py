"""The constraints under which a faulty draft is searched again."""

from collections import Counter
from dataclasses import dataclass

import regex

from postedit.results import ProblemKind
from postedit_ensemble.mt import checks
from postedit_ensemble.mt.formality import wrong_address
from postedit_ensemble.mt.vocabulary import Vocabulary
from postedit_ensemble.search.beam import Tokens
from postedit_ensemble.text import terms
from postedit_ensemble.text.protect import MARKER

_UNFINISHED_WORD = regex.compile(r"(?r)[\w.,:]*$")
_OPEN_NUMBER = regex.compile(r"(?r)\d[\d.,: ]*(?:Uhr |h |US)?-?$")  # a currency, minutes or more digits may follow


@dataclass(frozen=True)
class _Phrase:
    tokens: Tokens  # one way to write it
    pattern: regex.Pattern[str]  # any way
    times: int


class Repair:
    """Requires every marker, number and term, bans what was wrong, and lets only a faultless draft end."""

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
        self._terms = [tuple(vocabulary.target(term.target)) for term in brief.terms]
        self.tokens = [token for own in [*(phrase.tokens for phrase in self._phrases), *self._terms] for token in own]
        copied = [rf"(?i:\b{regex.escape(word)}\b)" for word in checks.copied_words(brief, draft)]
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
        lacking = self._lacking(text)
        return max((_begun(written, tokens) for tokens in lacking), default=0) - sum(map(len, lacking))

    def wanted(self, written: Tokens) -> list[int]:
        lacking = self._lacking(self._brief.respelt(self._vocabulary.decode(written)))
        return [tokens[_begun(written, tokens)] for tokens in lacking if tokens]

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

    def _lacking(self, text: str) -> list[Tokens]:
        """One way to write each thing that is still required."""
        places = terms.places(self._brief.terms, text, self._brief.target_lang)
        lacking = [tokens for tokens, place in zip(self._terms, places, strict=True) if not place]
        return lacking + [p.tokens for p in self._phrases for _ in range(p.times - len(p.pattern.findall(text)))]


@dataclass(frozen=True)
class Opening:
    """Requires a draft to begin with these tokens."""

    tokens: Tokens

    def progress(self, written: Tokens) -> int | None:
        return 0 if written[: len(self.tokens)] == self.tokens[: len(written)] else None

    def wanted(self, written: Tokens) -> Tokens:
        return self.tokens[len(written) :][:1]


def _begun(written: Tokens, phrase: Tokens) -> int:
    """How many of the phrase's tokens, short of all, were the last to be written."""
    return next((size for size in range(len(phrase) - 1, 0, -1) if written[-size:] == phrase[:size]), 0)
