"""Writes a transformer in the form that `Layers` runs: a graph for each product, and tables."""

from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import save_file

from postedit_ensemble.arrays import Floats
from postedit_ensemble.search.kernels import NEVER, ZERO
from postedit_ensemble.search.layers import LOOKED_UP, SHAPE_FILE, TABLES_FILE, Shape
from postedit_ensemble.search.simd import LANES
from postedit_export.graphs.builder import Graph
from postedit_export.weights import quantize_for_product, quantize_rows


class NetworkWriter:
    def __init__(self, folder: Path, shape: Shape) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self._folder, self._shape = folder, shape
        self.tables: dict[str, NDArray[Any]] = {}

    def product(self, name: str, weight: Floats, bias: Floats | None = None) -> None:
        """`weight` is [outputs, inputs]."""
        values, scales = quantize_for_product(weight)
        graph = Graph()
        x = graph.input("x", np.uint8, ["rows", weight.shape[1]])
        sums = graph("MatMulInteger", x, values.T, np.uint8(ZERO))
        graph.output(sums, "sums", np.int32, ["rows", len(weight)])
        graph.write_apart(self._folder / f"{name}.onnx", values.nbytes)
        self.tables[f"{name}.columns"] = _affine(scales, bias)

    def joined_product(self, name: str, parts: dict[str, tuple[Floats, Floats]]) -> None:
        """Several projections as one, with attention's scale folded into the query's, "q"."""
        scaled = [[tensor * (LANES**-0.5 if part == "q" else 1) for tensor in both] for part, both in parts.items()]
        self.product(name, *map(np.concatenate, zip(*scaled, strict=True)))

    def sparse_feed_forward(self, layer: str, up: Floats, down: Floats) -> None:
        """For ReLU units of which few fire. A unit's own scale passes through ReLU, so it moves into `up`."""
        column_scales = np.maximum(abs(down).max(axis=1), 1e-12)
        self.tables[f"{layer}.down"], unit_scales = quantize_rows(down.T / column_scales)
        self.tables[f"{layer}.down.columns"] = _affine(column_scales, None)
        self.product(f"{layer}.up", up * unit_scales[:, None])

    def norm(self, after: str, gain: Floats, shift: Floats | None = None, damping: Floats | None = None) -> None:
        """The gain stays with the activations: folded into the next matrix, it costs 0.8 BLEU in int8."""
        self.tables[f"{after}.norm"] = np.vstack(
            [_affine(gain, shift), np.ones_like(gain) if damping is None else damping]
        )

    def finish(self, output: Floats, shortlist: list[int], bias: Floats | None = None) -> None:
        """The output layer scores the shortlist. Its spare columns are never chosen until they are filled."""
        self.tables["shortlist"] = np.array(shortlist, np.int64)
        self.tables["extras"], self.tables["extras.scales"] = self._looked_up(
            output if self._shape.extra_columns else output[:1]
        )
        spare = self._shape.extra_columns + -len(shortlist) % LANES
        listed = np.zeros(len(shortlist), np.float32) if bias is None else bias[shortlist]
        padded = np.pad(output[shortlist], [(0, spare), (0, 0)])
        self.product("output", padded, np.pad(listed, (0, spare), constant_values=NEVER))
        for name in LOOKED_UP & self.tables.keys():
            np.save(self._folder / name, self.tables.pop(name))
        save_file({name: np.ascontiguousarray(t) for name, t in self.tables.items()}, self._folder / TABLES_FILE)
        (self._folder / SHAPE_FILE).write_bytes(msgspec.json.encode(self._shape))

    def _looked_up(self, table: Floats) -> tuple[NDArray[Any], Floats]:
        """A table whose rows are read one by one, and the scale of each."""
        return quantize_rows(table)


def _affine(scales: Floats, shift: Floats | None) -> Floats:
    return np.stack([scales, np.zeros_like(scales) if shift is None else shift])
