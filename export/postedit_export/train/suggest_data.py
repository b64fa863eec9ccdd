"""The suggestion model's examples: targets in which some spans are masked, and some are selected."""

import random
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import regex
from rapidfuzz.distance import Levenshtein

from postedit_ensemble.suggest.blanks import MAX_MASKS
from postedit_ensemble.suggest.pieces import END, MASK, START, UNKNOWN, Pieces
from postedit_ensemble.text.words import word_spans
from postedit_export.corpora import mlqe, parallel, wets
from postedit_export.train import mt_data, qe_data

HELD_OUT = 500  # the last drafts of MLQE-PE's train, on which the search and the ranking are tuned
PARALLEL, WETS = 3500, 3500  # examples
_LONGEST = 75  # pieces of a pair
_LATIN = regex.compile(r"[ \p{Latin}\d\pP€$£°+=§]+")
_INNER_WORD = regex.compile(r"(?<=[\w,] )\pL++(?![-'’])")

Words = list[tuple[int, ...]]


@dataclass(frozen=True)
class Edit:
    at: int  # the place of its first mask or piece
    old: list[int]
    new: list[int]


@dataclass(frozen=True)
class Example:
    ids: list[int]
    source_end: int
    masked: list[Edit]  # each has as many masks as new pieces, which the model is to give
    selected: list[Edit]  # each shows its old pieces, and the model is to give the number of new ones

    @property
    def rows(self) -> int:
        return len(self.ids) + sum(2 * len(edit.new) - 2 for edit in self.masked)

    def others(self, old: list[int]) -> list[int]:
        """The draft's pieces, but for those of one edit."""
        return self.ids[self.source_end :] + [p for edit in self.masked if edit.old is not old for p in edit.old]


class Examples:
    def __init__(self, data: Path, pieces: Pieces, rng: random.Random) -> None:
        self._data, self._pieces, self._rng = data, pieces, rng

    def translated(self) -> list[Example]:
        """Translation language modelling on parallel text, and on WeTS with its own span among the masked."""
        pairs = [pair for name in qe_data.CORPORA for pair in parallel.read(self._data, "train", name)]
        items = self._rng.sample([(source, target, "", "") for source, target in pairs], 2 * PARALLEL)
        spans = [(m.source, m.left, m.replacement, m.right) for m in wets.read(self._data, "train") if m.replacement]
        examples: list[Example] = []
        for texts, count in ((items, PARALLEL), (self._rng.sample(spans, len(spans)), WETS)):
            sides = ([self._words(text) for text in item] for item in texts)
            short = [item for item in sides if sum(len(word) for side in item for word in side) <= _LONGEST]
            for source, left, span, right in short[:count]:
                parts = [*self._masked_at_random(left, 0.17), *[([], span)] * bool(span)]
                if span and self._rng.random() < 0.2:  # post-edits hold few long insertions
                    examples.append(self._example(source, [(left, None), ([], span), (right, None)], selecting=1))
                else:
                    examples.append(self._example(source, parts + self._masked_at_random(right, 0.17), selecting=0))
        return [example for example in examples if example.masked or example.selected]

    def post_edited(self) -> list[Example]:
        """Each span that a post-editor changed is masked, selected or left wrong, as a user's other errors are."""
        examples = []
        for name in mlqe.LABEL_SETS:
            for item in mlqe.read(self._data, name, "train")[:-HELD_OUT]:
                draft, edited = self._words(item.target), self._words(item.post_edit)
                parts: list[tuple[Words, Words | None]] = []
                for kind, a, b, c, d in Levenshtein.opcodes(draft, edited).as_list():
                    if kind == "equal":
                        parts.append((draft[a:b], None))
                    elif parts and (new := parts[-1][1]) is not None:
                        parts[-1] = (parts[-1][0] + draft[a:b], new + edited[c:d])
                    else:
                        parts.append((draft[a:b], edited[c:d]))
                examples.append(self._example(self._words(item.source), parts, selecting=0.3))
        return [example for example in examples if example.masked or example.selected]

    @cached_property
    def _german(self) -> list[str]:
        german = [target for name in mt_data.MIX for _, target in parallel.read(self._data, "train", name)]
        german += [f"{m.left} {m.replacement} {m.right}" for m in wets.read(self._data, "train")]
        return german + [item.post_edit for item in mlqe.read(self._data, "en-de", "train")[:-HELD_OUT]]

    def usually_lower(self) -> list[str]:
        """The words that have a capital only when they come first."""
        counts = Counter(word for text in self._german for word in _INNER_WORD.findall(text))
        return sorted(w for w, count in counts.items() if w.islower() and count > 2 * counts[w.title()] + 4)

    def shortlist(self) -> list[int]:
        """The pieces that the German training text has more than once."""
        counts = Counter(piece for text in self._german for word in self._words(text) for piece in word)
        common = [piece for piece, count in counts.items() if count > 1 and piece != UNKNOWN]
        return sorted(piece for piece in common if _LATIN.fullmatch(self._pieces.decode([piece])))

    def _words(self, text: str) -> Words:
        return [tuple(ids) for ids in self._pieces.encode(text, word_spans(text))]

    def _masked_at_random(self, words: Words, chance: float) -> list[tuple[Words, Words | None]]:
        """Whole words, with at least one left on each side of a span."""
        parts: list[tuple[Words, Words | None]] = [(words[:1], None)]
        at = 1
        while at < len(words):
            size = self._rng.choices([1, 2, 3, 4], [12, 5, 2, 1])[0] if self._rng.random() < chance else 0
            size = min(size, len(words) - 1 - at)
            parts += [*[([], words[at : at + size])] * bool(size), (words[at + size : at + size + 1], None)]
            at += size + 1
        return parts

    def _example(self, source: Words, parts: list[tuple[Words, Words | None]], selecting: float) -> Example:
        """`parts` are the draft's words, each with those that replace them or None."""
        ids = [START, *(piece for word in source for piece in word), END, END]
        example = Example(ids, len(ids) - 2, [], [])
        for draft, edited in parts:
            old, new = ([piece for word in words or [] for piece in word] for words in (draft, edited))
            edit, draw = Edit(len(ids), old, new), self._rng.random()
            if edited is None or max(len(old), len(new)) > MAX_MASKS or UNKNOWN in new:
                ids += old
            elif draw < selecting:
                example.selected.append(edit)
                ids += old or [MASK]
            elif new and draw < 1 - selecting / 2:
                example.masked.append(edit)
                ids += [MASK] * len(new)
            else:
                ids += old
        ids.append(END)
        return example
