"""Trains the refiner."""

import random
from collections import defaultdict
from pathlib import Path

import torch

from postedit_ensemble.refine.template import Spelling
from postedit_ensemble.text.typography import plain
from postedit_export.bases import T5
from postedit_export.corpora import mlqe, parallel
from postedit_export.t5_tokens import t5_tokenizer
from postedit_export.train import loop, refine_data
from postedit_export.train.dual_encoder import DualEncoder
from postedit_export.train.refine_data import Triplet
from postedit_export.translators import adapter_file
from postedit_export.weights import Weights

SEED, STEPS, RATE, BATCH_PIECES = 1, 650, 1.5e-3, 900
CORPORA = (  # those with several translations of one source
    *(f"newstest2019-{name}" for name in ("ende", "ende.ntrex", "ende.google-ar")),
    *(f"newstest2020-{name}" for name in ("ende", "ende.refB")),
    *(f"newstest2021-{name}" for name in ("ende", "ende.refC", "ende.refD")),
    *(f"generaltest2022-{name}" for name in ("ende", "ende.refB")),
    *("mt-geneval-sentences", "chat-bcontrast", "tatoeba"),
)


def triplets(data: Path) -> list[Triplet]:
    """Real drafts with their post-edits, and translations that each stand in as the draft of another."""
    targets = defaultdict(list)
    for source, target in dict.fromkeys(
        (plain(s), plain(t)) for n in CORPORA for s, t in parallel.read(data, "train", n)
    ):
        if 50 < len(source) < 170 and 0.7 * len(source) - 8 < len(target) < 1.7 * len(source) + 8:
            targets[source].append(target)
    found = [(source, *pair) for source, own in targets.items() for pair in zip(own, own[1:3] + own[:1], strict=False)]
    found += [(plain(i.source), plain(i.target), plain(i.post_edit)) for i in mlqe.read(data, "en-de-wmt20", "train")]
    return [(source, draft, reference) for source, draft, reference in found if draft != reference]


def train(data: Path, output: Path, checkpoint: Path) -> None:
    torch.manual_seed(SEED)
    base = T5["t5-small"].fetch()
    schedule = refine_data.batches(triplets(data), Spelling(t5_tokenizer(base)), BATCH_PIECES, random.Random(SEED))
    model = DualEncoder(Weights(base, adapter_file("t5-small", None)))
    loop.fit(model, schedule[:STEPS], RATE, checkpoint)
    loop.save_adapter(model.adapter(), output)
