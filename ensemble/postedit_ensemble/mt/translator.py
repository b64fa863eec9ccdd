"""One translation model: it searches and checks the draft. A faulty one is searched again, and then in halves."""

from concurrent.futures import Future
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from postedit.results import Problem, ProblemKind
from postedit.wire import MAX_BEAM
from postedit_ensemble import futures
from postedit_ensemble.arrays import Floats
from postedit_ensemble.models import open_network
from postedit_ensemble.mt import checks
from postedit_ensemble.mt.constraints import Opening, Repair
from postedit_ensemble.mt.formality import informal_opening, is_informal_question, missing_address
from postedit_ensemble.mt.vocabulary import Vocabulary
from postedit_ensemble.search.batch import AnyJob, Job
from postedit_ensemble.search.beam import Beam, Hypothesis, Nudged, Tokens
from postedit_ensemble.search.engine import Engine
from postedit_ensemble.search.forced import Forced
from postedit_ensemble.search.layers import POSITIONS
from postedit_ensemble.search.states import States, Trace
from postedit_ensemble.text.clauses import halves, unfinished
from postedit_ensemble.text.protect import MARKER
from postedit_ensemble.text.terms import missing

_REPAIR_BEAM = 5
_NUDGE = 3.0  # in log-probability
_PLAUSIBLE = -1.0  # the log-probability a token under which a forced draft is worse than a copied name
_USELESS = {ProblemKind.EMPTY, ProblemKind.LOOP}
_TOO_MUCH_AT_ONCE = {*_USELESS, ProblemKind.TOO_SHORT, ProblemKind.LOST_NUMBER, ProblemKind.MISPLACED_SPAN}


class Order(NamedTuple):
    brief: checks.Brief
    tokens: list[int]
    states: Floats | None = None  # of those tokens, if they have been encoded
    target: Tokens | None = None  # to read in one forced pass, in the place of a search


class Reading(NamedTuple):
    """A source and a target as the model read them."""

    source: list[int]
    target: Tokens
    states: States


@dataclass(frozen=True)
class Draft:
    text: str
    problems: list[Problem]
    readings: list[Reading] = field(
        default_factory=list
    )  # two if it was translated in halves, and none if it is the source
    score: float = 0.0  # the log-probability of a target that was given


def longest_target(source_pieces: int) -> int:
    return min(2 * source_pieces + 12, POSITIONS)


