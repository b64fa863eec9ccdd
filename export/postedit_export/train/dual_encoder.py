"""The refiner in torch."""

import math

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, linear, rms_norm, scaled_dot_product_attention

from postedit_ensemble.refine.template import Mark
from postedit_ensemble.search.layers import POSITIONS
from postedit_export.graphs.t5 import position_bias
from postedit_export.train import loop
from postedit_export.train.refine_data import Batch
from postedit_export.weights import Weights

RANK, _LAYERS, _HEADS, _REACH = 32, 6, 8, 16
# Each parameter is this many times what the optimizer sees, so that all move at a pace that suits their size.
_PACE = {"marks": 160, "nearness": 20, "gates": 4}
_UPDATE_PACE = 8  # times the spread of the weights that it updates
# Each head starts out looking this far from the decoder's place, and losing so much for each piece further off.
_FOCUS = [(0, 6), (0, 4), (1, 4), (-1, 4), (2, 2), (0, 1), (1, 0.5), (0, 0.1)]


class _Adapted(nn.Module):
    """A matrix of T5's with a low-rank update, which goes on from the one that the weights have."""

    def __init__(self, weights: Weights, name: str) -> None:
        super().__init__()
        self.name, self.base = name, nn.Buffer(torch.from_numpy(weights.base(f"{name}.weight")))
        self.pace = _UPDATE_PACE * float(self.base.std())
        given = name if f"{name}.up" in weights.adapter else name.rpartition(":")[2]
        up, down = (torch.from_numpy(weights[f"{given}.{side}"]) for side in ("up", "down"))
        fresh = (torch.rand(RANK - len(down), down.shape[1]) * 2 - 1) / down.shape[1] ** 0.5
        self.up = nn.Parameter(torch.cat([up / self.pace, torch.zeros(len(up), len(fresh))], dim=1))
        self.down = nn.Parameter(torch.cat([down, fresh]))

    def forward(self, x: Tensor) -> Tensor:
        return linear(x, self.base) + linear(linear(x, self.down), self.up * self.pace)


class _Block(nn.Module):
    """Attention or a feed-forward layer, with the norm before it."""

    def __init__(self, weights: Weights, name: str, kind: str) -> None:
        super().__init__()
        self.gain = nn.Buffer(torch.from_numpy(weights[f"{name}.layer_norm.weight"]))
        parts = ("wi", "wo") if kind == "DenseReluDense" else "qkvo"
        self.parts = nn.ModuleList(_Adapted(weights, f"{name}.{kind}.{part}") for part in parts)

    def forward(self, x: Tensor, bias: Tensor | None = None, memory: Tensor | None = None) -> Tensor:
        x, (*inputs, output) = _normed(x, self.gain), self.parts
        if bias is None:
            mixed = inputs[0](x).relu()
        else:
            read = (x, *[x if memory is None else memory] * 2)
            q, k, v = (f(y).unflatten(-1, (_HEADS, -1)).transpose(1, 2) for f, y in zip(inputs, read, strict=True))
            mixed = scaled_dot_product_attention(q, k, v, bias.to(q.dtype), scale=1.0).transpose(1, 2).flatten(2)
        update: Tensor = output(mixed)
        return update


class _Stack(nn.Module):
    def __init__(self, weights: Weights, name: str) -> None:
        super().__init__()
        self.causal = name == "decoder"
        kinds = ["SelfAttention", *["EncDecAttention"] * self.causal, "DenseReluDense"]
        self.layers = [
            [_Block(weights, f"{name}.block.{layer}.layer.{index}", kind) for index, kind in enumerate(kinds)]
            for layer in range(_LAYERS)
        ]
        self.blocks = nn.ModuleList(block for layer in self.layers for block in layer)
        buckets = weights[f"{name}.block.0.layer.0.SelfAttention.relative_attention_bias.weight"]
        self.distances = nn.Buffer(torch.tensor(position_bias(buckets, both_ways=not self.causal)))
        self.gain = nn.Buffer(torch.from_numpy(weights[f"{name}.final_layer_norm.weight"]))

    def bias(self, length: int) -> Tensor:
        offsets = torch.arange(length, device=self.gain.device)
        offsets = offsets - offsets[:, None]
        return self.distances[None, :, offsets + POSITIONS] + _barred(offsets > 0) * self.causal

    def forward(self, x: Tensor, padding: Tensor) -> Tensor:
        bias = self.bias(x.shape[1]) + padding
        for attention, feed_forward in self.layers:
            x = x + attention(x, bias)
            x = x + feed_forward(x)
        return _normed(x, self.gain)


