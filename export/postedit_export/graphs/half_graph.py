"""A transformer's layers as a graph of standard operators, which TensorRT takes too.

Products and attention are in fp16. The residual stream and its norms are in fp32.
"""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray
from onnx import TensorProto

from postedit_ensemble.arrays import Floats
from postedit_ensemble.cuda.sessions import PROFILE_SUFFIX, Profile
from postedit_ensemble.search.layers import DISTANCES, POSITIONS, Shape
from postedit_ensemble.search.simd import LANES
from postedit_export.graphs.builder import Graph

type Products = Mapping[str, tuple[NDArray[np.float16], Floats | None]]  # [outputs, inputs], and a bias

# T5's blocks can add more to its stream than fp16's 65,504. Its norms ignore the stream's scale,
# so all that is added to the stream is scaled down by this, at no cost.
T5_SCALE = 2.0**-8
_UNSEEN = -30_000  # a bias that hides a key, and leaves room in fp16 for its score
# The least, usual and largest size of each axis. An engine reserves memory for the largest.
_AXES = {"texts": (1, 8, 16), "pieces": (1, 48, POSITIONS), "rows": (1, 128, 1024), "extras": (1, 128, 4096)}
_AXES |= {f"{name}_keys": _AXES["pieces"] for name in ("self", "cross", "second")} | {"cells": (1, 12_288, 12_288)}


def profile(inputs: Mapping[str, list[int | str]]) -> Profile:
    """TensorRT's optimisation profile for inputs of these shapes."""

    def bound(shape: list[int | str], at: int) -> list[int]:
        return [_AXES[size][at] if isinstance(size, str) else size for size in shape]

    return {name: (bound(shape, 0), bound(shape, 1), bound(shape, 2)) for name, shape in inputs.items()}


