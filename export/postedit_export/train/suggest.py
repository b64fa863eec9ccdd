"""Trains suggestion."""

import random
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, linear
from transformers import XLMRobertaForMaskedLM

from postedit_ensemble.suggest.blanks import MAX_MASKS
from postedit_ensemble.suggest.infiller import GATES
from postedit_ensemble.suggest.pieces import END, MASK, PADDING, START, UNKNOWN, Pieces
from postedit_export.bases import XLMR, XLMR_PIECES
from postedit_export.graphs.xlmr import FIRST_POSITION
from postedit_export.train import loop
from postedit_export.train.suggest_data import Example, Examples

SEED, RANK, RATE, BATCH_ROWS = 1, 20, 8e-4, 900
ADAPTED = r"encoder\.layer\.([3-9]|1[01])\..*(query|key|value|dense)"
PACE = {"hint": 5, "selected": 1, "growth": 20}  # how much faster than the adapters each must move


class Suggester(nn.Module):
    """XLM-R with IntelliCAT's translation language modelling (Lee et al. 2021, section 3.4): whole target
    words are masked, and the source never is.

    Unlike the paper's, it also learns from post-edits; a mask carries a hint of the words that it hides; a
    head gives the number of masks, where none deletes; three gates weigh the pair's own pieces; and it learns
    to fill from left to right as the search does, with the context's states computed once (as in UniLMv2).
    """

    def __init__(self, model: XLMRobertaForMaskedLM, shortlist: list[int]) -> None:
        super().__init__()
        self.roberta, self.lm_head = model.roberta, model.lm_head.requires_grad_(False)
        width, self.shortlist = model.config.hidden_size, shortlist
        self.output_bias = self.lm_head.bias.detach().clone()
        del self.lm_head.decoder  # tied to the embedding, and only the shortlist's rows are needed
        self.output = nn.Linear(width, len(shortlist), bias=False).requires_grad_(False)
        self.output.weight.copy_(self.embed(torch.tensor(shortlist)))
        self.length, self.gates = nn.Linear(width, MAX_MASKS + 1), nn.Linear(width, GATES)
        for parameter in (*self.length.parameters(), *self.gates.parameters()):
            nn.init.zeros_(parameter)
        self.hint, self.selected = nn.Parameter(torch.zeros(width)), nn.Parameter(torch.zeros(width))
        self.growth = nn.Parameter(-torch.arange(-MAX_MASKS, MAX_MASKS + 1).abs() / 2 / PACE["growth"])

    def embed(self, ids: Tensor) -> Tensor:
        rows: Tensor = self.roberta.embeddings.word_embeddings(ids)
        return rows

    def paced(self, name: str) -> Tensor:
        return self.get_parameter(name) * PACE[name]

    def forward(self, batch: list[Example]) -> Tensor:
        pieces, lengths = self.losses(batch)
        return (pieces.sum() + lengths.sum()) / (len(pieces) + len(lengths))

    def losses(self, batch: list[Example]) -> tuple[Tensor, Tensor]:
        """Of each masked piece, and of each selection's new length."""
        states, queries = self._encode(batch)
        shown = [
            (own[e.at : e.at + max(1, len(e.old))].mean(0), e)
            for example, own in zip(batch, states, strict=True)
            for e in example.selected
        ]
        lengths = [
            cross_entropy(
                self.length(state).float() + self.paced("growth")[MAX_MASKS - len(e.old) :][: MAX_MASKS + 1],
                torch.tensor(len(e.new), device=loop.DEVICE),
            )
            for state, e in shown
        ]
        nothing = states.new_zeros(0)
        return self._piece_losses(batch, states, queries) if queries else nothing, (
            torch.stack(lengths) if lengths else nothing
        )

    def _encode(self, batch: list[Example]) -> tuple[Tensor, list[tuple[int, int, int, list[int]]]]:
        """The states, and for each masked piece its example, the row that predicts it, itself and the old pieces.

        After the sentence come two rows for each mask but a span's first: the piece before, and that mask again.
        Each stands in for the mask of its position, for itself and for the later rows of its span.
        """
        size = max(example.rows for example in batch)
        ids, positions = torch.full((len(batch), size), PADDING), torch.arange(size).repeat(len(batch), 1)
        visible = torch.zeros(len(batch), size, size, dtype=torch.bool)
        flagged, hints = torch.zeros(len(batch), size, 1), torch.zeros(len(batch), size, len(self.hint))
        queries = []
        for index, example in enumerate(batch):
            row = len(example.ids)
            ids[index, :row], visible[index, :, :row] = torch.tensor(example.ids), True
            for edit in example.selected:
                flagged[index, edit.at : edit.at + max(1, len(edit.old))] = 1
            for edit in example.masked:
                masks, seen = [edit.at], visible[index, 0].clone()
                for place, piece in enumerate(edit.new[:-1], edit.at):
                    seen[place], seen[row] = False, True
                    visible[index, row : row + 2] = seen
                    visible[index, row + 1, place + 1], visible[index, row + 1, row + 1] = False, True
                    ids[index, row], ids[index, row + 1] = piece, MASK
                    positions[index, row], positions[index, row + 1] = place, place + 1
                    masks.append(row + 1)
                    row += 2
                if edit.old:
                    hint = self.embed(torch.tensor(edit.old, device=loop.DEVICE)).mean(0).cpu()
                    hints[index, [*masks, *range(edit.at, edit.at + len(edit.new))]] = hint
                queries += [(index, mask, piece, edit.old) for mask, piece in zip(masks, edit.new, strict=True)]
        ids, positions, visible, flagged, hints = (t.to(loop.DEVICE) for t in (ids, positions, visible, flagged, hints))
        embedded = self.embed(ids) + hints * self.paced("hint") + flagged * self.paced("selected")
        states = self.roberta.embeddings(inputs_embeds=embedded, position_ids=positions + FIRST_POSITION)
        mask = torch.where(visible[:, None], 0.0, -1e9)
        for layer in self.roberta.encoder.layer:
            states = layer(states, attention_mask=mask)
        return states, queries

    def _piece_losses(
        self, batch: list[Example], states: Tensor, queries: list[tuple[int, int, int, list[int]]]
    ) -> Tensor:
        examples, rows, wanted, olds = zip(*queries, strict=True)
        states = states[examples, rows]
        x = self.lm_head.layer_norm(nn.functional.gelu(self.lm_head.dense(states)))
        own = {piece for example in batch for piece in example.ids} | set(wanted).union(*olds)
        extras = sorted(own - {START, END, UNKNOWN, MASK, *self.shortlist})
        tokens = torch.tensor(self.shortlist + extras, device=loop.DEVICE)
        columns = {token: column for column, token in enumerate(self.shortlist + extras)}
        logits = torch.cat([self.output(x), linear(x, self.embed(tokens[len(self.shortlist) :]))], dim=1).float()
        places = [
            (query, columns[piece], gate)
            for query, (example, old) in enumerate(zip((batch[index] for index in examples), olds, strict=True))
            for gate, group in enumerate((old, example.ids[: example.source_end], example.others(old)))
            for piece in set(group)
            if piece in columns
        ]
        query, column, gate = torch.tensor(places, device=loop.DEVICE).T
        logits = logits.index_put((query, column), self.gates(states).float()[query, gate], accumulate=True)
        truth = torch.tensor([columns[piece] for piece in wanted], device=loop.DEVICE)
        return cross_entropy(logits + self.output_bias.to(loop.DEVICE)[tokens], truth, reduction="none")


