"""The step that fills what was marked, and writes the new target."""

import math
from concurrent.futures import Future
from pathlib import Path

from postedit.actions import Insert
from postedit.wire import translating
from postedit_ensemble import futures
from postedit_ensemble.refine.plan import Filled, Plan
from postedit_ensemble.refine.refiner import Refiner
from postedit_ensemble.runtime import cores
from postedit_ensemble.steps.formats import edited_document
from postedit_ensemble.steps.refine import MODEL_FOLDER, REVISION_FILE, Refinement, spelling_of
from postedit_ensemble.steps.work import Sentence, Tensors, Work
from postedit_ensemble.suggest.pieces import Pieces


class Refine:
    def __init__(self, repository: Path) -> None:
        self._revision = (repository / REVISION_FILE).read_text(encoding="utf-8")
        self._spelling, self._casing = spelling_of(repository), Pieces.of(repository).is_capital_by_place
        self._refiner = Refiner(repository / MODEL_FOLDER, self._spelling, cores())
        plan = Plan.of("Yes", "", [Insert(0)], [], False, self._spelling, self._casing)
        self._refiner.fill(plan, math.inf).result()  # so that Numba compiles before the server is ready

    def __call__(self, inputs: Tensors, _: dict[str, object]) -> Future[Tensors]:
        refinement = Refinement.unpack(inputs)
        return futures.then(
            self._refiner.fill(refinement.plan, refinement.deadline), lambda filled: self._finish(refinement, filled)
        )

    def close(self) -> None:
        self._refiner.engine.close()

    def _finish(self, refinement: Refinement, filled: list[Filled]) -> Tensors:
        target, changes, problems = refinement.plan.finish(filled, self._casing)
        edited, options = Sentence("", target, problems=problems, changes=changes), refinement.options
        document = edited_document(refinement.source, refinement.target, edited, options)
        steps = translating(options, estimate=options.estimate)
        return Work(refinement.deadline, [document], steps, {"refine": self._revision}).pack()
