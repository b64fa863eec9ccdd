"""One translation model: it searches, checks the draft, and searches again if that is faulty."""

from concurrent.futures import Future
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from postedit.results import Problem, ProblemKind
from postedit_ensemble import futures
from postedit_ensemble.mt import checks
from postedit_ensemble.mt.constraints import Repair
from postedit_ensemble.mt.vocabulary import Vocabulary
from postedit_ensemble.search.batch import Job
from postedit_ensemble.search.beam import Beam, Hypothesis
from postedit_ensemble.search.engine import Engine
from postedit_ensemble.search.network import POSITIONS, Network

_REPAIR_BEAM = 5
_PLAUSIBLE = -1.0  # the log-probability a token under which a forced draft is worse than a copied name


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

    def _checked(self, brief: checks.Brief, job: Job, found: Hypothesis) -> Draft | Future[Draft]:
        draft = self._draft(brief, found)
        if not draft.problems:
            return draft
        repair = Repair(brief, draft.text, self.vocabulary)
        beam = Beam(max(job.beam.width, _REPAIR_BEAM), job.beam.limit, self.vocabulary.card.end, repair)
        again = Job(job.source, beam, job.deadline)
        self.engine.submit([again], urgent=True)
        return futures.then(again.result, partial(self._better, brief, draft))

    def _better(self, brief: checks.Brief, first: Draft, found: Hypothesis) -> Draft:
        second, kinds = self._draft(brief, found), {problem.kind for problem in first.problems}
        if not second.problems:
            return first if kinds == {ProblemKind.COPIED} and found.mean_score < _PLAUSIBLE else second
        if kinds & {ProblemKind.EMPTY, ProblemKind.LOOP}:  # the source is of more use to a reader than that
            return Draft(brief.source, [p for p in first.problems if p.kind in (ProblemKind.EMPTY, ProblemKind.LOOP)])
        return first

    def _draft(self, brief: checks.Brief, found: Hypothesis) -> Draft:
        text = brief.respelt(self.vocabulary.decode(found.tokens))
        problems, loop = checks.problems(brief, text), Problem(ProblemKind.LOOP)
        if found.tokens[-1:] != (self.vocabulary.card.end,) and loop not in problems:
            problems.append(loop)
        return Draft(text, problems)
