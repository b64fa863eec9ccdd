"""The step that scores each sentence, with XLM-R and a small translation model."""

import math
from concurrent.futures import Future
from dataclasses import replace
from functools import partial
from pathlib import Path

import msgspec

from postedit import batching
from postedit_ensemble import futures
from postedit_ensemble.arrays import Floats
from postedit_ensemble.models import open_encoder
from postedit_ensemble.qe.blend import Blend
from postedit_ensemble.qe.likelihood import Likelihood, Reader
from postedit_ensemble.qe.pairs import Pair, PairTokenizer
from postedit_ensemble.qe.scores import TRAINED_PAIR, score
from postedit_ensemble.runtime import cores, working
from postedit_ensemble.steps.pool import Pool
from postedit_ensemble.steps.work import Sentence, Tensors, Work
from postedit_ensemble.suggest.pieces import END, PIECES_FILE, START
from postedit_ensemble.text.protect import without_tags

REVISION_FILE, BLEND_FILE = "qe/1/revision.txt", "qe/1/blend.json"
ENCODER_FOLDER, TRANSLATOR_FOLDER = "qe/1/encoder", "qe/1/translator"
_AT_ONCE = 256  # pieces

Ids = tuple[int, ...]


class Estimate:
    def __init__(self, repository: Path) -> None:
        self._tokenize = PairTokenizer(repository / PIECES_FILE)
        self._revision = (repository / REVISION_FILE).read_text(encoding="utf-8")
        self._encoder, self._pool = open_encoder(repository / ENCODER_FOLDER), Pool(cores())
        self._blend = msgspec.json.decode((repository / BLEND_FILE).read_bytes(), type=Blend)
        self._reader = Reader(repository / TRANSLATOR_FOLDER, cores())
        self._reader.read([("Yes", "Ja")], math.inf).result()  # so that Numba compiles before the server is ready
        self._encode([(START, END)])

    def __call__(self, inputs: Tensors, _: dict[str, object]) -> Tensors | Future[Tensors]:
        work = Work.unpack(inputs)
        if not work.options.estimate or work.options.pair != TRAINED_PAIR:
            return {"done": inputs["work"]}
        work.models["qe"] = self._revision
        pairs = [(s, self._tokenize(s.source, s.target)) for s in work.sentences if s.has_words and not s.scores]
        windows = list({tuple(window.ids) for _, pair in pairs for window in pair.windows})
        chunks = [[windows[at] for at in own] for own in batching.groups([len(ids) for ids in windows], _AT_ONCE)]
        calls = self._pool.map(self._encode, chunks, work.deadline)
        read = self._reader.read([(sentence.source, sentence.target) for sentence, _ in pairs], work.deadline)
        encoded = futures.gather(calls)
        return futures.then(read, lambda read: futures.then(encoded, partial(self._finish, work, pairs, read)))

    def close(self) -> None:
        self._pool.close()
        self._reader.engine.close()

    def _encode(self, chunk: list[Ids]) -> dict[Ids, Floats]:
        with working():
            return dict(zip(chunk, self._encoder.heads(chunk), strict=True))

    def _finish(
        self, work: Work, pairs: list[tuple[Sentence, Pair]], read: list[Likelihood], found: list[dict[Ids, Floats]]
    ) -> Tensors:
        logits = {ids: rows for chunk in found for ids, rows in chunk.items()}
        for (sentence, pair), likelihood in zip(pairs, read, strict=True):
            scores = score(pair, [logits[tuple(window.ids)] for window in pair.windows])
            sentence.scores = self._blend(scores, pair.words, likelihood)
            if _has_words(sentence.source) and not _has_words(sentence.target):  # tags or emoji are all that is left
                sentence.scores = replace(sentence.scores, hter=1.0)
        return work.pack()


def _has_words(text: str) -> bool:
    return any(map(str.isalnum, without_tags(text)))
