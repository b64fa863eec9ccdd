"""Trains the context layers: first what a gender does to a state, then which piece is to get which."""

import random
from functools import cache
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy, pad

from postedit_ensemble.arrays import Floats, Ints
from postedit_ensemble.context.han import WIDTH, Han
from postedit_ensemble.heads import BARRED
from postedit_ensemble.search.states import States
from postedit_export.train import genders, loop
from postedit_export.train.context_data import SHUT, UNKNOWN, Corpus, Example, kinds
from postedit_export.train.drafts import Drafter, drafter
from postedit_export.train.heads import Learner, padding, stacked

SEED, EPOCHS, RATE, BATCH_PIECES, DROPOUT = 1, 3, 2e-3, 1300, 0.25

_OTHER = 5  # the kind of word after the three genders of things and the two of people

type Sentence = tuple[States, Ints, Ints]  # with the kind of each piece on either side
type Encoded = tuple[list[Sentence], Floats, Ints]  # the sentences before, the source's states and each one's label


def train(data: Path, output: Path, checkpoint: Path) -> None:
    torch.manual_seed(SEED)
    rng = random.Random(SEED)
    with drafter(checkpoint) as model:
        corpus = Corpus(data, model, rng)
        changes = genders.learn(corpus, model, checkpoint.with_stem("genders"), rng)
        attention = learn_attention(corpus, model, checkpoint, rng)
    loop.save_adapter(changes | attention, output)


def learn_attention(corpus: Corpus, model: Drafter, checkpoint: Path, rng: random.Random) -> dict[str, Tensor]:
    states = {source: reading.states.source for source, reading in corpus.readings.items()}
    epochs = [corpus.epoch() for _ in range(EPOCHS)]
    new = list(dict.fromkeys(example.source for example in epochs[0] if example.source not in states))
    states |= dict(zip(new, model.encodings(new), strict=True))

    @cache
    def sentence(source: str) -> Sentence:
        own, (cues, things) = corpus.readings[source].states, kinds(line := lines[source])
        sides = (
            model.labels(source, cues, _OTHER, len(own.source)),
            model.labels(line.target, things, _OTHER, len(own.target), False),
        )
        return own, *sides

    def encoded(example: Example) -> Encoded:
        labels = model.labels(example.source, example.labels, SHUT, len(states[example.source]))
        return [sentence(line.source) for line in example.before], states[example.source], labels

    def size(example: Encoded) -> int:
        return len(example[0]) * max(len(own[0].target) for own in example[0]) + len(example[1]) // 2

    lines = {line.source: line for epoch in epochs for example in epoch for line in example.before}
    schedule = [batch for epoch in epochs for batch in loop.batches([*map(encoded, epoch)], size, BATCH_PIECES, rng)]
    some = [reading.states for reading in rng.sample(list(corpus.readings.values()), 500)]
    source, target = np.concatenate([own.source for own in some]), np.concatenate([own.target for own in some])
    layers = Han.LAYERS | {"probe": (2 * WIDTH, _OTHER + 1)}
    learner = Learner(Han, layers, {"source": source, "piece": source, "target": target}, _loss, DROPOUT)
    loop.fit(learner, schedule, RATE, checkpoint)
    return {name: tensor for name, tensor in learner.tensors().items() if not name.startswith("probe")}


def _loss(han: Han, batch: list[Encoded]) -> Tensor:
    """The memory is also to show which words have a gender: that teaches far more for each sentence read."""
    sentences, *known = zip(*(sentence for before, _, _ in batch for sentence in before), strict=True)
    sides = [states.source for states in sentences], [states.target for states in sentences]
    memory = han.memory(*map(stacked, sides))
    wanted = torch.cat([stacked(side, -100) for side in known], dim=1).flatten()
    weights = torch.tensor([1] * _OTHER + [0.2], device=loop.DEVICE)
    shown = cross_entropy(han.linear("probe", memory).flatten(0, 1).float(), wanted, weights)
    memory = pad(memory, (0, 0, 0, 0, 1, 0))  # the first stands for no sentence
    barred = pad(torch.cat([padding(side) for side in sides], dim=1), (0, 0, 1, 0), value=BARRED)
    counts = np.array([len(before) for before, _, _ in batch])
    places = stacked(np.split(np.arange(counts.sum()) + 1, counts.cumsum()[:-1]))
    gates, found = han.logits(stacked([states for _, states, _ in batch]), memory[places], barred[places])
    labels = stacked([own for _, _, own in batch], UNKNOWN)
    is_known, is_open = labels != UNKNOWN, labels >= 0
    loss = binary_cross_entropy_with_logits(gates[is_known].float(), is_open[is_known].float(), reduction="sum")
    return 2 * shown + (loss + cross_entropy(found[is_open].float(), labels[is_open], reduction="sum")) / len(batch)
