"""Our own model's drafts, with the states that it had: what the heads on top of it learn from."""

import contextlib
import math
import pickle
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from itertools import batched
from pathlib import Path

import numpy as np
from rich.progress import track

from postedit_ensemble.arrays import Floats, Ints
from postedit_ensemble.mt.checks import Brief
from postedit_ensemble.mt.translator import Draft, Order, Reading, Translator
from postedit_ensemble.runtime import cores
from postedit_ensemble.search.states import States
from postedit_ensemble.text.words import Span
from postedit_export import builds, translators

_SHARD = 1000


class Drafter:
    """`t5-base` with its adapter. What it works out is kept in a folder, so that a run can be resumed."""

    def __init__(self, translator: Translator, folder: Path) -> None:
        self.translator, self.vocabulary, self._folder = translator, translator.vocabulary, folder

    def drafts(self, sources: Sequence[str]) -> list[Draft]:
        return self._kept("drafts", sources, self._draft)

    def readings(self, pairs: Sequence[tuple[str, str]]) -> list[Reading]:
        return self._kept("readings", pairs, self._read)

    def encodings(self, sources: Sequence[str]) -> list[Floats]:
        return self._kept("encodings", sources, self._encode)

    def labels(self, text: str, spans: Mapping[Span, int], rest: int, size: int, is_source: bool = True) -> Ints:
        """For each of a text's states, the label of the span that its piece lies in."""
        labels, before = np.full(size, rest), len(self.vocabulary.card.prompts[""]) if is_source else 1
        for (start, end), label in spans.items():
            first, last = (before + len(self.vocabulary.source(own)) for own in (text[:start].rstrip(), text[:end]))
            labels[first:last] = label
        return labels

    def _encode(self, sources: Sequence[str]) -> list[Floats]:
        groups = [[self.vocabulary.prompted(source) for source in group] for group in batched(sources, 12)]
        with ThreadPoolExecutor(cores()) as pool:
            return [
                own.astype(np.float16) for group in pool.map(self.translator.network.encode, groups) for own in group
            ]

    def _draft(self, sources: Sequence[str]) -> list[Draft]:
        orders = [Order(Brief(source, "en", "de"), self.vocabulary.prompted(source)) for source in sources]
        drafts = map(Future[Draft].result, self.translator.translate(orders, 1, math.inf))
        return [replace(draft, readings=[_narrow(reading) for reading in draft.readings]) for draft in drafts]

    def _read(self, pairs: Sequence[tuple[str, str]]) -> list[Reading]:
        known = [(self.vocabulary.prompted(source), tuple(self.vocabulary.target(target))) for source, target in pairs]
        orders = [Order(Brief("", "en", "de"), source, target=target) for source, target in known]
        return [_narrow(draft.result().readings[0]) for draft in self.translator.translate(orders, 1, math.inf)]

    def _kept[Item, Result](
        self, name: str, items: Sequence[Item], work: Callable[[Sequence[Item]], list[Result]]
    ) -> list[Result]:
        results = []
        for shard in track(list(batched(items, _SHARD)), name.title()):
            path = self._folder / f"{name}-{builds.digest([self.vocabulary.card.revisions['mt'], repr(shard)])}"
            if not path.exists():
                path.with_suffix(".partial").write_bytes(pickle.dumps(work(shard)))
                path.with_suffix(".partial").replace(path)
            results += pickle.loads(path.read_bytes())
        return results


@contextlib.contextmanager
def drafter(checkpoint: Path) -> Iterator[Drafter]:
    """Works beside the checkpoint, and with the `t5-base` adapter that is there, if one is."""
    (folder := checkpoint.with_name("drafts")).mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as exported:
        translators.resolve(["t5-base"], checkpoint.parent)[0].export(Path(exported))
        translator = Translator(Path(exported), cores())
        with contextlib.closing(translator.engine):
            yield Drafter(translator, folder)


def _narrow(reading: Reading) -> Reading:
    states = reading.states
    return reading._replace(states=States(states.source.astype(np.float16), states.target.astype(np.float16)))
