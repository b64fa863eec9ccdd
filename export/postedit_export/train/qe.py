"""Trains quality estimation."""

import random
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits as cross_entropy
from transformers import XLMRobertaModel

from postedit_ensemble.qe.pairs import Pair, PairTokenizer
from postedit_ensemble.qe.scores import GAP_AFTER, GAP_BEFORE, HEADS, SENTENCE, WORD, gap_rows
from postedit_export.bases import XLMR
from postedit_export.corpora import mlqe
from postedit_export.train import loop

SEED, EPOCHS, RANK, RATE, BATCH_PIECES = 1, 3, 16, 6e-4, 900
ADAPTED = r"encoder\.layer\.([3-9]|1[01])\..*(query|key|value|dense)"
_PADDING = 1


@dataclass(frozen=True)
class Example:
    pair: Pair
    words: list[float]
    gaps: list[float]
    hter: float


class Estimator(nn.Module):
    """XLM-R with sentence, word and gap heads, trained jointly (IntelliCAT, Lee et al. 2021, section 3.3).

    Unlike the paper's, it trains low-rank adapters only, has no phase on artificial data, and its sentence
    head reads the mean of the target's pieces.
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

    def forward(self, batch: list[Example]) -> Tensor:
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
        return (
            cross_entropy(torch.stack(words), tensor([p for example in batch for p in example.words]))
            + cross_entropy(torch.cat(gaps), tensor([p for example in batch for p in example.gaps]))
            + cross_entropy(torch.stack(sentences), tensor([example.hter for example in batch]))
        )


def examples(data: Path, tokenize: PairTokenizer) -> list[Example]:
    """Each draft was post-edited twice, and the editors often disagree: its labels are their mean."""
    result = []
    for edits in zip(*(mlqe.read(data, name, "train") for name in mlqe.LABEL_SETS), strict=True):
        draft = edits[0]
        if any(len(edit.bad_tokens) != len(draft.tokens) for edit in edits):
            continue
        pair = tokenize(draft.source, draft.target)
        words = np.mean([edit.bad_tokens for edit in edits], axis=0).tolist()
        gaps = np.mean([edit.bad_gaps for edit in edits], axis=0).tolist()
        hter = float(np.mean([min(edit.hter, 1) for edit in edits]))
        result.append(Example(pair, *mlqe.carry_over(draft.tokens, words, gaps, pair.words), hter))
    return result


def train(data: Path, output: Path, checkpoint: Path) -> None:
    torch.manual_seed(SEED)
    rng = random.Random(SEED)
    base = XLMR.fetch()
    corpus = examples(data, PairTokenizer(base / "tokenizer.json"))
    roberta = XLMRobertaModel.from_pretrained(base, add_pooling_layer=False, attn_implementation="eager")
    loop.add_adapters(roberta, RANK, ADAPTED)
    model = Estimator(roberta)
    schedule = [
        batch
        for _ in range(EPOCHS)
        for batch in loop.batches(corpus, lambda example: len(example.pair.windows[0].ids), BATCH_PIECES, rng)
    ]
    loop.fit(model, schedule, RATE, checkpoint)
    loop.save_adapter(loop.adapter_tensors(model), output)
