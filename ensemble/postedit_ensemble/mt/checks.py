"""The faults that can be seen in a draft without a model. Both sides still hold their markers."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property

import regex

from postedit.glossary import Term
from postedit.results import Problem, ProblemKind
from postedit_ensemble.mt.formality import wrong_address
from postedit_ensemble.text import numbers, terms, typography
from postedit_ensemble.text.protect import MARKER

_WORD = regex.compile(r"\pL[\pL']*")
_ENGLISH = regex.compile(r"(?i)the|and|of|to|for|with|your?|is|are|not|this")
_IN_NAMES = {"van", "von", "der", "del", "bin"}
_SAID_TWICE = regex.compile(r"(?i)(?<=\b(d(?:ie|er|as))), \1\b|(?<=\b(sie|[nv]ous)) \2\b")  # by the grammar
_DENSE = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}]")
_AFTER_OPENING = regex.compile(r'(?<=(?<!\S)["(\[]) ')
_REPEATED_LETTERS = regex.compile(r"(\D{2,12}?)\1{3}")


@dataclass(frozen=True)
class Brief:
    """What a draft has to live up to."""

    source: str
    source_lang: str
    target_lang: str
    formality: str | None = None
    ordered: tuple[str, ...] = ()  # the markers that must stay in this order
    terms: tuple[Term, ...] = ()
    hidden: tuple[Term, ...] = ()  # of those, the ones whose source words the model is not shown

    def compare_numbers(self, draft: str) -> tuple[list[numbers.Number], list[str]]:
        return (
            numbers.compare(self._numbered, MARKER.sub("#", draft), self.target_lang)
            if self.source_lang == "en"
            else ([], [])
        )

    def respelt(self, draft: str) -> str:
        draft = typography.straight_quotes(draft, self.target_lang)
        if any(self.source.endswith(tuple('"(['), 0, term.start) for term in self.terms):
            draft = _AFTER_OPENING.sub("", draft)  # the space that the model read before a term
        if self.terms and self.terms[0].start == 0 and self.source[0].isupper():
            draft = typography.capitalized(draft)
        return numbers.respelt(self._numbered, draft, self.target_lang) if self.source_lang == "en" else draft

    @cached_property
    def _numbered(self) -> str:
        return MARKER.sub("#", self.source)


def problems(brief: Brief, draft: str) -> list[Problem]:
    source, found = brief.source, []
    if not any(map(str.isalpha, MARKER.sub("", draft))):
        return [Problem(ProblemKind.EMPTY)]
    expected = terms.rewritten(source, brief.terms)  # a term may be far longer or shorter than its source
    if _loops(expected, draft):
        found.append(Problem(ProblemKind.LOOP))
    if copied_words(brief, draft):
        found.append(Problem(ProblemKind.COPIED))
    if _length(draft) < 0.6 * _length(expected) - 10 and draft.count(" ") < 0.6 * expected.count(" "):
        found.append(Problem(ProblemKind.TOO_SHORT))
    wanted, written = (Counter(match[0] for match in MARKER.finditer(text)) for text in (source, draft))
    found += [Problem(ProblemKind.MISPLACED_SPAN, marker) for marker in (wanted - written) + (written - wanted)]
    if wanted == written:
        order = zip(brief.ordered, (marker for marker in written if marker in brief.ordered), strict=True)
        found += [Problem(ProblemKind.MISPLACED_SPAN, due) for due, marker in order if marker != due][:1]
    lost, invented = brief.compare_numbers(draft)
    found += [Problem(ProblemKind.LOST_NUMBER, number.text) for number in lost]
    found += [Problem(ProblemKind.INVENTED_NUMBER, number) for number in invented]
    if source.count('"') // 2 > draft.count('"') // 2:
        found.append(Problem(ProblemKind.LOST_QUOTES))
    if brief.formality and wrong_address(source, brief.formality).search(draft):
        found.append(Problem(ProblemKind.FORMALITY))
    return found + terms.problems(brief.terms, draft, brief.target_lang) if brief.terms else found


def copied_words(brief: Brief, draft: str) -> list[str]:
    """The words that show a draft to be the source again, and no mere list of names."""
    source = terms.rewritten(brief.source, brief.terms, lambda _: "")
    words, written = _WORD.findall(MARKER.sub("", source)), set(_WORD.findall(draft))
    same = [word for word in words if word in written or word.lower() in written]
    if len(words) < 2 or len(same) < 0.85 * len(words):
        return []
    return [w for w in same if _ENGLISH.fullmatch(w) or (len(w) > 2 and w.islower() and w not in _IN_NAMES)]


def _length(text: str) -> int:
    return len(text) + (0 if text.isascii() else 2 * len(_DENSE.findall(text)))


def _loops(source: str, draft: str) -> bool:
    if _length(draft) > 2.2 * _length(source) + 30:
        return True
    if _REPEATED_LETTERS.search(draft) and not _REPEATED_LETTERS.search(source):
        return True
    words, source_words = (regex.findall(r"\w+", text.lower()) for text in (_SAID_TWICE.sub("", draft), source))
    allowed = _repeats(source_words) + (1 if len(source_words) > 3 else 0)
    return _repeats(words) > allowed and _repeats(words) > 2 * _repeats(source_words)


def _repeats(words: list[str]) -> int:
    """The most words in a row that say again what came just before them."""
    if len(set(words)) == len(words):
        return 0
    most = 0
    for period in range(1, min(len(words) // 2, 12) + 1):
        run = 0
        for word, earlier in zip(words[period:], words, strict=False):
            run = run + 1 if word == earlier else 0
            if run >= period and run > most:
                most = run
    return most
