"""Documents in two passes: every sentence alone, and then again the few that their context changes.

Context is read from the first pass, so no sentence waits for another, and each depends on just the three before it.
"""

import math
from collections.abc import Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from postedit.results import Problem
from postedit.wire import TranslateOptions
from postedit_ensemble import futures
from postedit_ensemble.align import aligner, links
from postedit_ensemble.arrays import Floats
from postedit_ensemble.context import han
from postedit_ensemble.context.guard import is_regendered
from postedit_ensemble.mt.checks import Brief
from postedit_ensemble.mt.translator import Draft, Order, Translator

_PARTS = 2  # the last of a long sentence, which later ones attend to


class Task(NamedTuple):
    """One part of a sentence. With a target, it is read and not translated."""

    brief: Brief
    source: tuple[int, ...]
    target: tuple[int, ...] | None = None


@dataclass(frozen=True)
class Outcome:
    """A draft, with as little of its states as is still needed."""

    text: str
    problems: list[Problem]
    score: float = 0.0
    aligned: tuple[links.Aligned, ...] = ()
    memory: Floats | None = None
    states: Floats | None = None
    source: tuple[int, ...] = ()  # the tokens that have those states


type Document[Item] = list[list[Item]]  # the parts of each sentence


class DocumentTranslator:
    def __init__(self, folder: Path, threads: int) -> None:
        self.translator = translator = Translator(folder, threads)
        self.card = translator.vocabulary.card
        self._aligner = aligner.Aligner.load(folder / aligner.FILE)
        self._han = han.Han.load(folder / han.FILE) if (folder / han.FILE).exists() else None
        # So that Numba compiles before the server is ready.
        translator.translate([Order(Brief("1", "", ""), [self.card.end])], 1, math.inf)[0].result()

    def translate(
        self, documents: list[Document[Task]], options: TranslateOptions, deadline: float
    ) -> Future[list[Document[Outcome]]]:
        """What a request repeats is translated once."""
        remembered = {task for own in documents if len(own) > 1 for sentence in own for task in sentence}
        tasks = list(dict.fromkeys(task for own in documents for sentence in own for task in sentence))
        outcomes = [
            futures.then(draft, partial(self._outcome, options.align, options.context and task in remembered))
            for task, draft in zip(
                tasks, self._drafts([(task, None) for task in tasks], options, deadline), strict=True
            )
        ]
        second = partial(self._second_pass, documents, options, deadline)
        return futures.then(futures.gather(outcomes), lambda found: second(dict(zip(tasks, found, strict=True))))

    def _second_pass(
        self, documents: list[Document[Task]], options: TranslateOptions, deadline: float, alone: dict[Task, Outcome]
    ) -> Future[list[Document[Outcome]]]:
        outcomes = [[[alone[task] for task in sentence] for sentence in own] for own in documents]
        places, again = [], []
        for document, found in zip(documents, outcomes, strict=True):
            memories: list[Floats] = []
            for tasks, sentence in zip(document, found, strict=True):
                for place, (task, outcome) in enumerate(zip(tasks, sentence, strict=True)):
                    if (changed := self._in_context(outcome, memories)) is not None:
                        places.append((sentence, place))
                        again.append((task._replace(source=outcome.source), changed))
                if own := [outcome.memory for outcome in sentence if outcome.memory is not None]:
                    memories = [*memories, np.concatenate(own[-_PARTS:], dtype=np.float32)][-han.SENTENCES :]

        def finish(drafts: list[Draft]) -> list[Document[Outcome]]:
            for (sentence, place), (task, _), draft in zip(places, again, drafts, strict=True):
                first, is_given = sentence[place], task.target is not None
                if is_given or (set(draft.problems) <= set(first.problems) and is_regendered(first.text, draft.text)):
                    sentence[place] = self._outcome(options.align, False, draft)
            return outcomes

        return futures.then(futures.gather(self._drafts(again, options, deadline)), finish)

    def _in_context(self, outcome: Outcome, memories: list[Floats]) -> Floats | None:
        if self._han and memories and outcome.states is not None:
            return self._han.in_context(outcome.states.astype(np.float32), memories)
        return None

    def _drafts(
        self, tasks: Sequence[tuple[Task, Floats | None]], options: TranslateOptions, deadline: float
    ) -> list[Future[Draft]]:
        orders = [Order(task.brief, list(task.source), states, task.target) for task, states in tasks]
        return self.translator.translate(orders, options.beam, deadline)

    def _outcome(self, align: bool, remember: bool, draft: Draft) -> Outcome:
        found = [links.aligned(own, self._aligner, self.translator.vocabulary) for own in draft.readings if align]
        kept: list[Any] = []
        if remember and self._han and draft.readings:
            states = [reading.states for reading in draft.readings]
            kept.append(self._han.remember(states).astype(np.float16))
            kept += [states[0].source.astype(np.float16), tuple(draft.readings[0].source)] * (
                len(states) == 1
            )  # not of halves
        return Outcome(draft.text, draft.problems, draft.score, tuple(found), *kept)
