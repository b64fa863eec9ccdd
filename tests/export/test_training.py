import random

import pytest
import torch
from transformers import T5ForConditionalGeneration

import tiny
from postedit_ensemble.refine.template import Spelling
from postedit_export.bases import T5
from postedit_export.corpora import mlqe
from postedit_export.t5_tokens import t5_tokenizer
from postedit_export.train import align, context_data, loop, mt_data, news, qe_data, reference, refine, refine_data
from postedit_export.train.dual_encoder import DualEncoder
from postedit_export.translators import adapter_file
from postedit_export.weights import Weights


class Learner(torch.nn.Module):
    def __init__(self, base, dies_at=None):
        super().__init__()
        torch.manual_seed(0)
        self.t5, self.dies_at = T5ForConditionalGeneration.from_pretrained(base), dies_at
        loop.add_adapters(self.t5, 4, r".*\.(q|v|wi)")

    def forward(self, batch):
        if batch[0] == self.dies_at:
            raise KeyboardInterrupt
        ids = torch.tensor([batch], device=loop.DEVICE)
        return self.t5(ids, labels=ids).loss


def test_a_resumed_run_ends_where_a_whole_one_does_and_its_adapter_merges(tmp_path, monkeypatch):
    monkeypatch.setattr(loop, "_CHECKPOINT_SECONDS", 0)
    base, schedule = tiny.t5(tmp_path / "base"), [[step, 5, 6, 7] for step in range(10, 30)]
    loop.fit(whole := Learner(base), schedule, 0.01, tmp_path / "whole")
    with pytest.raises(KeyboardInterrupt):
        loop.fit(Learner(base, dies_at=20), schedule, 0.01, tmp_path / "cut")
    loop.fit(resumed := Learner(base, dies_at=10), schedule, 0.01, tmp_path / "cut")
    tensors = loop.adapter_tensors(resumed.t5)
    assert all(torch.equal(tensor, tensors[name]) for name, tensor in loop.adapter_tensors(whole.t5).items())

    loop.save_adapter(tensors, tmp_path / "adapter")
    ids = torch.tensor([schedule[0]])
    plain, merged = (reference.translator(base, a)(ids, labels=ids).loss.item() for a in (None, tmp_path / "adapter"))
    with loop.autocast():
        assert merged == pytest.approx(whole(schedule[0]).item(), abs=0.05)
    assert merged < plain - 0.5


def test_shipped_weights_train_on_no_research_only_or_test_text():
    barred = ("ted-", "chat-wmt24", "multi30k", "generaltest2023-ende", "flores", *(f"newstest201{y}" for y in "3456"))
    assert not [
        name
        for name in (*mt_data.MIX, *qe_data.CORPORA, *refine.CORPORA, *news.FILES, *context_data.CORPORA, *align.READ)
        if name.startswith(barred)
    ]


def test_batches_hold_each_example_once_within_their_size():
    epoch = loop.batches(range(1, 200), lambda length: length, 600, random.Random(0))
    assert sorted(length for batch in epoch for length in batch) == list(range(1, 200))
    assert all(len(batch) * max(batch) <= 620 for batch in epoch)


def test_tags_carry_over_to_our_words():
    text, tokens = mlqe.detokenize(["Er", "sagt", '"', "geht", "'s", '"', "."])
    assert text == 'Er sagt "geht\'s".'
    ours = [(0, 2), (3, 7), (8, 9), (9, 15), (15, 16), (16, 17)]
    words, gaps = mlqe.carry_over(tokens, [0, 0, 0, 0, 1, 0, 0], [0, 1, 0, 0, 0, 0, 0, 1], ours)
    assert (words, gaps) == ([0, 0, 0, 1, 0, 0], [0, 1, 0, 0, 0, 0, 1])


def test_the_refiner_learns_and_its_adapter_keeps_what_it_learnt(tmp_path):
    base = T5["t5-small"].fetch()
    triplets = [("The door is red.", "Das Tor ist sehr rot.", "Die Tür ist rot.")] * 4
    (batch,) = refine_data.batches(triplets, Spelling(t5_tokenizer(base)), 900, random.Random(0))
    model = DualEncoder(Weights(base, adapter_file("t5-small", None)))
    before = model(batch).item()
    loop.fit(model, [batch] * 6, refine.RATE, tmp_path / "checkpoint")
    loop.save_adapter(model.adapter(), tmp_path / "adapter")
    assert DualEncoder(Weights(base, tmp_path / "adapter")).to(loop.DEVICE)(batch).item() < before / 2


def test_an_adapter_on_top_of_another_adds_its_update(tmp_path):
    base, layer = tiny.t5(tmp_path / "base"), "decoder.block.1.layer.0.SelfAttention.q"
    first, second = ({f"{layer}.up": torch.randn(128, r), f"{layer}.down": torch.randn(r, 128)} for r in (2, 3))
    loop.save_adapter(first, tmp_path / "first")
    loop.save_adapter(loop.on_top_of(tmp_path / "first", second), tmp_path / "both")
    gain = Weights(base, tmp_path / "both")[f"{layer}.weight"] - Weights(base, tmp_path / "first")[f"{layer}.weight"]
    assert torch.allclose(torch.from_numpy(gain), second[f"{layer}.up"] @ second[f"{layer}.down"], atol=0.03)
