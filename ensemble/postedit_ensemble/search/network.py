"""An exported encoder-decoder. The refiner has a second encoder, for a marked hypothesis, and a second attention."""

from typing import NamedTuple

import numpy as np

from postedit_ensemble.arrays import Floats, Ints
from postedit_ensemble.search import kernels
from postedit_ensemble.search.kernels import Quantized
from postedit_ensemble.search.layers import Cells, Layers, Reading, View


class Marks(NamedTuple):
    tokens: list[int]
    marks: list[int]  # of each token


class Network(Layers):
    def encode(self, sources: list[list[int]], cache: Cells, cells: Reading) -> None:
        """Writes what the decoder's cross-attention needs of each source piece to its cell."""
        self._encode("encoder", self._embedded(np.concatenate(sources)), "cross", cache, cells)

    def encode_hypotheses(self, hypotheses: list[Marks], cache: Cells, cells: Reading) -> None:
        tokens, marks = map(np.concatenate, zip(*hypotheses, strict=True))
        self._encode("hypothesis", self._embedded(tokens) + self._tables["marks"][marks], "second", cache, cells)

    def decode(
        self, tokens: Ints, cache: Cells, target: Reading, source: Reading, hypothesis: View | None
    ) -> Quantized:
        """The state after each token, which is the last one that `target` lets it see."""
        positions = target.counts - 1
        cells = target.tables[target.rows, positions]
        target_view, source_view = target.view(positions), source.view(positions)
        stream, x = self._begin("decoder", self._embedded(tokens), positions)
        for layer in range(self.shape.decoder_layers):
            name, own = f"decoder.{layer}", cache.layer(layer)
            x = self._self_attention(stream, x, name, own, cells, target_view)
            if hypothesis:
                self._cross_attention(stream, x, f"{name}.second", own, hypothesis)
            x = self._cross_attention(stream, x, f"{name}.cross", own, source_view)
            x = self._feed_forward(stream, x, name)
        return x

    def logits(self, x: Quantized, extras: Ints) -> Floats:
        """[states, columns]"""
        table, table_scales = self._tables["extras"], self._tables["extras.scales"]
        return kernels.logits(self._products["output"](x), x, len(self.shortlist), extras, table, table_scales)

    def _encode(self, side: str, embedded: Floats, reader: str, cache: Cells, cells: Reading) -> None:
        lengths, own = cells.counts, np.arange(len(embedded))
        rows, starts = np.repeat(np.arange(len(lengths)), lengths), lengths.cumsum() - lengths
        positions = own - starts[rows]
        view = Reading(starts[:, None] + np.arange(lengths.max()), rows, lengths[rows]).view(positions)
        scratch = Cells.empty(1, len(own), self.shape.heads).layer(0)
        stream, x = self._begin(side, embedded, positions)
        for layer in range(self.shape.encoder_layers):
            x = self._self_attention(stream, x, f"{side}.{layer}", scratch, own, view)
            x = self._feed_forward(stream, x, f"{side}.{layer}")
        places = cells.tables[cells.rows[rows], positions]
        for layer in range(self.shape.decoder_layers):
            kernels.store(self._products[f"decoder.{layer}.{reader}_memory"](x), places, *cache.layer(layer))

    def _embedded(self, tokens: Ints) -> Floats:
        return np.asarray(self._tables["embedding"][tokens], np.float32)

    def _begin(self, side: str, embedded: Floats, positions: Ints) -> tuple[Floats, Quantized]:
        if self.shape.post_norm:
            stream = embedded + self._tables["positions"][positions]
            return stream, kernels.activate(self._unscaled(stream), kernels.LINEAR)
        return self._normed(embedded, f"{side}.embedding")
