"""`Network` and `Encoder` over whole graphs. Embeddings are looked up, and logits ranked, on the host as ever."""

from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from postedit_ensemble.arrays import Floats, Ints
from postedit_ensemble.cuda.device import GRAPHS
from postedit_ensemble.cuda.grid import Grid
from postedit_ensemble.cuda.sessions import Arrays, Cache, OnePass, Session
from postedit_ensemble.search.encoder import Encoder
from postedit_ensemble.search.layers import Layers, Reading, View, positions_in
from postedit_ensemble.search.network import Network
from postedit_ensemble.search.simd import LANES


class _HalfLayers(Layers):
    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        self._graphs = folder / GRAPHS
        self._encoders = {path.stem: OnePass(path) for path in self._graphs.glob("*encoder.onnx")}

    @cached_property
    def _output(self) -> Session:
        """QE has none."""
        return Session(self._graphs / "output.onnx")

    def _cells(self, layers: int, count: int) -> Any:
        return Cache(layers, (count, 2 * self.shape.heads * LANES))

    def _read(self, graph: str, embedded: Floats, lengths: list[int], **inputs: Any) -> Floats:
        """The states of texts that lie end to end."""
        reading, positions = Reading.packed(lengths), positions_in(lengths)
        grid, states = Grid.of(reading.rows), np.empty_like(embedded)
        inputs["embedded"] = self._placed(embedded, positions)[grid.pieces]
        inputs["distances"] = grid.distances(reading.view(positions))
        states[grid.pieces] = self._encoders[graph].run(inputs)["states"]
        return states

    def _placed(self, embedded: Floats, positions: Ints) -> Floats:
        return embedded + self._tables["positions"][positions] if self.shape.post_norm else embedded

    def _scored(self, states: Floats, tokens: Ints) -> tuple[Floats, Floats]:
        """The logits of the output layer's columns, and those of the other tokens."""
        found = self._output.run({"states": states, "extras": self._tables["extras"][np.append(tokens, 0)]})
        return found["logits"], found["extra_logits"][:, :-1]  # no tensor is ever empty


class HalfNetwork(_HalfLayers, Network):
    most_batches = 2  # while the GPU steps one, Python advances the other

    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        self._decoder = Session(self._graphs / "decoder.onnx")
        self._memories = {path.stem: Session(path) for path in self._graphs.glob("*_memory.onnx")}

    def cache(self, cells: int) -> Any:
        return self._cells(self.shape.decoder_layers, cells)

    def remember(self, states: list[Floats], reader: str, cache: Any, cells: Reading) -> None:
        inputs: Arrays = {"states": np.concatenate(states), "cells": cells.listed().astype(np.int32)}
        self._memories[f"{reader}_memory"].run(inputs, cache)

    def decode(
        self, tokens: Ints, cache: Any, target: Reading, source: Reading, hypothesis: View | None
    ) -> tuple[Any, Floats]:
        positions = target.counts - 1
        embedded = self._placed(self._embedded(tokens), positions)
        cells = target.tables[target.rows, positions].astype(np.int32)
        views = {"self": target.view(positions), "cross": source.view(positions)}
        views |= {"second": hypothesis} if hypothesis else {}
        states, tapped = np.empty_like(embedded), np.tile(np.empty_like(embedded), len(self.shape.taps))
        for grid in Grid.by_size(target.rows):
            inputs: Arrays = {"embedded": embedded[grid.pieces], "cells": cells[grid.pieces]}
            for name, view in views.items():
                inputs |= grid.attending(name, view)
            found = self._decoder.run(inputs, cache)
            states[grid.pieces], tapped[grid.pieces] = found["states"], found["tapped"]
        return states, tapped

    def logits(self, x: Any, chosen: Ints | slice, extras: Ints) -> Floats:
        rows, places = np.nonzero(extras >= 0)
        tokens, columns = np.unique(extras[rows, places], return_inverse=True)
        logits, others = self._scored(x[chosen], tokens)
        logits[rows, len(self.shortlist) + places] = others[rows, columns]
        return logits

    def _encode(self, side: str, embedded: Floats, sizes: list[int]) -> list[Floats]:
        graph = side if side == "encoder" else f"{side}_encoder"
        return np.split(self._read(graph, embedded, sizes), np.cumsum(sizes[:-1], dtype=int))


class HalfEncoder(_HalfLayers, Encoder):
    def cache(self, cells: int) -> Any:
        return self._cells(self.shape.encoder_layers, cells)

    def run(self, embedded: Floats, positions: Ints, cache: Any, cells: Ints, reading: Reading) -> Floats:
        grid, states = Grid.of(reading.rows), np.empty_like(embedded)
        inputs: Arrays = {"embedded": self._placed(embedded, positions)[grid.pieces]}
        inputs["cells"] = cells[grid.pieces].astype(np.int32)
        inputs |= grid.attending("self", reading.view(positions))
        states[grid.pieces] = self._cached.run(inputs, cache)["states"]
        return states

    def whole(self, embedded: Floats, lengths: list[int], layers: int | None = None) -> Floats:
        last = np.full(len(lengths), (layers or self.shape.encoder_layers) - 1, np.int32)
        return self._read("encoder", embedded, lengths, last_layer=last)

    def predict(self, states: Floats, columns: Ints) -> Floats:
        extras = columns[len(self.shortlist) :]
        logits, others = self._scored(states, extras)
        logits[:, len(self.shortlist) : len(columns)] = others + self._tables["extras.bias"][extras]
        return logits

    @cached_property
    def _cached(self) -> Session:
        """Only suggestion needs it."""
        return Session(self._graphs / "cached.onnx")
