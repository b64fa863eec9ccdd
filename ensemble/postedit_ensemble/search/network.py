"""An exported encoder-decoder. The refiner has a second encoder, for a marked hypothesis, and a second attention."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from postedit_ensemble.arrays import Floats, Ints
from postedit_ensemble.search import kernels
from postedit_ensemble.search.kernels import Quantized
from postedit_ensemble.search.layers import Cells, Layers, Reading, View, positions_in

GUESSER_FOLDER = "guesser"


class Marks(NamedTuple):
    tokens: list[int]
    marks: list[int]  # of each token


class Network(Layers):
    most_batches: int | None = None  # that are worth stepping side by side, if not one a core

    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        self.guesser = type(self)(folder / GUESSER_FOLDER) if (folder / GUESSER_FOLDER).exists() else None

    def cache(self, cells: int) -> Cells:
        return Cells.empty(self.shape.decoder_layers, cells, self.shape.heads)

    def encode(self, sources: list[list[int]]) -> list[Floats]:
        """The encoder's last states of each."""
        return self._encode("encoder", self._embedded(np.concatenate(sources)), [len(ids) for ids in sources])

    def encode_hypotheses(self, hypotheses: list[Marks]) -> list[Floats]:
        tokens, marks = map(np.concatenate, zip(*hypotheses, strict=True))
        embedded = self._embedded(tokens) + self._tables["marks"][marks]
        return self._encode("hypothesis", embedded, [len(hypothesis.tokens) for hypothesis in hypotheses])

    def remember(self, states: list[Floats], reader: str, cache: Cells, cells: Reading) -> None:
        """Writes what the decoder's attention of that name needs of each state to its cell."""
        x, places = self._quantized(np.concatenate(states)), cells.listed()
        for layer in range(self.shape.decoder_layers):
            kernels.store(self._products[f"decoder.{layer}.{reader}_memory"](x), places, *cache.layer(layer))

    def decode(
        self, tokens: Ints, cache: Cells, target: Reading, source: Reading, hypothesis: View | None
    ) -> tuple[Quantized, Floats]:
        """The last state after each token, which is the last one that `target` lets it see, and the tapped ones."""
        positions = target.counts - 1
        cells = target.tables[target.rows, positions]
        target_view, source_view = target.view(positions), source.view(positions)
        stream, x = self._begin("decoder", self._embedded(tokens), positions)
        asking = []
        for layer in range(self.shape.decoder_layers):
            name, own = f"decoder.{layer}", cache.layer(layer)
            x = self._self_attention(stream, x, name, own, cells, target_view)
            asking.append(x)
            if hypothesis:
                self._cross_attention(stream, x, f"{name}.second", own, hypothesis)
            x = self._cross_attention(stream, x, f"{name}.cross", own, source_view)
            x = self._feed_forward(stream, x, name)
        return x, _restored([asking[layer] for layer in self.shape.taps])

    def logits(self, x: Quantized, chosen: Ints | slice, extras: Ints) -> Floats:
        """[chosen states, columns]"""
        x = x[0][chosen], x[1][chosen]
        table, table_scales = self._tables["extras"], self._tables["extras.scales"]
        return kernels.logits(self._products["output"](x), x, len(self.shortlist), extras, table, table_scales)

    def _encode(self, side: str, embedded: Floats, sizes: list[int]) -> list[Floats]:
        stream, x = self._begin(side, embedded, positions_in(sizes))
        x = self._encoded(side, stream, x, sizes, self.shape.encoder_layers)
        return np.split(_restored([x]), np.cumsum(sizes[:-1], dtype=int))

    def _embedded(self, tokens: Ints) -> Floats:
        return np.asarray(self._tables["embedding"][tokens], np.float32)

    def _begin(self, side: str, embedded: Floats, positions: Ints) -> tuple[Floats, Quantized]:
        if self.shape.post_norm:
            stream = embedded + self._tables["positions"][positions]
            return stream, self._quantized(stream)
        return self._normed(embedded, f"{side}.embedding")


def _restored(parts: list[Quantized]) -> Floats:
    return np.hstack([(values - np.float32(kernels.ZERO)) * scales[:, None] for values, scales in parts])
