"""Adapts the translator's decoder. The encoder stays, so its states are worked out once, and the heads still fit."""

import random
from dataclasses import dataclass, replace
from itertools import batched
from pathlib import Path

import torch
from safetensors.numpy import load_file
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, kl_div

from postedit_ensemble.arrays import Floats
from postedit_export.bases import Base
from postedit_export.learn import exercises
from postedit_export.learn.exercises import Exercise
from postedit_export.learn.lessons import Lesson
from postedit_export.learn.served import Served
from postedit_export.train import loop, reference
from postedit_export.train.heads import padding, stacked
from postedit_export.translators import adapter_file

SEED, RANK, RATE, BATCH_PIECES = 1, 16, 2e-3, 280
MOST_EPOCHS, ENOUGH = 4, 6000  # a large memory needs fewer epochs to give so many examples
REHEARSED, REHEARSAL_WEIGHT = 0.3, 2  # exercises for each lesson, and what a piece of one counts for
KEPT = 0.75  # of the update (Wortsman et al. 2022). All of it fits the lessons too closely, and costs general text
_EACH_SKILL = 30  # exercises in general text, and as many in the user's
_FROZEN = 1 / 4  # of the layers, from the bottom


@dataclass(frozen=True)
class Example:
    states: Floats  # the encoder's
    target: list[int]
    is_rehearsed: bool = False
    before: Tensor | None = None  # the decoder's last states, before it has learned


class Decoder(nn.Module):
    """Learns a lesson's target. On an exercise it is held to its own earlier distribution (Khayrallah et al. 2018)."""

    def __init__(self, base: Base, pieces: list[int]) -> None:
        super().__init__()
        t5 = reference.translator(base.fetch(), adapter_file(base.name, None))
        t5.set_attn_implementation("eager")
        self.decoder, table = t5.decoder, t5.shared.weight.detach()
        layers = "|".join(map(str, range(int(_FROZEN * t5.config.num_layers), t5.config.num_layers)))
        loop.add_adapters(self.decoder, RANK, rf"block\.({layers})\..*\.(q|k|v|o|wi|wo)")
        self.output = nn.Linear(table.shape[1], len(pieces), bias=False).requires_grad_(False)
        # Softmax ignores what the rows share, which in bf16 would drown the rest.
        self.output.weight.copy_((table[pieces] - table[pieces].mean(0)) * table.shape[1] ** -0.5)
        self._columns = {piece: column for column, piece in enumerate(pieces)}

    def states(self, batch: list[Example]) -> list[Tensor]:
        sources = [example.states for example in batch]
        found = self.decoder(
            input_ids=loop.padded([[0, *example.target[:-1]] for example in batch], 0),
            encoder_hidden_states=stacked(sources),
            encoder_attention_mask=padding(sources) == 0,
            use_cache=False,
        ).last_hidden_state
        return [own[: len(example.target)] for own, example in zip(found, batch, strict=True)]

    def forward(self, batch: list[Example]) -> Tensor:
        logits = self.output(torch.cat(self.states(batch))).float()  # [pieces, columns]
        tensor = logits.new_tensor
        is_rehearsed = tensor([example.is_rehearsed for example in batch for _ in example.target]).bool()
        wanted = tensor([self._columns[piece] for example in batch for piece in example.target]).long()
        loss = cross_entropy(logits[~is_rehearsed], wanted[~is_rehearsed], reduction="sum")
        if before := [example.before for example in batch if example.before is not None]:
            old, new = self.output(torch.cat(before)).float().log_softmax(1), logits[is_rehearsed].log_softmax(1)
            loss = loss + REHEARSAL_WEIGHT * kl_div(new, old, reduction="sum", log_target=True)
        return loss / BATCH_PIECES


def examples(shipped: Served, lessons: list[Lesson]) -> list[Example]:
    """Exercises in the user's own sentences keep a glossary and a form of address stronger than what is learned."""
    rng, general = random.Random(SEED), exercises.rehearsal()
    rehearsed = [*map(Exercise, general)]
    for sources in (general, [lesson.source for lesson in lessons]):
        for own, share in (
            (exercises.with_formality(sources, "informal"), 1),
            (exercises.with_formality(sources, "formal"), 1 / 3),
            (exercises.with_terms(sources, rng), 1),
            (exercises.with_markers(sources, rng), 1 / 3),
        ):
            rehearsed += rng.sample(own, min(len(own), round(share * _EACH_SKILL)))
    targets = [*(lesson.target for lesson in lessons), *(draft.text for draft in shipped.drafts(rehearsed))]
    states = shipped.encodings([*(Exercise(lesson.source) for lesson in lessons), *rehearsed])
    return [
        Example(own, [*shipped.vocabulary.target(target), shipped.card.end], index >= len(lessons))
        for index, (own, target) in enumerate(zip(states, targets, strict=True))
    ]


def train(base: Base, examples: list[Example], output: Path) -> None:
    torch.manual_seed(SEED)
    rng, shipped = random.Random(SEED), adapter_file(base.name, None)
    lessons = [example for example in examples if not example.is_rehearsed]
    rehearsed = sorted((example for example in examples if example.is_rehearsed), key=_size)
    shortlist = {*load_file(shipped)["shortlist"].tolist(), *(piece for e in lessons for piece in e.target)}
    model = Decoder(base, sorted(shortlist.union(*(e.target for e in rehearsed)))).to(loop.DEVICE).eval()
    with torch.no_grad(), loop.autocast():
        before = [own for some in batched(rehearsed, 16) for own in model.states(list(some))]
    rehearsed = [replace(example, before=own) for example, own in zip(rehearsed, before, strict=True)]
    epochs = loop.epochs(lessons, min(MOST_EPOCHS, -(-ENOUGH // len(lessons))), rehearsed, REHEARSED, rng)
    schedule = [batch for epoch in epochs for batch in loop.batches(epoch, _size, BATCH_PIECES, rng)]
    loop.fit(model, schedule, RATE, output.with_suffix(".checkpoint"))
    tensors = {name: own * KEPT if name.endswith(".up") else own for name, own in loop.adapter_tensors(model).items()}
    tensors["shortlist"] = torch.tensor(sorted(shortlist))
    loop.save_adapter(loop.on_top_of(shipped, tensors), output)


def _size(example: Example) -> int:
    return len(example.target)
