"""Trains the English-German adapter for T5."""

import random
from collections import Counter
from pathlib import Path

import torch
from tokenizers import Tokenizer
from torch import Tensor, nn
from torch.nn.functional import cross_entropy
from transformers import T5Model

from postedit_export.bases import Base
from postedit_export.corpora import parallel
from postedit_export.t5_tokens import FIRST_NEW, LETTERS, NEW_PIECES, TEXT_PIECES, t5_tokenizer
from postedit_export.train import loop, mt_data

SEED, RANK, RATE, BATCH_PIECES = 1, 8, 1e-3, 1300
ADAPTED = r".*\.(q|k|v|o|wi|wo)"
SHORTLIST = 14000  # the pieces that the output layer scores, beside those of the source
_PADDING, _UNKNOWN = 0, 2
_ROW_SCALE = 40  # T5's embeddings are this large, so the new rows must move that much faster

Example = tuple[list[int], list[int]]


class Translator(nn.Module):
    """T5 (Raffel et al. 2020) with new rows in its tied embedding."""

    def __init__(self, t5: T5Model, tokenizer: Tokenizer) -> None:
        super().__init__()
        self.t5 = t5
        table = t5.shared.weight.detach()
        self.output = nn.Linear(table.shape[1], FIRST_NEW, bias=False).requires_grad_(False)
        self.output.weight.copy_(table[:FIRST_NEW])
        a, o, *brackets = (table[tokenizer.token_to_id(piece)] for piece in ("ä", "ö", "▁[", "▁=", "]"))
        # T5 learnt German with <unk> in the place of both capitals, so they start there.
        rows = [table[_UNKNOWN] + (a - o) / 4, table[_UNKNOWN] + (o - a) / 4, *brackets]
        self.rows = nn.Parameter(torch.stack(rows) / _ROW_SCALE)

    def embed(self, ids: Tensor) -> Tensor:
        new = nn.functional.embedding((ids - FIRST_NEW).clamp(min=0), self.rows * _ROW_SCALE)
        return torch.where((ids >= FIRST_NEW)[..., None], new, self.t5.shared(ids))

    def forward(self, batch: list[Example]) -> Tensor:
        source = loop.padded([source for source, _ in batch], _PADDING)
        target = loop.padded([[_PADDING, *target] for _, target in batch], _PADDING)
        states = self.t5(
            inputs_embeds=self.embed(source),
            attention_mask=source != _PADDING,
            decoder_inputs_embeds=self.embed(target[:, :-1]),
            use_cache=False,
        ).last_hidden_state
        wanted = target[:, 1:] != _PADDING
        states = states[wanted] * states.shape[-1] ** -0.5  # [pieces, width]
        letters = self.rows[: len(LETTERS)] * _ROW_SCALE
        logits = torch.cat([self.output(states), states @ letters.T], dim=1).float()
        logits[:, _UNKNOWN] = -torch.inf  # the search never offers it
        return cross_entropy(logits, target[:, 1:][wanted])


def shortlist(data: Path, tokenizer: Tokenizer) -> list[int]:
    """The commonest pieces of the German training text, and every single character, to spell the rest."""
    german = [target for name in mt_data.MIX for _, target in parallel.read(data, "train", name)]
    counts = Counter(piece for encoding in tokenizer.encode_batch(german) for piece in encoding.ids)
    spelling = {i for piece, i in tokenizer.get_vocab().items() if len(piece.lstrip("▁")) <= 1}
    ranked = sorted(range(3, TEXT_PIECES), key=lambda piece: (piece not in spelling, -counts[piece]))
    return sorted([1, *range(FIRST_NEW, FIRST_NEW + len(LETTERS)), *ranked[: SHORTLIST - 1 - len(LETTERS)]])


def train(base: Base, data: Path, output: Path, checkpoint: Path) -> None:
    torch.manual_seed(SEED)
    rng = random.Random(SEED)
    folder = base.fetch()
    tokenizer = t5_tokenizer(folder)
    texts = mt_data.examples(data, {piece for piece in tokenizer.get_vocab() if len(piece) == 1}, rng)
    encoded = [(tokenizer.encode(source).ids, tokenizer.encode(target).ids) for source, target in texts]
    corpus = [(source, target) for source, target in encoded if _UNKNOWN not in source + target]
    t5 = T5Model.from_pretrained(folder, attn_implementation="eager")  # whose backward pass is faster on a CPU
    loop.add_adapters(t5, RANK, ADAPTED)
    model = Translator(t5, tokenizer)
    schedule = loop.batches(corpus, lambda pair: 2 * max(len(pair[0]) - 3, len(pair[1])), BATCH_PIECES, rng)
    loop.fit(model, schedule, RATE, checkpoint)
    tensors = {
        "shared.rows": model.rows * _ROW_SCALE,
        "shared.row_ids": torch.arange(FIRST_NEW, FIRST_NEW + len(NEW_PIECES)),
        "shortlist": torch.tensor(shortlist(data, tokenizer)),
    }
    loop.save_adapter(loop.adapter_tensors(t5) | tensors, output)
