"""Adapts quality estimation to the drafts that a user's editors have corrected."""

import random
from pathlib import Path

import torch

from postedit_ensemble.qe.pairs import PairTokenizer
from postedit_export.bases import XLMR, XLMR_PIECES
from postedit_export.corpora import planted
from postedit_export.learn.lessons import Edit
from postedit_export.train import loop, reference
from postedit_export.train.qe_data import Example, labelled
from postedit_export.translators import adapter_file

SEED, EPOCHS, RANK, RATE, BATCH_PIECES = 1, 1, 8, 7e-4, 450
ADAPTED = r"encoder\.layer\.([89]|1[01])\..*(query|key|value|dense)"
MOST = 3000  # edits
REHEARSED = 0.15  # general pairs for each edit
_EACH_ERROR = 12


def train(edits: list[Edit], general: list[planted.Pair], output: Path) -> None:
    """On general drafts, sound or with a planted error, the model is held to its own earlier estimates."""
    torch.manual_seed(SEED)
    rng, shipped = random.Random(SEED), adapter_file("qe", None)
    tokenize, model = PairTokenizer(XLMR.file(XLMR_PIECES)), reference.estimator(shipped).to(loop.DEVICE)
    model.roberta.set_attn_implementation("eager")
    loop.add_adapters(model.roberta, RANK, ADAPTED)
    spoilt = [(s, t) for kind in planted.KINDS for s, _, t in planted.plant(general, kind, _EACH_ERROR, rng)]
    pairs = [*spoilt, *rng.sample(general, min(len(general), len(spoilt)))]
    rehearsed = model.relabelled(sorted((labelled(tokenize, s, t, t) for s, t in pairs), key=_size))
    examples = [labelled(tokenize, edit.source, edit.draft, edit.target) for edit in edits]
    examples = [example for example in examples if example.words and len(example.pair.windows) == 1]
    epochs = loop.epochs(examples, EPOCHS, rehearsed, REHEARSED, rng)
    schedule = [batch for epoch in epochs for batch in loop.batches(epoch, _size, BATCH_PIECES, rng)]
    loop.fit(model, schedule, RATE, output.with_suffix(".checkpoint"))
    loop.save_adapter(loop.on_top_of(shipped, loop.adapter_tensors(model)), output)


def _size(example: Example) -> int:
    return len(example.pair.windows[0].ids)
