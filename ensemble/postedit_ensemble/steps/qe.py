"""The step that scores each sentence, through the QE encoder model."""

from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import Future
from pathlib import Path

import numpy as np

from postedit_ensemble import futures
from postedit_ensemble.arrays import Floats
from postedit_ensemble.qe.pairs import Pair, PairTokenizer
from postedit_ensemble.qe.scores import TRAINED_PAIR, score
from postedit_ensemble.runtime import cores
from postedit_ensemble.steps.pool import Pool
from postedit_ensemble.steps.work import Sentence, Tensors, Work

TOKENIZER_FILE, REVISION_FILE = "qe/1/tokenizer.json", "qe/1/revision.txt"
MAX_WAITING = 10_000  # calls of the encoder
_CHUNK_PIECES = 256

Ids = tuple[int, ...]


class Estimate:
    def __init__(self, repository: Path, infer: Callable[[str, Tensors], Tensors]) -> None:
        self._tokenize = PairTokenizer(repository / TOKENIZER_FILE)
        self._revision = (repository / REVISION_FILE).read_text(encoding="utf-8")
        self._infer = infer
        self._callers = Pool(cores() + 1, MAX_WAITING, "estimates")  # one more, to cover the time in transit

    def __call__(self, inputs: Tensors, _: dict[str, object]) -> Tensors | Future[Tensors]:
        work = Work.unpack(inputs)
        if not work.options.estimate or work.options.pair != TRAINED_PAIR:
            return {"done": inputs["work"]}
        work.models["qe"] = self._revision
        pairs = [(s, self._tokenize(s.source, s.target)) for s in work.sentences if s.to_estimate]
        chunks = _chunks({tuple(window.ids) for _, pair in pairs for window in pair.windows})
        calls = self._callers.map(self._encode, chunks, work.deadline)
        return futures.then(futures.gather(calls), lambda found: _finish(work, pairs, found))

    def close(self) -> None:
        self._callers.close()

    def _encode(self, chunk: list[Ids]) -> dict[Ids, Floats]:
        return dict(zip(chunk, self._infer("qe_encoder", {"ids": np.array(chunk)})["logits"], strict=True))


def _chunks(windows: set[Ids]) -> list[list[Ids]]:
    """Only windows of one length share a call. Padding would cost time, and let a score depend on its batch."""
    by_length = defaultdict(list)
    for ids in windows:
        by_length[len(ids)].append(ids)
    sizes = {length: max(1, _CHUNK_PIECES // length) for length in sorted(by_length, reverse=True)}
    return [by_length[n][at : at + size] for n, size in sizes.items() for at in range(0, len(by_length[n]), size)]


def _finish(work: Work, pairs: list[tuple[Sentence, Pair]], found: list[dict[Ids, Floats]]) -> Tensors:
    logits = {ids: rows for chunk in found for ids, rows in chunk.items()}
    for sentence, pair in pairs:
        sentence.scores = score(pair, [logits[tuple(window.ids)] for window in pair.windows])
    return work.pack()
