"""An exported XLM-R, or its lower layers."""

import numpy as np

from postedit_ensemble.arrays import Floats, Ints
from postedit_ensemble.search.layers import Cells, Layers, Reading


class Encoder(Layers):
    def cache(self, cells: int) -> Cells:
        return Cells.empty(self.shape.encoder_layers, cells, self.shape.heads)

    def embed(self, tokens: list[int] | Ints) -> Floats:
        rows: Floats = self._tables["extras"][tokens] * self._tables["extras.scales"][tokens, None]
        return rows

    def run(self, embedded: Floats, positions: Ints, cache: Cells, cells: Ints, reading: Reading) -> Floats:
        """The last layer's states. Each row's keys and values go to its cell."""
        view = reading.view(np.zeros_like(positions))
        stream, x = self._normed(embedded + self._tables["positions"][positions], "encoder.embedding")
        for layer in range(self.shape.encoder_layers):
            x = self._self_attention(stream, x, f"encoder.{layer}", cache.layer(layer), cells, view)
            x = self._feed_forward(stream, x, f"encoder.{layer}")
        return stream

    def whole(self, embedded: Floats, lengths: list[int]) -> Floats:
        """The states of texts that lie end to end."""
        reading, positions = Reading.packed(lengths)
        return self.run(embedded, positions, self.cache(len(embedded)), np.arange(len(embedded)), reading)
