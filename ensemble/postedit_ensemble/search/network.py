"""An exported encoder-decoder."""

import numpy as np

from postedit_ensemble.arrays import Floats, Ints
from postedit_ensemble.search import kernels
from postedit_ensemble.search.kernels import Quantized
from postedit_ensemble.search.layers import Cells, Layers, Reading


class Network(Layers):
    def encode(self, sources: list[list[int]], cache: Cells, cells: Ints) -> None:
        """Writes what the decoder's cross-attention needs of each source piece to its cell."""
        lengths = np.array([len(source) for source in sources])
        rows, starts = np.repeat(np.arange(len(sources)), lengths), lengths.cumsum() - lengths
        own = np.arange(len(rows))
        positions = own - starts[rows]
        view = Reading(starts[:, None] + np.arange(lengths.max()), rows, lengths[rows]).view(positions)
        scratch = Cells.empty(1, len(own), self.shape.heads).layer(0)
        stream, x = self._embed("encoder", np.concatenate(sources), positions)
        for layer in range(self.shape.encoder_layers):
            x = self._self_attention(stream, x, f"encoder.{layer}", scratch, own, view)
            x = self._feed_forward(stream, x, f"encoder.{layer}")
        for layer in range(self.shape.decoder_layers):
            kernels.store(self._products[f"decoder.{layer}.memory"](x), cells, *cache.layer(layer))

    def decode(self, tokens: Ints, cache: Cells, target: Reading, source: Reading, extras: Ints) -> Floats:
        """Logits [tokens, columns] after each token, which is the last one that `target` lets it see."""
        positions = target.counts - 1
        cells = target.tables[target.rows, positions]
        target_view, source_view = target.view(positions), source.view(positions)
        stream, x = self._embed("decoder", tokens, positions)
        for layer in range(self.shape.decoder_layers):
            name, own = f"decoder.{layer}", cache.layer(layer)
            x = self._self_attention(stream, x, name, own, cells, target_view)
            x = kernels.attend(self._products[f"{name}.cross_in"](x), *source_view, *own, self._no_bias)
            x = self._add(stream, self._products[f"{name}.cross_out"](x), f"{name}.cross")
            x = self._feed_forward(stream, x, name)
        table, table_scales = self._tables["extras"], self._tables["extras.scales"]
        return kernels.logits(self._products["output"](x), x, len(self.shortlist), extras, table, table_scales)

    def _embed(self, side: str, tokens: Ints, positions: Ints) -> tuple[Floats, Quantized]:
        embedded = self._tables["embedding"][tokens].astype(np.float32)
        if self.shape.post_norm:
            stream = embedded + self._tables["positions"][positions]
            return stream, kernels.activate(self._unscaled(stream), kernels.LINEAR)
        return self._normed(embedded, f"{side}.embedding")
