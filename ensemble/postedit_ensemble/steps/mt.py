"""The step that gives each sentence its target."""

import math
from concurrent.futures import Future
from dataclasses import replace
from pathlib import Path

from postedit.errors import Overloaded
from postedit.results import Problem, ProblemKind
from postedit.wire import TranslateOptions
from postedit_ensemble import futures
from postedit_ensemble.mt.checks import Brief
from postedit_ensemble.mt.translator import Draft, Translator
from postedit_ensemble.mt.vocabulary import model_folders
from postedit_ensemble.runtime import cores
from postedit_ensemble.steps.work import Tensors, Work
from postedit_ensemble.text.parts import Part, target_of
from postedit_ensemble.text.protect import marker

MAX_WAITING = 10_000  # sentences; Triton's own queue limit cannot hold for a model that answers later


class Translate:
    def __init__(self, repository: Path) -> None:
        self._translators = {pair: Translator(folder, cores()) for pair, folder in model_folders(repository).items()}
        for translator in self._translators.values():  # so that Numba compiles before the server is ready
            end = translator.vocabulary.card.end
            translator.translate([(Brief("1", "", ""), [end])], 1, math.inf)[0].result()

    def __call__(self, inputs: Tensors, _: dict[str, object]) -> Future[Tensors]:
        work = Work.unpack(inputs)
        translator, options = self._translators[work.options.pair], work.options
        if (waiting := translator.engine.waiting) >= MAX_WAITING:
            raise Overloaded(f"{waiting:,} sentences are waiting; try again shortly")
        work.models["mt"] = translator.vocabulary.card.revision
        # A sentence that a document repeats is translated once.
        tokens = {
            _brief(part, options): ids
            for sentence in work.sentences
            for part, ids in zip(sentence.parts, sentence.tokens, strict=True)
            if part.has_words
        }
        drafts = futures.gather(translator.translate(list(tokens.items()), options.beam, work.deadline))
        return futures.then(drafts, lambda drafts: _finish(work, dict(zip(tokens, drafts, strict=True))))

    def metrics(self) -> dict[str, int]:
        engines = [translator.engine for translator in self._translators.values()]
        return {
            "postedit_mt_steps_total": sum(engine.steps for engine in engines),
            "postedit_mt_rows_total": sum(engine.rows for engine in engines),
            "postedit_mt_waiting": sum(engine.waiting for engine in engines),
        }

    def close(self) -> None:
        for translator in self._translators.values():
            translator.engine.close()


def _brief(part: Part, options: TranslateOptions) -> Brief:
    ordered = tuple(marker(index) for index, span in enumerate(part.kept) if span.is_ordered)
    return Brief(part.text, options.source_lang, options.target_lang, options.formality, ordered)


def _finish(work: Work, drafts: dict[Brief, Draft]) -> Tensors:
    for sentence in work.sentences:
        if parts := sentence.parts:
            own = [drafts.get(_brief(part, work.options), Draft(part.text, [])) for part in parts]
            sentence.target = target_of(sentence.source, parts, [d.text for d in own], work.options.target_lang)
            sentence.problems = [_unmasked(p, part) for part, d in zip(parts, own, strict=True) for p in d.problems]
            sentence.parts, sentence.tokens = [], []
    return work.pack()


def _unmasked(problem: Problem, part: Part) -> Problem:
    spans = {marker(index): span.text for index, span in enumerate(part.kept)}
    return replace(problem, text=spans.get(problem.text, "")) if problem.kind is ProblemKind.MISPLACED_SPAN else problem
