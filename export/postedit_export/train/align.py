"""Trains the alignment head, on links that eflomal (Östling and Tiedemann 2016) finds."""

import random
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from postedit.errors import Unavailable
from postedit_ensemble.align.aligner import Aligner, word_states
from postedit_ensemble.align.links import read_words
from postedit_ensemble.arrays import Floats
from postedit_ensemble.text.typography import plain
from postedit_ensemble.text.words import words_of
from postedit_export.corpora import parallel
from postedit_export.train import loop, mt_data, news
from postedit_export.train.drafts import drafter
from postedit_export.train.heads import Learner, padding, stacked

SEED, EPOCHS, RATE, BATCH_WORDS, DROPOUT = 1, 3, 1.5e-3, 700, 0.1
DRAFTS = 6000
READ = {"europarl7": 2400, "newstest2012": 800, "chat-bcontrast": 800}  # people's translations, which are freer
_EFLOMAL = Path(sys.executable).with_name("eflomal-align")
_STEM = 5  # letters; so little text does not link whole inflected words well

type Words = list[str]
type Example = tuple[Floats, Floats, Floats]  # the states of the source's and the target's words, and their links


def train(data: Path, output: Path, checkpoint: Path) -> None:
    torch.manual_seed(SEED)
    rng = random.Random(SEED)
    if not _EFLOMAL.exists():
        raise Unavailable("the labels come from eflomal; install the extra postedit[align], which needs a C compiler")
    texts = {name: [(plain(s), plain(t)) for s, t in parallel.read(data, "train", name)] for name in mt_data.MIX}
    chosen = [p for name, n in READ.items() for p in rng.sample([p for p in texts[name] if len("".join(p)) < 450], n)]
    with drafter(checkpoint) as model:
        readings = [draft.readings[0] for draft in model.drafts(list(news.running_text(data)))]
        readings = readings[-DRAFTS:] + model.readings(chosen)
        words = [read_words(reading, model.vocabulary) for reading in readings]
    others = [(words_of(s), words_of(t)) for s, t in dict.fromkeys(pair for own in texts.values() for pair in own)]
    links = find_links([(source.texts, target.texts) for source, target in words], others)
    examples = [
        (*word_states(reading.states, source.pieces, target.pieces), own)
        for reading, (source, target), own in zip(readings, words, links, strict=True)
        if own.size
    ]
    some = rng.sample(examples, 500)
    samples = {name: np.concatenate([own[side] for own in some]) for side, name in enumerate(("source", "target"))}
    learner = Learner(Aligner, Aligner.LAYERS, samples, _loss, DROPOUT)
    learner.get_parameter("around").data.zero_()
    epochs = (loop.batches(examples, lambda own: max(own[2].shape), BATCH_WORDS, rng) for _ in range(EPOCHS))
    loop.fit(learner, [batch for epoch in epochs for batch in epoch], RATE, checkpoint)
    loop.save_adapter(learner.tensors() | {"backward": torch.tensor([0.5])}, output)


def find_links(pairs: list[tuple[Words, Words]], others: list[tuple[Words, Words]]) -> list[Floats]:
    """[target words, source words] for each pair: in how many of the two directions they are linked."""
    links = [np.zeros((len(target), len(source)), np.float32) for source, target in pairs]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for side, file in enumerate("st"):
            lines = (" ".join(word[:_STEM].lower() for word in pair[side]) + "\n" for pair in pairs + others)
            (folder / file).write_text("".join(lines), encoding="utf-8")
        files = [argument for file in "stfr" for argument in (f"-{file}", file)]
        subprocess.run([_EFLOMAL, "--n-samplers=2", *files], cwd=name, check=True)
        for file in "fr":
            for own, line in zip(links, (folder / file).read_text(encoding="ascii").split("\n"), strict=False):
                for source, target in (map(int, link.split("-")) for link in line.split()):
                    own[target, source] += 1
    return links


def _loss(aligner: Aligner, batch: list[Example]) -> Tensor:
    sources, targets, _ = zip(*batch, strict=True)
    barred = padding(sources), padding(targets)
    found = aligner.directions(stacked(sources), stacked(targets), *barred)
    links = stacked([np.pad(own, [(0, 0), (0, barred[0].shape[1] - own.shape[1])]) for _, _, own in batch]) ** 2
    losses = []
    for scores, own, bar in zip(found, (links, links.mT), barred[::-1], strict=True):
        wanted = torch.cat(
            [own, (own.amax(-1, keepdim=True) < 4).float()], dim=-1
        )  # a link in one direction is a maybe
        losses.append(-(wanted / wanted.sum(-1, keepdim=True) * scores).sum(-1)[bar == 0].mean())
    return torch.stack(losses).mean()
