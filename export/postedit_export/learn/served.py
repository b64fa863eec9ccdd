"""A translation model in int8, with its checks and heads as the server runs them, but in this process."""

import contextlib
import math
import tempfile
from collections.abc import Iterator, Sequence
from itertools import batched
from pathlib import Path

import numpy as np

from postedit.results import SURE
from postedit.wire import TranslateOptions
from postedit_ensemble.arrays import Floats
from postedit_ensemble.context.passes import DocumentTranslator, Outcome, Task
from postedit_ensemble.mt.checks import Brief
from postedit_ensemble.runtime import cores
from postedit_export import translators
from postedit_export.learn.exercises import Exercise
from postedit_export.learn.lessons import LANGUAGES

_AT_ONCE = 500  # documents


class Served:
    def __init__(self, model: DocumentTranslator) -> None:
        self._model, self.vocabulary, self.card = model, model.translator.vocabulary, model.card

    def drafts(self, exercises: Sequence[Exercise]) -> list[Outcome]:
        return [outcome for (outcome,) in self._run([[self._task(exercise)] for exercise in exercises])]

    def texts(self, sources: Sequence[str]) -> list[str]:
        return [outcome.text for outcome in self.drafts([*map(Exercise, sources)])]

    def documents(self, documents: Sequence[Sequence[str]]) -> list[list[str]]:
        found = self._run([[self._task(Exercise(source)) for source in own] for own in documents])
        return [[outcome.text for outcome in own] for own in found]

    def links(self, pairs: Sequence[tuple[str, str]]) -> set[tuple[int, int, int]]:
        """The sure ones, by the index of the pair, the source word and the target word."""
        tasks = [self._task(Exercise(s))._replace(target=tuple(self.vocabulary.target(t))) for s, t in pairs]
        found = [outcome.aligned[0].links for (outcome,) in self._run([[task] for task in tasks], align=True)]
        return {(index, i, j) for index, links in enumerate(found) for i, j, weight in links if weight >= SURE}

    def encodings(self, exercises: Sequence[Exercise]) -> list[Floats]:
        groups = batched((list(self._task(exercise).source) for exercise in exercises), 12)
        encode = self._model.translator.network.encode
        return [states.astype(np.float16) for group in groups for states in encode(list(group))]

    def _task(self, exercise: Exercise) -> Task:
        tokens = self.vocabulary.prompted(exercise.source, exercise.formality)
        return Task(Brief(exercise.source, *LANGUAGES, exercise.formality), tuple(tokens))

    def _run(self, documents: list[list[Task]], align: bool = False) -> Iterator[list[Outcome]]:
        for some in batched(documents, _AT_ONCE):
            parted = [[[task] for task in own] for own in some]
            for own in self._model.translate(parted, TranslateOptions(align=align), math.inf).result():
                yield [outcome for (outcome,) in own]


@contextlib.contextmanager
def served(name: str, adapters: Path | None) -> Iterator[Served]:
    with tempfile.TemporaryDirectory() as folder:
        translators.export(translators.resolve([name], adapters)[0], Path(folder))
        model = DocumentTranslator(Path(folder), cores())
        with contextlib.closing(model.translator.engine):
            yield Served(model)
