"""What is timed. Each list is in a fixed, mixed order, so that any stretch of it is a fair sample."""

import random
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import batched
from pathlib import Path

import sentencex

from loadtest.bench.timing import TURNS
from postedit import Insert, Substitute
from postedit_ensemble.text.words import word_spans
from postedit_export.corpora import alignments, markup, mlqe, parallel
from postedit_export.corpora.touches import touches
from postedit_workbench.evaluation import refine

_PASSAGE, _MARKED, _MARKS = 5, 600, 3  # sentences, sentences and marks
_FEWEST_WORDS, _SHORT_WORDS = 4, 6


@dataclass(frozen=True)
class Item:
    source: str
    reference: str
    draft: str = ""
    marks: tuple[Substitute | Insert, ...] = ()
    gold: alignments.Gold | None = None

    @property
    def span(self) -> tuple[int, int]:
        first = self.marks[0]
        return (first.at, first.at) if isinstance(first, Insert) else (first.start, first.end)


type Workload = Callable[[Path], list[Item]]


@cache
def sentences(data: Path) -> list[Item]:
    """Equal parts of FLORES-200, software help and TED talks, in passages of five for the sake of context."""
    return _mixed([list(batched(own, _PASSAGE)) for own in _domains(data)])


@cache
def development(data: Path) -> list[Item]:
    return [Item(*pair) for pair in parallel.read_evaluation(data, "newstest2013")[::5]]


@cache
def drafts(data: Path) -> list[Item]:
    """Other systems' drafts with people's post-edits: equal parts of MLQE-PE's test set and the APE task's IT text."""
    wikipedia = [Item(own.source, own.post_edit, own.target) for own in mlqe.read(data, "en-de", "test20")]
    software = [Item(source, post_edit, draft) for source, draft, post_edit in refine.ape_triplets(data)]
    return _mixed([[(item,) for item in _plain(own)] for own in (wikipedia, software)])


@cache
def marked(data: Path) -> list[Item]:
    """Those drafts, with up to three runs of words marked that the model has to write."""
    items = []
    for item in drafts(data)[:_MARKED]:
        actions = (touch.action for touch in touches(item.draft, item.reference, by_run=True))
        if marks := [action for action in actions if isinstance(action, Substitute | Insert)]:
            items.append(replace(item, marks=tuple(marks[:_MARKS])))
    return items


@cache
def aligned(data: Path) -> list[Item]:
    """RWTH's test set, which is Europarl: no other has people's links."""
    golds = alignments.read(data, "test")
    return [Item(mlqe.detokenize(own.source)[0], "", mlqe.detokenize(own.target)[0], gold=own) for own in golds]


@cache
def extremes(data: Path) -> tuple[list[Item], list[Item]]:
    """Sentences of six words, and the three sets' longest. The draft is the reference, with its middle word marked."""

    def drafted(item: Item) -> Item:
        spans = word_spans(item.reference)
        return replace(item, draft=item.reference, marks=(Substitute(*spans[len(spans) // 2]),))

    short = [item for item in sentences(data) if len(item.source.split()) == _SHORT_WORDS]
    long = sorted((item for own in _domains(data) for item in own), key=lambda item: -len(item.source.split()))
    return list(map(drafted, short[:TURNS])), list(map(drafted, long[:TURNS]))


@cache
def _domains(data: Path) -> list[list[Item]]:
    """Single sentences only, since ours would split the others and a peer would not."""
    sets = [parallel.read_evaluation(data, name) for name in ("flores200-devtest", markup.SALESFORCE)]
    sets.append(parallel.read(data, "train", "ted-iwslt2017"))  # which no training reads
    return [_plain(Item(*pair) for pair in own if len(sentencex.segment("en", pair[0])) == 1) for own in sets]


def _plain(items: Iterable[Item]) -> list[Item]:
    """Distinct ones that are the same as text and as XML, so that every interface gets the same offsets."""
    kept = (item for item in items if not set("&<>") & set(item.source + item.reference + item.draft))
    return list({item.source: item for item in kept if len(item.source.split()) >= _FEWEST_WORDS}.values())


def _mixed(sets: Sequence[Sequence[tuple[Item, ...]]]) -> list[Item]:
    shuffled = [random.Random(0).sample(passages, len(passages)) for passages in sets]
    return [item for passages in zip(*shuffled, strict=False) for passage in passages for item in passage]
