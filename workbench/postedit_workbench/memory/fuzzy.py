"""Fuzzy matches. The score is one minus the edit distance in words over the longer side's words, with case ignored."""

import re
import sys
import unicodedata
from array import array
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import count

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import Indel, Levenshtein

from postedit_workbench.documents import tagged

THRESHOLD = 0.75
_SURPLUS = 2  # words that are looked up beyond the fewest that would do; each weeds out most of the candidates
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"  # Thai, Japanese and Chinese count by the character
_WORD = re.compile(rf"[^\W{_UNSPACED}]+|[{_UNSPACED}]")
_PIECE = re.compile(rf"<[^>]+>|&\w+;|{_WORD.pattern}|\s+|.")


@dataclass(frozen=True)
class Stretch:
    """One step from a match's source to the segment's. Where they agree, `old` is `new`."""

    old: str
    new: str


def words(source: str) -> list[str]:
    return _WORD.findall(folded(source))


def folded(text: str) -> str:
    return unicodedata.normalize("NFC", tagged.plain(text)).casefold()


def percent(source: str, other: str) -> int:
    """For two that are no exact match, so at most 99."""
    ours, theirs = words(source), words(other)
    length = max(len(ours), len(theirs), 1)
    return min(99, 100 * (length - Levenshtein.distance(ours, theirs)) // length)


def differences(old: str, new: str) -> list[Stretch]:
    """Of words, signs and tags. A space between two changes does not part them."""
    before, after = ([" " if piece.isspace() else piece for piece in _PIECE.findall(text)] for text in (old, new))
    stretches: list[Stretch] = []
    for step in Indel.opcodes(before, after):
        was, now = "".join(before[step.src_start : step.src_end]), "".join(after[step.dest_start : step.dest_end])
        if stretches and stretches[-1].old != stretches[-1].new and (was != now or was == " "):
            last = stretches.pop()
            was, now = last.old + was, last.new + now
        stretches.append(Stretch(was, now))
    return stretches


class Index:
    """Finds all that a full scan would, by the prefix filter of set-similarity joins.

    A match lacks at most a quarter of the query's words. So of any quarter and `_SURPLUS` more it has `_SURPLUS`, and
    the query's rarest words are taken, whose lists of sources are short.
    """

    def __init__(self) -> None:
        self.ids = array("q")
        self._sources: list[str] = []  # a character a word, which is what rapidfuzz compares fastest
        characters = (chr(1 + number % sys.maxunicode) for number in count())
        self._characters: defaultdict[str, str] = defaultdict(lambda: next(characters))
        self._rows: defaultdict[str, array[int]] = defaultdict(lambda: array("I"))

    def extend(self, sources: Iterable[tuple[int, str]]) -> None:
        """Each with its id."""
        for id, source in sources:
            coded = "".join(map(self._characters.__getitem__, words(source)))
            for word in set(coded):
                self._rows[word].append(len(self.ids))
            self.ids.append(id)
            self._sources.append(coded)

    def search(self, source: str) -> list[int]:
        """The id of each that reaches the threshold: the best first, and then the last added."""
        query = "".join([self._characters.get(word, "\0") for word in words(source)])
        spare = int(len(query) * (1 - THRESHOLD))
        rarest = sorted((self._rows.get(word, b"") for word in query), key=len)[: spare + _SURPLUS]
        rows, needed = np.sort(np.frombuffer(b"".join(rarest), np.uint32)), len(rarest) - spare
        if len(rows) < max(needed, 1):
            return []
        lasts = rows[needed - 1 :]
        candidates = {row: self._sources[row] for row in lasts[lasts == rows[: len(lasts)]].tolist()}
        scorer = Levenshtein.normalized_similarity
        found = process.extract(query, candidates, scorer=scorer, score_cutoff=THRESHOLD, limit=None)
        return [self.ids[row] for _, row in sorted(((score, row) for _, score, row in found), reverse=True)]
