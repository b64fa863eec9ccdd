"""The refiner's examples: drafts marked against their references, exactly and as people would. All model-labelled."""

import random
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

import numpy as np
import regex

from postedit_ensemble.arrays import Ints
from postedit_ensemble.refine import agreement
from postedit_ensemble.refine.template import END, UNKNOWN, Mark, Marked, Spelling, Template, spaced
from postedit_ensemble.text.protect import marker
from postedit_ensemble.text.words import word_spans
from postedit_export.corpora import edits
from postedit_export.train import loop

Triplet = tuple[str, str, str]  # a source, a draft and its reference
Edit = tuple[str, str]  # a word of the draft and what it becomes; either may be empty
STYLES = {"exact": 0.6, "runs": 0.08, "few": 0.18, "some": 0.1, "whole": 0.04}
_WITH_MARKERS, _WITH_ADJUST, _TYPED = 0.08, 0.4, 0.3
_NAME = regex.compile(r"(?<=\w )\p{Lu}\w{2,}\b")
_NO_LABEL = -1


class Batch(NamedTuple):
    source: Ints  # [examples, pieces], padded with 0
    hypothesis: Ints
    marks: Ints
    target: Ints
    places: Ints
    labelled: Ints  # flat indices into the target, after which the model has to write
    labels: Ints


@dataclass
class _Word:
    old: str
    new: str
    mark: Mark
    typed: bool = False


def batches(triplets: list[Triplet], spelling: Spelling, pieces: int, rng: random.Random) -> list[Batch]:
    """One epoch."""
    examples = []
    for triplet, style in zip(triplets, rng.choices(list(STYLES), list(STYLES.values()), k=len(triplets)), strict=True):
        source, draft, reference = _with_markers(triplet, rng) if rng.random() < _WITH_MARKERS else triplet
        if rows := _example(_marked(_edits(draft, reference), style, rng), spelling):
            examples.append([spelling.source(source), *rows])
    return list(map(_batch, loop.batches(examples, lambda rows: max(len(rows[0]), len(rows[1])), pieces, rng)))


def _with_markers(triplet: Triplet, rng: random.Random) -> Triplet:
    """Markers stand for names, as they will for placeholders."""
    source, draft, reference = triplet
    names = [name for name in _NAME.findall(source) if name in reference and rng.random() < 0.7]
    for index, name in enumerate(dict.fromkeys(names)):
        source, draft, reference = (regex.sub(rf"\b{name}\b", marker(index), t) for t in (source, draft, reference))
    return source, draft, reference


def _edits(draft: str, reference: str) -> list[Edit]:
    ours, theirs = ([spaced(text, span) for span in word_spans(text)] for text in (draft, reference))
    steps = edits.steps([word.strip() for word in ours], [word.strip() for word in theirs])
    pairs = [("" if old is None else ours[old], "" if new is None else theirs[new]) for old, new in steps]
    return [(old, old if old.strip() == new.strip() else new) for old, new in pairs]


def _marked(own: list[Edit], style: str, rng: random.Random) -> list[_Word]:
    """exact: the paper's marks. runs: one mark for each run of them. few: up to three runs, in a sentence that is
    otherwise right. some: a part of the marks, with the other errors left in. whole: no draft, as in translation."""
    if style == "whole":
        return [_exact("", "".join(new for _, new in own))]
    adjust = style in ("runs", "few") and rng.random() < _WITH_ADJUST

    def is_wrong(edit: Edit) -> bool:
        return edit[0] != edit[1] and not (adjust and edit[1].strip() in agreement.forms(edit[0].strip()))

    runs = [(wrong, list(run)) for wrong, run in groupby(own, is_wrong)]
    errors = sorted((at for at, (wrong, _) in enumerate(runs) if wrong), key=lambda at: rng.random() * len(runs[at][1]))
    chosen = errors[: rng.randint(1, 3)] if style == "few" else errors
    share, by_word, words = rng.uniform(0.15, 0.9), rng.random() < 0.5, []
    for at, (wrong, run) in enumerate(runs):
        if not wrong:
            words += [_Word(old, new, Mark.KEEP) for old, new in run]
        elif style == "some":
            whole = rng.random() < share
            for old, new in run:
                marks = rng.random() < share if by_word else whole
                words += [_exact(old, new)] if marks else [_Word(old, old, Mark.KEEP)] * bool(old)
        elif at not in chosen or (adjust and rng.random() < _TYPED):
            words += [_Word(new, new, Mark.KEEP, typed=at in chosen) for _, new in run if new]
        elif style == "exact" or (style == "few" and rng.random() < 0.3):
            words += [_exact(old, new) for old, new in run]
        else:
            words += _one_mark(run)
    for at in agreement.within_reach([adjust and (word.typed or word.mark is not Mark.KEEP) for word in words]):
        if len(agreement.forms(words[at].old.strip())) > 1:
            words[at].mark = Mark.ADJUST
    return words


def _exact(old: str, new: str) -> _Word:
    return _Word(old, new, Mark.INSERT if not old else Mark.SUBSTITUTE if new else Mark.DELETE)


def _one_mark(run: list[Edit]) -> list[_Word]:
    olds, new = [old for old, _ in run if old], "".join(new for _, new in run)
    if not (olds and new):
        return [_exact(old, new) for old in olds or [""]]
    return [_exact(olds[0], new), *(_Word(old, "", Mark.PHRASE) for old in olds[1:])]


def _example(words: list[_Word], spelling: Spelling) -> list[list[int]] | None:
    template = Template([Marked(w.new if w.mark is Mark.KEEP else w.old, w.mark) for w in words], spelling)
    target: list[int] = []
    places: list[int] = []
    labels: list[int] = []
    for hole in template.holes:
        text = "".join(words[slot].new for slot in hole.slots)
        spelt = (text[start - (text[start - 1 : start] == " ") : end] for start, end in word_spans(text))
        filling = tuple(token for word in spelt for token in spelling.word(word))
        target += [*hole.kept, *filling]
        places += hole.kept_places + [hole.place_after(spelling.decode(filling[: n + 1])) for n in range(len(filling))]
        labels += [*[_NO_LABEL] * (len(hole.kept) - 1), *filling, END]
    return [template.tokens, template.marks, target, places, labels] if labels and UNKNOWN not in labels else None


def _batch(examples: list[list[list[int]]]) -> Batch:
    def padded(column: int, padding: int = 0) -> Ints:
        rows = [example[column] for example in examples]
        width = max(map(len, rows))
        return np.array([row + [padding] * (width - len(row)) for row in rows], np.int64)

    labels = padded(5, _NO_LABEL).ravel()
    labelled = np.flatnonzero(labels != _NO_LABEL)
    return Batch(padded(0), padded(1), padded(2), padded(3), padded(4), labelled, labels[labelled])
