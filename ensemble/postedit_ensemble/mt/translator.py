"""One translation model: it searches and checks the draft. A faulty one is searched again, and then in halves."""

from concurrent.futures import Future
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from postedit.results import Problem, ProblemKind
from postedit.wire import MAX_BEAM
from postedit_ensemble import futures
from postedit_ensemble.mt import checks
from postedit_ensemble.mt.constraints import Repair
from postedit_ensemble.mt.formality import missing_address
from postedit_ensemble.mt.vocabulary import Vocabulary
from postedit_ensemble.search.batch import Job
from postedit_ensemble.search.beam import Beam, Hypothesis, Nudged
from postedit_ensemble.search.engine import Engine
from postedit_ensemble.search.layers import POSITIONS
from postedit_ensemble.search.network import Network
from postedit_ensemble.text.clauses import halves, unfinished
from postedit_ensemble.text.protect import MARKER

_REPAIR_BEAM = 5
_NUDGE = 3.0  # in log-probability
_PLAUSIBLE = -1.0  # the log-probability a token under which a forced draft is worse than a copied name
_USELESS = {ProblemKind.EMPTY, ProblemKind.LOOP}
_TOO_MUCH_AT_ONCE = {*_USELESS, ProblemKind.TOO_SHORT, ProblemKind.LOST_NUMBER, ProblemKind.MISPLACED_SPAN}


@dataclass(frozen=True)
class Draft:
    text: str
    problems: list[Problem]


def longest_target(source_pieces: int) -> int:
    return min(2 * source_pieces + 12, POSITIONS)


class Translator:
    def __init__(self, folder: Path, threads: int) -> None:
        self.vocabulary = Vocabulary(folder)
        self.engine = Engine(Network(folder), threads)

    def translate(self, items: list[tuple[checks.Brief, list[int]]], beam: int, deadline: float) -> list[Future[Draft]]:
        jobs = [Job(ids, Beam(beam, longest_target(len(ids)), self.vocabulary.card.end), deadline) for _, ids in items]
        drafts = [
            futures.then(job.result, partial(self._checked, brief, job))
            for job, (brief, _) in zip(jobs, items, strict=True)
        ]
        self.engine.submit(jobs)
        return drafts

    def _checked(self, brief: checks.Brief, job: Job[Hypothesis], found: Hypothesis) -> Draft | Future[Draft]:
        draft = self._draft(brief, found)
        if not draft.problems:
            return self._addressed(brief, job, draft)
        repair = Repair(brief, draft.text, self.vocabulary)
        # Another form of address often needs another verb, long before the pronoun shows that.
        width = MAX_BEAM if Problem(ProblemKind.FORMALITY) in draft.problems else max(job.search.width, _REPAIR_BEAM)
        beam = Beam(width, job.search.limit, self.vocabulary.card.end, repair)
        again = Job(job.source, beam, job.deadline)
        self.engine.submit([again], urgent=True)
        return futures.then(again.result, partial(self._better, brief, job, draft))

    def _better(
        self, brief: checks.Brief, job: Job[Hypothesis], first: Draft, found: Hypothesis
    ) -> Draft | Future[Draft]:
        second, kinds = self._draft(brief, found), {problem.kind for problem in first.problems}
        if not second.problems:
            is_forced = kinds == {ProblemKind.COPIED} and found.mean_score < _PLAUSIBLE
            return first if is_forced else self._addressed(brief, job, second)
        if kinds & _USELESS:  # the source is of more use to a reader than that
            first = Draft(brief.source, [problem for problem in first.problems if problem.kind in _USELESS])
        if not (kinds & _TOO_MUCH_AT_ONCE and (cut := halves(brief.source))):
            return first
        briefs = [replace(brief, source=half, ordered=tuple(m for m in brief.ordered if _has(half, m))) for half in cut]
        items = [(half, self.vocabulary.prompted(half.source, half.formality)) for half in briefs]
        drafts = futures.gather(self.translate(items, job.search.width, job.deadline))
        return futures.then(drafts, lambda drafts: min(first, _joined(cut[0], *drafts), key=lambda d: len(d.problems)))

    def _addressed(self, brief: checks.Brief, job: Job[Hypothesis], first: Draft) -> Draft | Future[Draft]:
        """An impersonal draft gives way to one with the requested address, if a nudge is enough to get one."""
        if not (words := missing_address(brief.source, first.text, brief.formality)):
            return first
        tokens = [self.vocabulary.target(word)[0] for word in words]
        again = Job(job.source, Nudged(job.search.limit, self.vocabulary.card.end, tokens, _NUDGE), job.deadline)
        self.engine.submit([again], urgent=True)

        def better(found: Hypothesis) -> Draft:
            second = self._draft(brief, found)
            return first if second.problems or missing_address(brief.source, second.text, brief.formality) else second

        return futures.then(again.result, better)

    def _draft(self, brief: checks.Brief, found: Hypothesis) -> Draft:
        text = brief.respelt(self.vocabulary.decode(found.tokens))
        problems, loop = checks.problems(brief, text), Problem(ProblemKind.LOOP)
        if found.tokens[-1:] != (self.vocabulary.card.end,) and loop not in problems:
            problems.append(loop)
        return Draft(text, problems)


def _has(text: str, marker: str) -> bool:
    return any(match[0] == marker for match in MARKER.finditer(text))


def _joined(clause: str, first: Draft, second: Draft) -> Draft:
    return Draft(f"{unfinished(first.text, clause)} {second.text}", first.problems + second.problems)