class DualEncoder(nn.Module):
    """Touch Editing (Wang et al. 2020, section 2.2), started from t5-small and our adapter for it: a source encoder,
    an encoder for the marked hypothesis, and a decoder that attends to both.

    T5 has no absolute positions, so an action is one vector where the paper has one for each position. In their place,
    the decoder's attention to the hypothesis leans towards where it stands in it. A learnt gate weighs that attention
    where the paper takes the mean, which would halve the one that T5 was trained with. Only new words are learnt,
    and where each run of them ends: the search feeds the kept ones.
    """

    def __init__(self, weights: Weights) -> None:
        super().__init__()
        self._inherited = {name: torch.from_numpy(tensor) for name, tensor in weights.adapter.items()}
        self.embedding = nn.Buffer(torch.from_numpy(weights["shared.weight"]))
        self.shortlist = nn.Buffer(self._inherited["shortlist"].long())
        self.source = _Stack(weights, "encoder").requires_grad_(False)
        self.hypothesis, self.decoder = _Stack(weights, "hypothesis:encoder"), _Stack(weights, "decoder")
        names = (f"second:decoder.block.{layer}.layer.1" for layer in range(_LAYERS))
        self.second = nn.ModuleList(_Block(weights, name, "EncDecAttention") for name in names)
        width, offsets = self.embedding.shape[1], torch.arange(-_REACH, _REACH + 1)
        heads = torch.stack([-((offsets - centre).abs() * loss).clamp(max=16.0) for centre, loss in _FOCUS])
        fresh = {
            "marks": torch.randn(len(Mark), width) * 10 * (torch.arange(len(Mark)) != Mark.KEEP)[:, None],
            "nearness": torch.stack([heads[torch.randperm(_HEADS)] for _ in range(_LAYERS)]),
            "gates": torch.full((_LAYERS, width), 0.1),
        }
        self.own = nn.ParameterDict({name: (fresh | self._inherited)[name].float() / _PACE[name] for name in fresh})

    def states(self, source: Tensor, hypothesis: Tensor, marks: Tensor, target: Tensor, places: Tensor) -> Tensor:
        """Ready for the output layer. Ids are [examples, pieces], padded with 0."""
        source_padding, padding = (_barred(ids == 0)[:, None, None] for ids in (source, hypothesis))
        sources = self.source(self.embedding[source], source_padding)
        hypotheses = self.hypothesis(self.embedding[hypothesis] + self._paced("marks")[marks], padding)
        offsets = torch.arange(hypothesis.shape[1], device=places.device) - places[..., None]
        nearness = self._paced("nearness")[..., offsets.clamp(-_REACH, _REACH) + _REACH].transpose(1, 2) + padding
        x, bias = self.embedding[target], self.decoder.bias(target.shape[1])
        for (own, cross, feed_forward), second, near, gate in zip(
            self.decoder.layers, self.second, nearness, self._paced("gates"), strict=True
        ):
            x = x + own(x, bias)
            x = x + cross(x, source_padding, sources) + gate * second(x, near, hypotheses)
            x = x + feed_forward(x)
        return _normed(x, self.decoder.gain) / math.sqrt(x.shape[-1])

    def forward(self, batch: Batch) -> Tensor:
        *inputs, labelled, labels = (torch.from_numpy(array).to(loop.DEVICE) for array in batch)
        tokens = torch.cat([self.shortlist, labels, inputs[0].flatten()]).unique()
        table = self.embedding[tokens]
        logits = linear(self.states(*inputs).flatten(0, 1)[labelled], table - table.mean(0))  # centred, for bf16
        return cross_entropy(logits.float(), torch.searchsorted(tokens, labels))

    def adapter(self) -> dict[str, Tensor]:
        tensors = self._inherited | {name: self._paced(name) for name in _PACE}
        for matrix in self.modules():
            if isinstance(matrix, _Adapted) and matrix.up.requires_grad:
                tensors |= {f"{matrix.name}.up": matrix.up * matrix.pace, f"{matrix.name}.down": matrix.down}
        return tensors

    def _paced(self, name: str) -> Tensor:
        paced: Tensor = self.own[name] * _PACE[name]
        return paced


def _normed(x: Tensor, gain: Tensor) -> Tensor:
    return rms_norm(x, gain.shape, gain, 1e-6)


def _barred(where: Tensor) -> Tensor:
    return where * -1e4