class Translator:
    def __init__(self, folder: Path, threads: int) -> None:
        self.vocabulary = Vocabulary(folder)
        self.network = open_network(folder)
        self.engine = Engine(self.network, threads)

    def translate(self, orders: list[Order], beam: int, deadline: float) -> list[Future[Draft]]:
        started = [self._read(o, deadline) if o.target is not None else self._search(o, beam, deadline) for o in orders]
        self.engine.submit([job for job, _ in started])
        return [draft for _, draft in started]

    def _order(self, brief: checks.Brief) -> Order:
        return Order(brief, self.vocabulary.prompted(brief.source, brief.formality, brief.terms, brief.hidden))

    def _search(self, order: Order, width: int, deadline: float) -> tuple[AnyJob, Future[Draft]]:
        beam = Beam(width, longest_target(len(order.tokens)), self.vocabulary.card.end)
        job = Job(order.tokens, beam, deadline, trace=Trace(order.states))
        return job, futures.then(job.result, partial(self._checked, order.brief, _unbound(job)))

    def _read(self, order: Order, deadline: float) -> tuple[AnyJob, Future[Draft]]:
        target, trace = (*(order.target or ()), self.vocabulary.card.end), Trace(order.states)
        job = Job(order.tokens, Forced(list(target)), deadline, trace=trace)

        def draft(scores: list[float]) -> Draft:
            return Draft(
                self.vocabulary.decode(target), [], [Reading(order.tokens, target, trace.take(()))], sum(scores)
            )

        return job, futures.then(job.result, draft)

    def _again(self, brief: checks.Brief, job: Job[Hypothesis], search: Beam) -> Future[tuple[Draft, float]]:
        """Another search over the same source states: its draft, and that draft's log-probability a token."""
        again = Job(job.source, search, job.deadline, trace=Trace(job.trace.source if job.trace else None))
        self.engine.submit([again], urgent=True)
        own = _unbound(again)
        return futures.then(again.result, lambda found: (self._draft(brief, own, found), found.mean_score))

    def _checked(self, brief: checks.Brief, job: Job[Hypothesis], found: Hypothesis) -> Draft | Future[Draft]:
        draft = self._draft(brief, job, found)
        if not draft.problems:
            return self._addressed(brief, job, draft)
        lacking = tuple(missing(brief.terms, draft.text, brief.target_lang))
        if lacking and self.vocabulary.reads_terms and not brief.hidden:
            # Under constraints alone, the model would write its own word and then the term as well.
            (again,) = self.translate([self._order(replace(brief, hidden=lacking))], job.search.width, job.deadline)
            return futures.then(again, lambda second: min(second, draft, key=_faults))
        repair = Repair(brief, draft.text, self.vocabulary)
        # Another form of address often needs another verb, long before the pronoun shows that.
        width = MAX_BEAM if Problem(ProblemKind.FORMALITY) in draft.problems else max(job.search.width, _REPAIR_BEAM)
        beam = Beam(width, job.search.limit, self.vocabulary.card.end, repair)
        return futures.then(self._again(brief, job, beam), lambda found: self._better(brief, job, draft, *found))

    def _better(
        self, brief: checks.Brief, job: Job[Hypothesis], first: Draft, second: Draft, score: float
    ) -> Draft | Future[Draft]:
        kinds = {problem.kind for problem in first.problems}
        if not second.problems:
            is_forced = kinds == {ProblemKind.COPIED} and score < _PLAUSIBLE
            return first if is_forced else self._addressed(brief, job, second)
        if kinds & _USELESS:  # the source is of more use to a reader than that
            first = Draft(brief.source, [problem for problem in first.problems if problem.kind in _USELESS])
        if not (kinds & _TOO_MUCH_AT_ONCE and (cut := halves(brief.source))):
            return first
        briefs = [_stretch(brief, 0, cut[0]), _stretch(brief, len(brief.source) - len(cut[1]), cut[1])]
        orders = [self._order(half) for half in briefs]
        drafts = futures.gather(self.translate(orders, job.search.width, job.deadline))
        return futures.then(drafts, lambda drafts: min(first, _joined(cut[0], *drafts), key=lambda d: len(d.problems)))

    def _addressed(self, brief: checks.Brief, job: Job[Hypothesis], first: Draft) -> Draft | Future[Draft]:
        if not is_informal_question(brief.source, brief.formality):
            return self._nudged(brief, job, first)
        (formal,) = self.translate([self._order(replace(brief, formality="formal"))], 1, job.deadline)
        return futures.then(formal, partial(self._conjugated, brief, job, first))

    def _nudged(self, brief: checks.Brief, job: Job[Hypothesis], first: Draft) -> Draft | Future[Draft]:
        """An impersonal draft gives way to one with the requested address, if a nudge is enough to get one."""
        if not (words := missing_address(brief.source, first.text, brief.formality)):
            return first
        tokens = [self.vocabulary.target(word)[0] for word in words]
        nudged = Nudged(job.search.limit, self.vocabulary.card.end, tokens, _NUDGE)

        def better(found: tuple[Draft, float]) -> Draft:
            second = found[0]
            return first if second.problems or missing_address(brief.source, second.text, brief.formality) else second

        return futures.then(self._again(brief, job, nudged), better)

    def _conjugated(
        self, brief: checks.Brief, job: Job[Hypothesis], first: Draft, formal: Draft
    ) -> Draft | Future[Draft]:
        if not (opening := informal_opening(formal.text)) or first.text.startswith(opening):
            return self._nudged(brief, job, first)
        beam = Beam(
            job.search.width,
            job.search.limit,
            self.vocabulary.card.end,
            Opening(tuple(self.vocabulary.target(opening))),
        )
        return futures.then(self._again(brief, job, beam), lambda found: first if found[0].problems else found[0])

    def _draft(self, brief: checks.Brief, job: Job[Hypothesis], found: Hypothesis) -> Draft:
        text = brief.respelt(self.vocabulary.decode(found.tokens))
        problems, loop = checks.problems(brief, text), Problem(ProblemKind.LOOP)
        if found.tokens[-1:] != (self.vocabulary.card.end,) and loop not in problems:
            problems.append(loop)
        assert job.trace
        return Draft(text, problems, [Reading(job.source, found.tokens, job.trace.take(found.tokens))])


def _unbound(job: Job[Hypothesis]) -> Job[Hypothesis]:
    """Without its future, whose callbacks would keep it and its states alive in a cycle."""
    return replace(job, result=Future())


def _faults(draft: Draft) -> tuple[bool, int]:
    return not draft.readings, len(draft.problems)


def _stretch(brief: checks.Brief, start: int, source: str) -> checks.Brief:
    inside = (term for term in brief.terms if start <= term.start and term.end <= start + len(source))
    terms = tuple(term._replace(start=term.start - start, end=term.end - start) for term in inside)
    return replace(
        brief, source=source, ordered=tuple(m for m in brief.ordered if _has(source, m)), terms=terms, hidden=()
    )


def _has(text: str, marker: str) -> bool:
    return any(match[0] == marker for match in MARKER.finditer(text))


def _joined(clause: str, first: Draft, second: Draft) -> Draft:
    text = f"{unfinished(first.text, clause)} {second.text}"
    return Draft(text, first.problems + second.problems, first.readings + second.readings)
