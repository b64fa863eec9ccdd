"""Trains the monolingual post-editor."""

import random
import tempfile
from concurrent.futures import ThreadPoolExecutor
from itertools import batched
from pathlib import Path

import numpy as np
import torch
from rich.progress import track
from torch import Tensor
from torch.nn.functional import nll_loss

from postedit_ensemble.ape.edits import EDITS
from postedit_ensemble.ape.reader import Reader
from postedit_ensemble.ape.tagger import Tagger
from postedit_ensemble.arrays import Floats, Ints
from postedit_ensemble.runtime import cores
from postedit_ensemble.suggest.pieces import Pieces
from postedit_export.bases import XLMR, XLMR_PIECES
from postedit_export.graphs import xlmr
from postedit_export.train import ape_data, loop
from postedit_export.train.drafts import drafter
from postedit_export.train.heads import Learner, padding, stacked

SEED, RATE, BATCH_WORDS, DROPOUT, EPOCHS = 1, 1.5e-3, 900, 0.15, 3

type Encoded = tuple[Floats, Floats, Ints]  # the states of the words and of those before, and each word's edit


def train(data: Path, output: Path, checkpoint: Path) -> None:
    torch.manual_seed(SEED)
    rng = random.Random(SEED)
    with drafter(checkpoint) as model:
        real, planted = ape_data.examples(data, model, rng)
    states = read(list(dict.fromkeys(text for own in real + planted for text in (own.earlier, own.draft))))
    loop.save_adapter(learn(real + planted, states, checkpoint, rng), output)


def read(texts: list[str]) -> dict[str, Floats]:
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(cores()) as pool:
        xlmr.export(XLMR.fetch(), None, Path(folder))
        reader, groups = Reader(Path(folder), Pieces(XLMR.file(XLMR_PIECES))), [*map(list, batched(texts, 8))]
        found = track(pool.map(reader.read, groups), "Reading", len(groups))
        return dict(zip(texts, (own.astype(np.float16) for group in found for own in group), strict=True))


def learn(
    examples: list[ape_data.Example], states: dict[str, Floats], checkpoint: Path, rng: random.Random
) -> dict[str, Tensor]:
    labels = [np.array([EDITS.index(edit) for edit in own.edits]) for own in examples]
    encoded = [(states[own.draft], states[own.earlier], ids) for own, ids in zip(examples, labels, strict=True)]
    sample = np.concatenate([words for words, _, _ in rng.sample(encoded, 500)])
    learner = Learner(Tagger, Tagger.LAYERS, {"word": sample, "earlier": sample}, _loss, DROPOUT)
    counts = np.bincount(np.concatenate(labels), minlength=len(EDITS)) + 1
    learner.get_parameter("edit_bias").data = torch.from_numpy(np.log(counts / counts.sum())).float()

    def size(own: Encoded) -> int:  # so that those with no sentence before share their batches
        return len(own[0]) + 8 * -(-len(own[1]) // 16)

    schedule = [batch for _ in range(EPOCHS) for batch in loop.batches(encoded, size, BATCH_WORDS, rng)]
    loop.fit(learner, schedule, RATE, checkpoint)
    return learner.tensors()


def _loss(tagger: Tagger, batch: list[Encoded]) -> Tensor:
    words, earlier, labels = zip(*batch, strict=True)
    scores = tagger.scores(stacked(words), stacked(earlier), torch.cat([padding(words), padding(earlier)], dim=1))
    return nll_loss(scores.flatten(0, 1).float(), stacked(labels, -100).flatten())
