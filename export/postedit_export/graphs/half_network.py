"""Writes a transformer in the form that `HalfNetwork` and `HalfEncoder` run: a few whole graphs, and tables."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from postedit_ensemble.arrays import Floats
from postedit_ensemble.cuda.device import GRAPHS
from postedit_ensemble.search.layers import Shape
from postedit_export.graphs.half_graph import HalfGraph
from postedit_export.graphs.network import NetworkWriter


class HalfWriter(NetworkWriter):
    def __init__(self, folder: Path, shape: Shape) -> None:
        super().__init__(folder, shape)
        self._products: dict[str, tuple[NDArray[np.float16], Floats | None]] = {}

    def product(self, name: str, weight: Floats, bias: Floats | None = None) -> None:
        self._products[name] = weight.astype(np.float16), bias

    def sparse_feed_forward(self, layer: str, up: Floats, down: Floats) -> None:
        self.product(f"{layer}.up", up)
        self.product(f"{layer}.down", down)

    def finish(self, output: Floats, shortlist: list[int], bias: Floats | None = None) -> None:
        super().finish(output, shortlist, bias)
        (folder := self._folder / GRAPHS).mkdir()
        width, dual = output.shape[1], "marks" in self.tables
        self._encoder("encoder", width).write_for_tensorrt(folder / "encoder.onnx")
        if shortlist:
            self._output(width).write(folder / "output.onnx")
        if dual:
            self._encoder("hypothesis", width).write_for_tensorrt(folder / "hypothesis_encoder.onnx")
        if self._shape.decoder_layers:
            readers = ["second", "cross"] if dual else ["cross"]
            self._decoder(readers, width).write(folder / "decoder.onnx")
            for reader in readers:
                self._memory(reader, width).write(folder / f"{reader}_memory.onnx")
        elif "hint" in self.tables:  # only suggestion reads over a cache
            self._cached_encoder(width).write(folder / "cached.onnx")

    def _graph(self) -> HalfGraph:
        return HalfGraph(self._shape, self._products, self.tables)

    def _encode(self, graph: HalfGraph, side: str, embedded: str) -> list[str]:
        """Adds an encoder's layers, and gives the states after each."""
        graph.begin(side, embedded)
        states = []
        for layer in range(self._shape.encoder_layers):
            graph.self_attention(side, layer)
            graph.feed_forward(side, layer)
            states.append(graph.x)
        return states

    def _looked_up(self, table: Floats) -> tuple[NDArray[Any], Floats]:
        return table.astype(np.float16), np.ones(len(table), np.float32)

    def _encoder(self, side: str, width: int) -> HalfGraph:
        graph, axes = self._graph(), _texts(width)
        graph.hide_padding()
        states = self._encode(graph, side, graph.input("embedded", np.float32, axes))
        found = states[-1]
        if not self._shape.decoder_layers:  # XLM-R's readers choose a layer: the same for all texts of a call
            layer = graph("Gather", graph.input("last_layer", np.int32, ["texts"]), np.int64(0))
            found = graph("Gather", graph("Concat", *(graph("Unsqueeze", x, [0]) for x in states), axis=0), layer)
        graph.output(graph.single(found), "states", np.float32, axes)
        return graph

    def _cached_encoder(self, width: int) -> HalfGraph:
        graph, axes = self._graph(), _texts(width)
        graph.use_cache(self._shape.encoder_layers, axes[:2], ["self"])
        self._encode(graph, "encoder", graph.input("embedded", np.float32, axes))
        graph.output(graph.single(graph.x), "states", np.float32, axes)
        return graph

    def _memory(self, reader: str, width: int) -> HalfGraph:
        graph = self._graph()
        graph.use_cache(self._shape.decoder_layers, ["rows"], [])
        states = graph.half(graph.input("states", np.float32, ["rows", width]))
        for layer in range(self._shape.decoder_layers):
            graph.store(layer, graph.project(states, f"decoder.{layer}.{reader}_memory"))
        return graph

    def _decoder(self, readers: list[str], width: int) -> HalfGraph:
        graph, axes, asking = self._graph(), _texts(width), []
        graph.use_cache(self._shape.decoder_layers, axes[:2], ["self", *readers])
        graph.begin("decoder", graph.input("embedded", np.float32, axes))
        for layer in range(self._shape.decoder_layers):
            graph.self_attention("decoder", layer)
            asking.append(graph.x)
            graph.cross_attention(layer, readers)
            graph.feed_forward("decoder", layer)
        graph.output(graph.single(graph.x), "states", np.float32, axes)
        tapped = graph("Concat", *(asking[layer] for layer in self._shape.taps), axis=-1)
        graph.output(graph.single(tapped), "tapped", np.float32, _texts(width * len(self._shape.taps)))
        return graph

    def _output(self, width: int) -> HalfGraph:
        """In fp32, since fp16 would round close logits to a tie."""
        graph, tables = self._graph(), self.tables
        x = graph.input("states", np.float32, ["rows", width])
        if "head.norm" in tables:
            units = graph("Gemm", x, tables["lm_head.dense.weight"], tables["lm_head.dense.bias"], transB=1)
            x = graph("LayerNormalization", graph("Gelu", units), *tables["head.norm"][:2], epsilon=self._shape.epsilon)
        weight, bias = self._products["output"]
        assert bias is not None
        logits = graph("Gemm", x, graph.single(graph.constant(weight)), bias, transB=1)
        graph.output(logits, "logits", np.float32, ["rows", len(weight)])
        extras = graph.single(graph.input("extras", np.float16, ["extras", width]))
        graph.output(graph("Gemm", x, extras, transB=1), "extra_logits", np.float32, ["rows", "extras"])
        return graph


def _texts(width: int) -> list[int | str]:
    return ["texts", "pieces", width]
