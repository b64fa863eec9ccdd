"""What a model is tested on before it is installed, and what it has to reach."""

import random
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from sacrebleu.metrics.chrf import CHRF
from sacrebleu.metrics.ter import TER

from postedit.results import YELLOW, ProblemKind
from postedit_ensemble.mt.formality import forms_of_address
from postedit_export.corpora import everyday, planted
from postedit_export.learn import exercises
from postedit_export.learn.lessons import Edit, Lesson
from postedit_export.learn.served import Served
from postedit_export.train import qe_blend

_EACH_ERROR = 8
_OWN_SENTENCES = 60  # of those held out, that are also made into exercises


@dataclass(frozen=True)
class Test:
    """One with no slack must beat the shipped model. Any other may fall so far behind it."""

    name: str
    slack: float | None = None
    sign: int = 1  # -1 where less is better
    digits: int = 1

    @property
    def relation(self) -> str:
        """Of a mark that passes to the bar."""
        return ("><" if self.slack is None else "≥≤")[self.sign < 0]


HELD_OUT = Test("held-out sentences, TER", sign=-1)
GENERAL = Test("general text, chrF", 1.5)
FORMALITY = Test("form of address as asked, %", 5)
TERMS = Test("glossary terms taken up, %", 5)
MARKERS = Test("placeholders kept, %", 2)
CONTEXT = Test("pronouns right in context, %", 5)
ALIGNMENT = Test("links as the shipped model's, %", 8)
PEARSON = Test("held-out drafts, Pearson", digits=3)
ERRORS = Test("planted errors noticed, %", 5)
ALARMS = Test("words marked in general text, %", 8, sign=-1)

type Marks = dict[Test, float]
type Links = set[tuple[int, int, int]]


@dataclass(frozen=True)
class Result:
    test: Test
    before: float
    after: float
    bar: float

    @property
    def passed(self) -> bool:
        lead = self.test.sign * (self.after - self.bar)
        return lead > 0 if self.test.slack is None else lead >= 0


def results(shipped: Marks, after: Marks) -> list[Result]:
    def bar(test: Test) -> float:
        return shipped[test] - test.sign * (test.slack or 0)

    return [Result(test, shipped[test], mark, bar(test)) for test, mark in after.items()]


def translation(model: Served, held: list[Lesson], shipped_links: Links) -> Marks:
    rng, (general, references) = random.Random(0), zip(*exercises.general(), strict=True)
    sources = [*general, *(lesson.source for lesson in held[:_OWN_SENTENCES])]
    addressed = [own for form in ("formal", "informal") for own in exercises.with_formality(sources, form)]
    terms, marked = exercises.with_terms(sources, rng, hidden=True), exercises.with_markers(sources[::2], rng)
    links = model.links(exercises.general())
    marks = {
        HELD_OUT: ter(model.texts([lesson.source for lesson in held]), [lesson.target for lesson in held]),
        GENERAL: CHRF().corpus_score(model.texts(general), [references]).score,
        FORMALITY: _percent(
            forms_of_address(own.source, draft.text) == {own.formality}
            for own, draft in zip(addressed, model.drafts(addressed), strict=True)
        ),
        TERMS: _percent(
            own.term.lower() in draft.text.lower() for own, draft in zip(terms, model.drafts(terms), strict=True)
        ),
        MARKERS: _percent(
            all(problem.kind is not ProblemKind.MISPLACED_SPAN for problem in draft.problems)
            for draft in model.drafts(marked)
        ),
        ALIGNMENT: 200 * len(links & shipped_links) / (len(links) + len(shipped_links)),
    }
    if model.card.has_context:
        items = everyday.read()
        found = model.documents([[item.before, item.source] for item in items])
        marks[CONTEXT] = _percent(everyday.is_right(item, *own) for item, own in zip(items, found, strict=True))
    return marks


def estimation(adapter: Path, held: list[Edit]) -> Marks:
    general, rng = exercises.general(), random.Random(0)
    spoilt = [triple for kind in planted.KINDS for triple in planted.plant(general, kind, _EACH_ERROR, rng)]
    drafts = [(edit.source, edit.draft) for edit in held]
    pairs = [*drafts, *general, *((source, wrong) for source, _, wrong in spoilt)]
    scores = dict(zip(pairs, qe_blend.estimates(adapter, pairs), strict=True))
    return {
        PEARSON: pearson([scores[pair].hter for pair in drafts], held),
        ERRORS: _percent(scores[source, wrong].hter > scores[source, right].hter for source, right, wrong in spoilt),
        ALARMS: _percent(error >= YELLOW for pair in general for error in scores[pair].words),
    }


def ter(drafts: list[str], targets: list[str]) -> float:
    return float(TER(case_sensitive=True).corpus_score(drafts, [targets]).score)


def pearson(estimates: list[float], edits: list[Edit]) -> float:
    """With each draft's HTER. It is 0 if all drafts were edited alike."""
    truth = [min(ter([edit.draft], [edit.target]), 100) for edit in edits]
    return float(np.corrcoef(estimates, truth)[0, 1]) if len(set(truth)) > 1 and len(set(estimates)) > 1 else 0.0


def _percent(outcomes: Iterable[bool]) -> float:
    return 100 * float(np.mean(list(outcomes)))
