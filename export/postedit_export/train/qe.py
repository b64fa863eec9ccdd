"""Trains quality estimation."""

import random
from itertools import islice
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits as cross_entropy
from transformers import XLMRobertaModel

from postedit_ensemble.qe.pairs import PairTokenizer
from postedit_ensemble.qe.scores import GAP_AFTER, GAP_BEFORE, HEADS, SENTENCE, WORD, gap_rows
from postedit_export.bases import XLMR, XLMR_PIECES
from postedit_export.corpora.mlqe import LABEL_SETS
from postedit_export.train import loop, qe_blend, qe_data
from postedit_export.train.qe_data import Example

SEED, EPOCHS, RANK, RATE, BATCH_PIECES = 1, 2, 16, 7e-4, 900
ADAPTED = r"encoder\.layer\.([3-9]|1[01])\..*(query|key|value|dense)"
_PADDING = 1


class Estimator(nn.Module):
    """XLM-R with sentence, word and gap heads, trained jointly (IntelliCAT, Lee et al. 2021, section 3.3).

    As in the paper, artificial triplets come first and human post-edits second. Unlike it, only low-rank
    adapters train, every phase holds planted errors, and the sentence head reads the mean of the target.
    """

    def __init__(self, roberta: XLMRobertaModel) -> None:
        super().__init__()
        self.roberta = roberta
        self.heads = nn.Linear(roberta.config.hidden_size, len(HEADS))
        nn.init.zeros_(self.heads.weight)
        self.heads.bias.data = torch.tensor([-1.6, -1.8, -1.8, -1.2])  # about the labels' base rates

    def logits(self, ids: Tensor) -> Tensor:
        states = self.roberta(ids, attention_mask=ids != _PADDING).last_hidden_state
        logits: Tensor = self.heads(states).float()  # [pairs, pieces, heads]
        return logits

    def predictions(self, batch: list[Example]) -> list[tuple[Tensor, Tensor]]:
        """Logits and labels, of the words, the gaps and the sentences."""
        ids = loop.padded([example.pair.windows[0].ids for example in batch], _PADDING)
        words, gaps, sentences = [], [], []
        for example, logits in zip(batch, self.logits(ids), strict=True):
            (window,) = example.pair.windows
            rows = logits[window.target_start - 1 : len(window.ids)].roll(-1, 0)  # as `target_rows`
            left, right = gap_rows(example.pair)
            words += [rows[start:end, WORD].mean() for start, end in example.pair.pieces]
            gaps.append(rows[left, GAP_AFTER] + rows[right, GAP_BEFORE])
            sentences.append(rows[:, SENTENCE].mean())
        tensor = ids.float().new_tensor
        return [
            (torch.stack(words), tensor([p for example in batch for p in example.words])),
            (torch.cat(gaps), tensor([p for example in batch for p in example.gaps])),
            (torch.stack(sentences), tensor([example.hter for example in batch])),
        ]

    def forward(self, batch: list[Example]) -> Tensor:
        return torch.stack([cross_entropy(logits, labels) for logits, labels in self.predictions(batch)]).sum()

    def relabelled(self, examples: list[Example]) -> list[Example]:
        """The same pairs, with the model's own estimates as their labels."""
        words, gaps, sentences = (iter(logits.sigmoid().tolist()) for logits, _ in self.all_predictions(examples))
        return [
            Example(e.pair, list(islice(words, len(e.words))), list(islice(gaps, len(e.gaps))), next(sentences))
            for e in examples
        ]

    def all_predictions(self, examples: list[Example]) -> list[tuple[Tensor, ...]]:
        with torch.no_grad(), loop.autocast():
            found = [self.predictions(examples[at : at + 16]) for at in range(0, len(examples), 16)]
        return [tuple(map(torch.cat, zip(*parts, strict=True))) for parts in zip(*found, strict=True)]


def calibrate(model: Estimator, examples: list[Example]) -> None:
    """Platt scaling, folded into the heads. Both gap heads share one fit, since a gap's logit is their sum."""
    found = model.all_predictions(examples)
    for heads, (logits, labels) in zip(([WORD], [GAP_BEFORE, GAP_AFTER], [SENTENCE]), found, strict=True):
        features = torch.stack([logits, torch.ones_like(logits)], dim=1)
        slope, shift = qe_blend.regression(features.cpu().numpy(), labels.cpu().numpy()).tolist()
        model.heads.weight.data[heads] *= slope
        model.heads.bias.data[heads] = model.heads.bias.data[heads] * slope + shift / len(heads)


def train(data: Path, output: Path, checkpoint: Path) -> None:
    torch.manual_seed(SEED)
    rng = random.Random(SEED)
    base = XLMR.fetch()
    tokenize = PairTokenizer(XLMR.file(XLMR_PIECES))
    roberta = XLMRobertaModel.from_pretrained(base, add_pooling_layer=False, attn_implementation="eager")
    loop.add_adapters(roberta, RANK, ADAPTED)
    model = Estimator(roberta)

    def fit(epochs: list[list[Example]], rate: float, phase: str) -> None:
        batches = (loop.batches(epoch, lambda e: len(e.pair.windows[0].ids), BATCH_PIECES, rng) for epoch in epochs)
        loop.fit(model, [batch for epoch in batches for batch in epoch], rate, checkpoint.with_suffix(f".{phase}"))

    fit([qe_data.artificial(data, tokenize, rng)], RATE, "artificial")
    fit([qe_data.post_edited(data, tokenize, rng) for _ in range(EPOCHS)], RATE, "post-edited")
    human = qe_data.human(data, LABEL_SETS, "train", tokenize)
    for turn, count in enumerate(qe_data.LAST_POST_EDITS):
        planted = qe_data.with_doubts_kept(data, turn, tokenize, model.relabelled, rng)
        fit([human[:count] + planted], RATE * 0.7, f"round-{turn}")
    calibrate(model, qe_data.human(data, ("en-de",), "dev", tokenize))
    loop.save_adapter(loop.adapter_tensors(model), output)
    qe_blend.add_blend(data, output)
