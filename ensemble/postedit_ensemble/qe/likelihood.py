"""How likely a small translation model finds each piece of a target. It is QE's own, whichever model translates."""

from concurrent.futures import Future
from dataclasses import dataclass
from itertools import accumulate, pairwise
from pathlib import Path

import numpy as np
import regex
from tokenizers import Tokenizer

from postedit_ensemble import futures
from postedit_ensemble.arrays import Floats
from postedit_ensemble.models import open_network
from postedit_ensemble.mt.vocabulary import TOKENIZER_FILE
from postedit_ensemble.refine.template import END, Spelling
from postedit_ensemble.refine.units import Unit, read
from postedit_ensemble.refine.windows import Window, windows
from postedit_ensemble.search.batch import Job
from postedit_ensemble.search.engine import Engine
from postedit_ensemble.search.forced import Forced
from postedit_ensemble.text.words import Span


@dataclass(frozen=True)
class Likelihood:
    spans: list[Span]  # of each piece's word. The last piece is the end of the text
    costs: Floats  # minus its log-probability


class Reader:
    def __init__(self, folder: Path, threads: int) -> None:
        self._spelling = Spelling(Tokenizer.from_file(str(folder / TOKENIZER_FILE)))
        self.engine = Engine(open_network(folder), threads)

    def read(self, pairs: list[tuple[str, str]], deadline: float) -> Future[list[Likelihood]]:
        prepared = [self._prepare(source, target, deadline) for source, target in pairs]
        self.engine.submit([job for jobs, _ in prepared for job in jobs])
        return futures.gather([found for _, found in prepared])

    def _prepare(self, source: str, target: str, deadline: float) -> tuple[list[Job[list[float]]], Future[Likelihood]]:
        units, jobs, spans = read(target), [], []
        found = windows(units, source, target, self._spelling, lambda unit: not unit.silent)
        for window in found:
            tokens, own = self._spelt(window, units)
            spans += own
            jobs.append(Job(window.source, Forced(tokens + [END] * (window is found[-1])), deadline))

        def joined(parts: list[list[float]]) -> Likelihood:
            scores = np.array([score for part in parts for score in part] or [0], np.float32).clip(max=0)
            return Likelihood([*spans, (len(target), len(target) + 1)], -scores)

        return jobs, futures.then(futures.gather([job.result for job in jobs]), joined)

    def _spelt(self, window: Window, units: list[Unit]) -> tuple[list[int], list[Span]]:
        """As running text, in which one piece may span two signs, and the words that each piece touches."""
        text, owners = "", []
        for word, at in zip(window.words, window.units, strict=True):
            own = word.text.lstrip() if text and units[at - 1].opens and not units[at - 1].silent else word.text
            text += own
            owners += [units[at].span or (0, 0)] * len(own)
        tokens = [token for run in regex.findall(r" ?[^ ]+", text) for token in self._spelling.word(run)]
        edges = [0, *accumulate(len(self._spelling.decode((token,))) for token in tokens)]
        last = len(owners) - 1
        return tokens, [(owners[min(a, last)][0], owners[min(b - 1, last)][1]) for a, b in pairwise(edges)]
