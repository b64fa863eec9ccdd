"""An exported transformer's layers: int8 products, and the kernels that lie between them."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import msgspec
import numpy as np
from safetensors.numpy import load_file

from postedit_ensemble.arrays import Floats, Int8s, Ints
from postedit_ensemble.search import kernels
from postedit_ensemble.search.kernels import Quantized, Sums
from postedit_ensemble.search.products import Product
from postedit_ensemble.search.simd import LANES

POSITIONS = 512  # the most pieces on either side
DISTANCES = 2 * POSITIONS + LANES  # from -POSITIONS on, and room for a vector to start at the last
SHAPE_FILE, TABLES_FILE = "network.json", "tables.safetensors"
LOOKED_UP = {"embedding", "extras"}  # tables that are mapped, so that only the rows in use take memory

type View = tuple[Ints, Ints]  # the `view` and the `tables` of `kernels.attend`


@dataclass(frozen=True)
class Shape:
    heads: int
    encoder_layers: int
    decoder_layers: int
    post_norm: bool
    activation: Literal["relu", "swish", "gelu"]
    epsilon: float
    start: int  # the token that the decoder begins with
    end: int
    extra_columns: int  # spare columns of the output layer, for a sentence's tokens that it lacks

    @property
    def taps(self) -> tuple[int, ...]:
        """The decoder layers whose states are traced: what their cross-attention reads."""
        last = self.decoder_layers - 1
        return min(2, last), self.decoder_layers // 2, last


@dataclass(frozen=True)
class Cells:
    """Keys and values, one cell a piece."""

    values: Int8s  # [layers, cells, 2 * heads * LANES]
    scales: Floats  # [layers, cells, 2 * heads]

    @classmethod
    def empty(cls, layers: int, cells: int, heads: int) -> "Cells":
        values = np.empty((layers, cells, 2 * heads * LANES), np.int8)
        return cls(values, np.empty((layers, cells, 2 * heads), np.float32))

    def layer(self, index: int) -> tuple[Int8s, Floats]:
        return self.values[index], self.scales[index]


@dataclass(frozen=True)
class Reading:
    """Which cells each piece attends to: the first `counts` of those in its row of `tables`."""

    tables: Ints
    rows: Ints
    counts: Ints

    @classmethod
    def packed(cls, sizes: list[int]) -> "Reading":
        """For texts that lie end to end, in which each piece sees its own text."""
        lengths = np.array(sizes)
        rows, starts = np.repeat(np.arange(len(lengths)), lengths), lengths.cumsum() - lengths
        return cls(starts[:, None] + np.arange(lengths.max()), rows, lengths[rows])

    def listed(self) -> Ints:
        """The cells of all the pieces, end to end."""
        return np.concatenate([self.tables[row, :count] for row, count in zip(self.rows, self.counts, strict=True)])

    def view(self, positions: Ints) -> View:
        return np.stack([self.rows, self.counts, POSITIONS - positions]), self.tables


def positions_in(sizes: list[int]) -> Ints:
    """Of each piece in its own text, for texts that lie end to end."""
    return np.concatenate([np.arange(size) for size in sizes])


class Layers:
    """Holds no state, so threads share it. Pieces are packed: no row is ever padding.

    Each block adds to the residual `stream` in place, and gives the next block's input.
    """

    def __init__(self, folder: Path) -> None:
        self.shape = msgspec.json.decode((folder / SHAPE_FILE).read_bytes(), type=Shape)
        self._tables = load_file(folder / TABLES_FILE)
        self._tables |= {path.stem: np.asarray(np.load(path, mmap_mode="c")) for path in folder.glob("*.npy")}
        self._products = {
            path.stem: Product(path, self._tables[f"{path.stem}.columns"]) for path in folder.glob("*.onnx")
        }
        self._identity = np.repeat(np.array([[1], [0]], np.float32), self._tables["extras"].shape[1], axis=1)
        self._no_bias = np.zeros((self.shape.heads, DISTANCES), np.float32)

    @property
    def shortlist(self) -> Ints:
        """The token of each output column."""
        return self._tables["shortlist"]

    def matrix(self, name: str) -> tuple[Floats, Floats]:
        """A product's weights [inputs, outputs] and its bias. Its inputs must be as wide as the model."""
        sums, scales, columns = self._products[name](self._quantized(np.eye(self._identity.shape[1], dtype=np.float32)))
        return (sums * scales[:, None] * columns[0]).astype(np.float32), columns[1]

    def _encoded(self, side: str, stream: Floats, x: Quantized, lengths: list[int], layers: int) -> Quantized:
        """Takes texts that lie end to end through an encoder's first layers."""
        bias, sizes = self._tables.get(f"{side}.bias", self._no_bias), np.array(lengths)
        for name in (f"{side}.{layer}" for layer in range(layers)):
            x = kernels.attend_within(self._products[f"{name}.self_in"](x), sizes, bias)
            x = self._add(stream, self._products[f"{name}.self_out"](x), f"{name}.self")
            x = self._feed_forward(stream, x, name)
        return x

    def _self_attention(
        self,
        stream: Floats,
        x: Quantized,
        name: str,
        cache: tuple[Int8s, Floats],
        cells: Ints,
        view: View,
    ) -> Quantized:
        projected = self._products[f"{name}.self_in"](x)
        kernels.store(projected, cells, *cache)
        bias = self._tables.get(f"{name.partition('.')[0]}.bias", self._no_bias)
        x = kernels.attend(projected, *view, *cache, bias)
        return self._add(stream, self._products[f"{name}.self_out"](x), f"{name}.self")

    def _cross_attention(
        self, stream: Floats, x: Quantized, name: str, cache: tuple[Int8s, Floats], view: View
    ) -> Quantized:
        bias = self._tables.get(f"{name}.bias", self._no_bias)
        x = kernels.attend(self._products[f"{name}_in"](x), *view, *cache, bias)
        return self._add(stream, self._products[f"{name}_out"](x), name)

    def _feed_forward(self, stream: Floats, x: Quantized, name: str) -> Quantized:
        units = self._products[f"{name}.up"](x)
        if down := self._products.get(f"{name}.down"):
            update = down(kernels.activate(units, kernels.ACTIVATIONS[self.shape.activation]))
        else:
            sums = kernels.relu_product(units, self._tables[f"{name}.down"])
            update = sums, np.ones(len(sums), np.float32), self._tables[f"{name}.down.columns"]
        return self._add(stream, update, f"{name}.feed_forward")

    def _add(self, stream: Floats, update: Sums, after: str) -> Quantized:
        norm = self._tables[f"{after}.norm"]
        return kernels.add_and_norm(stream, update, norm, self.shape.epsilon, self.shape.post_norm)

    def _normed(self, rows: Floats, after: str) -> tuple[Floats, Quantized]:
        """Starts a stream."""
        stream = np.zeros_like(rows)
        return stream, self._add(stream, self._unscaled(rows), after)

    def _quantized(self, rows: Floats) -> Quantized:
        return kernels.activate(self._unscaled(rows), kernels.LINEAR)

    def _unscaled(self, rows: Floats) -> Sums:
        return rows, np.ones(len(rows), np.float32), self._identity