def train(data: Path, output: Path, checkpoint: Path | None) -> None:
    """With no checkpoint nothing trains: the result is XLM-R as published, with heads that have learnt nothing."""
    torch.manual_seed(SEED)
    rng = random.Random(SEED)
    examples = Examples(data, Pieces(XLMR.file(XLMR_PIECES)), rng)
    base = XLMRobertaForMaskedLM.from_pretrained(XLMR.fetch(), attn_implementation="eager")
    loop.add_adapters(base.roberta, RANK, ADAPTED)
    model = Suggester(base, examples.shortlist())
    if checkpoint:
        translated, post_edited = examples.translated(), examples.post_edited()
        rng.shuffle(post_edited)
        early = len(post_edited) // 4  # the rest come last, so that training ends on what users ask
        phases = translated + post_edited[:early], post_edited[early:]
        schedule = [batch for phase in phases for batch in loop.batches(phase, lambda e: e.rows, BATCH_ROWS, rng)]
        loop.fit(model, schedule, RATE, checkpoint)
    paced = {name: model.paced(name) for name in PACE}
    lists = {"shortlist": model.shortlist, "usually_lower": list(" ".join(examples.usually_lower()).encode())}
    loop.save_adapter(loop.adapter_tensors(model) | paced | {n: torch.tensor(v) for n, v in lists.items()}, output)
