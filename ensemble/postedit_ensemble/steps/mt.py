"""The step that gives each sentence its target, or reads the one that it has."""

from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path

import msgspec

from postedit.results import Problem, ProblemKind
from postedit.wire import TranslateOptions
from postedit_ensemble import futures
from postedit_ensemble.align.links import links_of, pinned
from postedit_ensemble.context import passes
from postedit_ensemble.context.passes import DocumentTranslator, Outcome, Task
from postedit_ensemble.mt.checks import Brief
from postedit_ensemble.runtime import cores, handing_on, is_bulk
from postedit_ensemble.search.engine import Engine
from postedit_ensemble.steps.pairs import PerPair
from postedit_ensemble.steps.work import Sentence, Tensors, Work
from postedit_ensemble.text import terms
from postedit_ensemble.text.parts import Part, target_of
from postedit_ensemble.text.protect import marker


class Translate:
    def __init__(self, repository: Path) -> None:
        self._models = PerPair(repository, lambda folder: DocumentTranslator(folder, cores()))
        self._opener = ThreadPoolExecutor(1)  # so that no other request waits while a pair's model loads

    def __call__(self, inputs: Tensors, _: dict[str, object]) -> Future[Tensors]:
        work, bulk = Work.unpack(inputs), is_bulk()
        if model := self._models.opened.get(work.options.pair):
            return self._translate(work, bulk, model)
        opening = self._opener.submit(self._models.__getitem__, work.options.pair)
        return futures.then(opening, partial(self._translate, work, bulk))

    def _translate(self, work: Work, bulk: bool, model: DocumentTranslator) -> Future[Tensors]:
        needs_links = work.options.align or any(document.is_marked for document in work.documents)
        options = msgspec.structs.replace(work.options, align=needs_links)
        used = {"mt": True, "context": options.context, "align": needs_links}
        work.models |= {job: revision for job, revision in model.card.revisions.items() if used[job]}
        documents = [[_tasks(sentence, options) for sentence in run] for run in work.runs]
        with handing_on(bulk):
            return futures.then(model.translate(documents, options, work.deadline), partial(_finish, work))

    def metrics(self) -> dict[str, int]:
        return {
            "postedit_mt_steps_total": sum(engine.steps for engine in self._engines),
            "postedit_mt_rows_total": sum(engine.rows for engine in self._engines),
            "postedit_mt_waiting": sum(engine.waiting for engine in self._engines),
        }

    def close(self) -> None:
        self._opener.shutdown()
        for engine in self._engines:
            engine.close()

    @property
    def _engines(self) -> list[Engine]:
        return [model.translator.engine for model in self._models.opened.values()]


def _tasks(sentence: Sentence, options: TranslateOptions) -> list[Task]:
    if sentence.given is not None:
        known = zip(sentence.parts, sentence.tokens, sentence.given, strict=True)
        return [Task(_brief(part, options), tuple(source), tuple(target)) for part, source, target in known]
    parts = zip(sentence.parts, sentence.tokens, strict=True)
    return [Task(_brief(part, options), tuple(source)) for part, source in parts if part.has_words]


def _brief(part: Part, options: TranslateOptions) -> Brief:
    ordered = tuple(marker(index) for index, span in enumerate(part.kept) if span.is_ordered)
    return Brief(part.text, options.source_lang, options.target_lang, options.formality, ordered, part.terms)


def _finish(work: Work, documents: list[passes.Document[Outcome]]) -> Tensors:
    for run, document in zip(work.runs, documents, strict=True):
        for sentence, outcomes in zip(run, document, strict=True):
            _write(sentence, outcomes, work.options.target_lang)
    return work.pack()


def _write(sentence: Sentence, outcomes: list[Outcome], language: str) -> None:
    parts, found = sentence.parts, iter(outcomes)
    if sentence.given is None and parts:
        outcomes = [next(found) if part.has_words else Outcome(part.text, []) for part in parts]
        sentence.target = target_of(sentence.source, parts, [outcome.text for outcome in outcomes], language)
    own = list(zip(parts, outcomes, strict=True))
    sentence.problems = [_unmasked(problem, part) for part, outcome in own for problem in outcome.problems]
    if aligned := [(reading, part.kept) for part, outcome in own for reading in outcome.aligned]:
        sentence.links = links_of(sentence.source, sentence.target, aligned)
    if sentence.terms:
        _check_terms(sentence, language)
    sentence.score = sum(outcome.score for outcome in outcomes)
    sentence.parts, sentence.tokens, sentence.given = [], [], None


def _check_terms(sentence: Sentence, language: str) -> None:
    """On the whole sentence, since a cut between its parts may go through a term."""
    others = [problem for problem in sentence.problems if problem.kind is not ProblemKind.MISSING_TERM]
    sentence.problems = others + terms.problems(sentence.terms, sentence.target, language)
    if sentence.links:
        places = zip(sentence.terms, terms.places(sentence.terms, sentence.target, language), strict=True)
        pairs = [((term.start, term.end), place) for term, place in places if place]
        sentence.links = pinned(sentence.links, sentence.source, sentence.target, pairs)


def _unmasked(problem: Problem, part: Part) -> Problem:
    spans = {marker(index): span.text for index, span in enumerate(part.kept)}
    return replace(problem, text=spans.get(problem.text, "")) if problem.kind is ProblemKind.MISPLACED_SPAN else problem
