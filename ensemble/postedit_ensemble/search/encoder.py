"""An exported XLM-R, with its masked language model or with QE's heads."""

from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np

from postedit_ensemble.arrays import Floats, Ints
from postedit_ensemble.search import kernels
from postedit_ensemble.search.kernels import Quantized
from postedit_ensemble.search.layers import Cells, Layers, Reading, positions_in


class Encoder(Layers):
    def cache(self, cells: int) -> Cells:
        return Cells.empty(self.shape.encoder_layers, cells, self.shape.heads)

    def embed(self, tokens: list[int] | Ints) -> Floats:
        rows: Floats = self._tables["extras"][tokens] * self._tables["extras.scales"][tokens, None]
        return rows

    def run(self, embedded: Floats, positions: Ints, cache: Cells, cells: Ints, reading: Reading) -> Floats:
        """The last states. Each row's keys and values go to its cell."""
        view = reading.view(np.zeros_like(positions))
        stream, x = self._begin(embedded, positions)
        for layer in range(self.shape.encoder_layers):
            x = self._self_attention(stream, x, f"encoder.{layer}", cache.layer(layer), cells, view)
            x = self._feed_forward(stream, x, f"encoder.{layer}")
        return stream

    def whole(self, embedded: Floats, lengths: list[int], layers: int | None = None) -> Floats:
        """The states of texts that lie end to end."""
        stream, x = self._begin(embedded, positions_in(lengths))
        self._encoded("encoder", stream, x, lengths, layers or self.shape.encoder_layers)
        return stream

    def heads(self, texts: Sequence[Sequence[int]]) -> list[Floats]:
        """[pieces, heads] for each text, from a linear layer on the last states."""
        lengths = [len(ids) for ids in texts]
        states = self.whole(self.embed(np.concatenate(texts)), lengths)
        # Not BLAS, whose order of sums changes with the number of rows.
        logits = np.einsum("pw,hw->ph", states, self._tables["heads.weight"]) + self._tables["heads.bias"]
        return np.split(logits, np.cumsum(lengths[:-1], dtype=int))

    def columns_with(self, tokens: Iterable[int]) -> Ints:
        """What the output layer is to score: the target language's pieces, then these others."""
        extras = sorted(set(tokens) - self._listed)[: self.shape.extra_columns]
        return np.concatenate([self.shortlist, np.array(extras, np.int64)])

    def predict(self, states: Floats, columns: Ints) -> Floats:
        """The logits of those columns, and of spare ones that are never chosen."""
        tables, listed = self._tables, len(self.shortlist)
        # In fp32: the last states are nearly all in one channel.
        units = states @ tables["lm_head.dense.weight"].T + tables["lm_head.dense.bias"]
        _, x = self._normed(kernels.gelu(units), "head")
        extras = np.tile(columns[listed:], (len(states), 1))
        y = self._products["output"](x)
        logits = kernels.logits(y, x, listed, extras, tables["extras"], tables["extras.scales"])
        logits[:, listed : len(columns)] += tables["extras.bias"][extras]
        return logits

    def _begin(self, embedded: Floats, positions: Ints) -> tuple[Floats, Quantized]:
        return self._normed(embedded + self._tables["positions"][positions], "encoder.embedding")

    @cached_property
    def _listed(self) -> frozenset[int]:
        return frozenset(self.shortlist.tolist())
