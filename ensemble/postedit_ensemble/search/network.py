"""An exported encoder-decoder. ONNX Runtime does each int8 product, and the kernels all that lies between."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import msgspec
import numpy as np
from safetensors.numpy import load_file

from postedit_ensemble.arrays import Floats, Int8s, Ints
from postedit_ensemble.runtime import open_session
from postedit_ensemble.search import kernels
from postedit_ensemble.search.kernels import Quantized, Sums
from postedit_ensemble.search.simd import LANES

POSITIONS = 512  # the most pieces on either side
DISTANCES = 2 * POSITIONS + LANES  # from -POSITIONS on, and room for a vector to start at the last
SHAPE_FILE, TABLES_FILE = "network.json", "tables.safetensors"


@dataclass(frozen=True)
class Shape:
    heads: int
    encoder_layers: int
    decoder_layers: int
    post_norm: bool
    activation: Literal["relu", "swish"]
    epsilon: float
    start: int  # the token that the decoder begins with
    end: int
    extra_columns: int  # spare columns of the output layer, for a sentence's tokens that it lacks


@dataclass(frozen=True)
class Cells:
    """Keys and values, one cell a piece."""

    values: Int8s  # [layers, cells, 2 * heads * LANES]
    scales: Floats  # [layers, cells, 2 * heads]

    @classmethod
    def empty(cls, layers: int, cells: int, heads: int) -> "Cells":
        values = np.empty((layers, cells, 2 * heads * LANES), np.int8)
        return cls(values, np.empty((layers, cells, 2 * heads), np.float32))


@dataclass(frozen=True)
class Reading:
    """Which cells each piece attends to: the first `counts` of those in its row of `tables`."""

    tables: Ints
    rows: Ints
    counts: Ints

    def view(self, positions: Ints) -> Ints:
        return np.stack([self.rows, self.counts, POSITIONS - positions])


class Product:
    """One linear layer's graph. The kernel that reads its integer sums applies the scales, at no cost."""

    def __init__(self, path: Path, columns: Floats) -> None:
        # The wrapper's checks take longer than a small product does.
        self._run = open_session(path)._sess.run
        self._columns = columns

    def __call__(self, x: Quantized) -> Sums:
        return self._run(["sums"], {"x": x[0]}, None)[0], x[1], self._columns


class Network:
    """Holds no state, so threads share it. Pieces are packed: no row is ever padding."""

    def __init__(self, folder: Path) -> None:
        self.shape = msgspec.json.decode((folder / SHAPE_FILE).read_bytes(), type=Shape)
        self._tables = load_file(folder / TABLES_FILE)
        self._products = {
            path.stem: Product(path, self._tables[f"{path.stem}.columns"]) for path in folder.glob("*.onnx")
        }
        self._identity = np.repeat(np.array([[1], [0]], np.float32), self._tables["embedding"].shape[1], axis=1)
        self._no_bias = np.zeros((self.shape.heads, DISTANCES), np.float32)
        self.shortlist: Ints = self._tables["shortlist"]  # the token of each output column

    def encode(self, sources: list[list[int]], cache: Cells, cells: Ints) -> None:
        """Writes what the decoder's cross-attention needs of each source piece to its cell."""
        lengths = np.array([len(source) for source in sources])
        rows, starts = np.repeat(np.arange(len(sources)), lengths), lengths.cumsum() - lengths
        own = np.arange(len(rows))
        positions = own - starts[rows]
        reading = Reading(starts[:, None] + np.arange(lengths.max()), rows, lengths[rows])
        view, bias = reading.view(positions), self._tables.get("encoder.bias", self._no_bias)
        scratch = Cells.empty(1, len(own), self.shape.heads)
        values, scales = scratch.values[0], scratch.scales[0]
        stream, x = self._embed("encoder", np.concatenate(sources), positions)
        for layer in range(self.shape.encoder_layers):
            name = f"encoder.{layer}"
            projected = self._products[f"{name}.self_in"](x)
            kernels.store(projected, own, values, scales)
            x = kernels.attend(projected, view, reading.tables, values, scales, bias)
            x = self._add(stream, self._products[f"{name}.self_out"](x), f"{name}.self")
            x = self._feed_forward(stream, x, name)
        for layer in range(self.shape.decoder_layers):
            projected = self._products[f"decoder.{layer}.memory"](x)
            kernels.store(projected, cells, cache.values[layer], cache.scales[layer])

    def decode(self, tokens: Ints, cache: Cells, target: Reading, source: Reading, extras: Ints) -> Floats:
        """Logits [tokens, columns] after each token, which is the last one that `target` lets it see."""
        positions = target.counts - 1
        cells = target.tables[target.rows, positions]
        target_view, source_view = target.view(positions), source.view(positions)
        bias = self._tables.get("decoder.bias", self._no_bias)
        stream, x = self._embed("decoder", tokens, positions)
        for layer, (values, scales) in enumerate(zip(cache.values, cache.scales, strict=True)):
            name = f"decoder.{layer}"
            projected = self._products[f"{name}.self_in"](x)
            kernels.store(projected, cells, values, scales)
            x = kernels.attend(projected, target_view, target.tables, values, scales, bias)
            x = self._add(stream, self._products[f"{name}.self_out"](x), f"{name}.self")
            queries = self._products[f"{name}.cross_in"](x)
            x = kernels.attend(queries, source_view, source.tables, values, scales, self._no_bias)
            x = self._add(stream, self._products[f"{name}.cross_out"](x), f"{name}.cross")
            x = self._feed_forward(stream, x, name)
        table, table_scales = self._tables["extras"], self._tables["extras.scales"]
        return kernels.logits(self._products["output"](x), x, len(self.shortlist), extras, table, table_scales)

    def _embed(self, side: str, tokens: Ints, positions: Ints) -> tuple[Floats, Quantized]:
        embedded, unscaled = (
            self._tables["embedding"][tokens].astype(np.float32),
            np.ones(len(tokens), np.float32),
        )
        if self.shape.post_norm:
            stream = embedded + self._tables["positions"][positions]
            return stream, kernels.activate((stream, unscaled, self._identity), 0)
        stream = np.zeros_like(embedded)
        return stream, self._add(stream, (embedded, unscaled, self._identity), f"{side}.embedding")

    def _feed_forward(self, stream: Floats, x: Quantized, name: str) -> Quantized:
        units = self._products[f"{name}.up"](x)
        if down := self._products.get(f"{name}.down"):
            update = down(kernels.activate(units, 1 if self.shape.activation == "relu" else 2))
        else:
            sums = kernels.relu_product(units, self._tables[f"{name}.down"])
            update = sums, np.ones(len(sums), np.float32), self._tables[f"{name}.down.columns"]
        return self._add(stream, update, f"{name}.feed_forward")

    def _add(self, stream: Floats, update: Sums, after: str) -> Quantized:
        norm = self._tables[f"{after}.norm"]
        return kernels.add_and_norm(stream, update, norm, self.shape.epsilon, self.shape.post_norm)