class HalfGraph(Graph):
    """`stream` is the residual stream [texts, pieces, width], and `x` the next block's input."""

    def __init__(self, shape: Shape, products: Products, tables: Mapping[str, NDArray[Any]]) -> None:
        super().__init__()
        self._shape, self._products, self._tables = shape, products, tables
        self._scale = 1.0 if shape.post_norm else T5_SCALE
        self._damping: Floats | float = 1.0  # of `x`, which only int8 needs; the weights expect it
        self._biases: dict[str, str] = {}
        self._caches: dict[int, str] = {}
        self._distances: dict[str, str] = {}
        self._cells: dict[str, str] = {}
        self.stream = self.x = self._places = ""

    def half(self, value: str) -> str:
        return self("Cast", value, to=TensorProto.FLOAT16)

    def single(self, value: str) -> str:
        return self("Cast", value, to=TensorProto.FLOAT)

    def hide_padding(self) -> None:
        """For texts that each attend to themselves, with no cache."""
        self._distances["self"] = self.input("distances", np.int32, ["texts", "pieces", "pieces"])

    def use_cache(self, layers: int, axes: list[int | str], attentions: list[str]) -> None:
        """New keys and values go to `cells`, which has those axes. Each attention names the cells that it reads."""
        width = 2 * self._shape.heads * LANES
        cells = self("Reshape", self.input("cells", np.int32, axes), [-1, 1])
        self._places = self("Add", cells, np.zeros((1, width), np.int32))
        self._caches = {layer: self.input(f"cache.{layer}", np.float16, ["cells", width]) for layer in range(layers)}
        for name in attentions:
            self._cells[name] = self.input(f"{name}_cells", np.int32, ["texts", f"{name}_keys"])
            self._distances[name] = self.input(f"{name}_distances", np.int32, ["texts", "pieces", f"{name}_keys"])

    def begin(self, side: str, embedded: str) -> None:
        self.stream = embedded if self._scale == 1 else self("Mul", embedded, np.float32(self._scale))
        if f"{side}.embedding.norm" in self._tables:
            self._normalize(f"{side}.embedding")
        else:
            self.x = self.half(self.stream)

    def project(self, x: str, name: str, scale: Floats | float = 1.0) -> str:
        weight, bias = self._products[name]
        y = self("MatMul", x, (weight * np.float32(scale)).astype(np.float16).T)
        return y if bias is None else self("Add", y, bias.astype(np.float16))

    def store(self, layer: int, memory: str) -> None:
        width = 2 * self._shape.heads * LANES
        kept = self("ScatterElements", self._caches[layer], self._places, self("Reshape", memory, [-1, width]))
        self._caches[layer] = self.output(kept, f"kept.{layer}", np.float16, ["cells", width])

    def self_attention(self, side: str, layer: int) -> None:
        name, width = f"{side}.{layer}.self", self._shape.heads * LANES
        queries, memory = self.split(self.project(self.x, f"{name}_in", self._damping), [width, 2 * width])
        if self._caches:
            self.store(layer, memory)
            memory = self("Gather", self._caches[layer], self._cells["self"])
        self._attend(name, queries, memory, self._bias(f"{side}.bias", "self"))
        self._normalize(name)

    def cross_attention(self, layer: int, readers: list[str]) -> None:
        """All the readers take the same input."""
        for reader in readers:
            name, memory = f"decoder.{layer}.{reader}", self("Gather", self._caches[layer], self._cells[reader])
            self._attend(name, self.project(self.x, f"{name}_in"), memory, self._bias(f"{name}.bias", reader))
        self._normalize(f"decoder.{layer}.cross")

    def feed_forward(self, side: str, layer: int) -> None:
        units = self.project(self.x, f"{side}.{layer}.up", self._damping)
        if self._shape.activation == "swish":
            units = self("Mul", units, self("Sigmoid", units))
        else:
            units = self(self._shape.activation.capitalize(), units)
        self._add(units, f"{side}.{layer}.down")
        self._normalize(f"{side}.{layer}.feed_forward")

    def write_for_tensorrt(self, path: Path) -> None:
        self.write(path)
        path.with_suffix(PROFILE_SUFFIX).write_bytes(msgspec.json.encode(profile(self.inputs)))

    def _attend(self, name: str, queries: str, memory: str, bias: str) -> None:
        def by_head(value: str, *order: int) -> str:
            return self("Transpose", self("Reshape", value, [0, 0, self._shape.heads, LANES]), perm=order)

        keys, values = self.split(memory, [self._shape.heads * LANES] * 2)
        scores = self("MatMul", by_head(queries, 0, 2, 1, 3), by_head(keys, 0, 2, 3, 1))
        weights = self("Softmax", self("Add", scores, bias), axis=-1)
        mixed = self("Transpose", self("MatMul", weights, by_head(values, 0, 2, 1, 3)), perm=[0, 2, 1, 3])
        self._add(self("Reshape", mixed, [0, 0, self._shape.heads * LANES]), f"{name}_out")

    def _bias(self, name: str, attention: str) -> str:
        """[texts, heads or 1, pieces, keys], worked out once for all the layers that share it."""
        name = name if name in self._tables else attention
        if name not in self._biases:
            table = self._tables.get(name, np.zeros((1, DISTANCES)))
            table = np.pad(table, [(0, 0), (0, 1)], constant_values=_UNSEEN).astype(np.float16)
            looked_up = self("Gather", table.T, self._distances[attention])
            self._biases[name] = self("Transpose", looked_up, perm=[0, 3, 1, 2])
        return self._biases[name]

    def _add(self, x: str, product: str) -> None:
        self.stream = self("Add", self.stream, self.single(self.project(x, product, self._scale)))

    def _normalize(self, after: str) -> None:
        gain, shift, self._damping = self._tables[f"{after}.norm"]
        if self._shape.post_norm:
            self.stream = normed = self("LayerNormalization", self.stream, gain, shift, epsilon=self._shape.epsilon)
        else:  # in the form that ONNX Runtime fuses into one kernel
            power = self("ReduceMean", self("Pow", self.stream, np.float32(2)), [-1])
            root = self("Sqrt", self("Add", power, np.float32(self._shape.epsilon * self._scale**2)))
            normed = self("Mul", self("Div", self.stream, root), gain.astype(np.float32))
        self.x = self.half(normed)
