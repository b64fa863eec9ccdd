"""XLM-R (Conneau et al. 2020) with the QE heads, as one graph."""

import json
from pathlib import Path

import numpy as np

from postedit_ensemble.arrays import Floats
from postedit_ensemble.qe.scores import HEADS
from postedit_export.graphs.builder import Graph
from postedit_export.weights import Weights, quantize_rows

FIRST_POSITION = 2  # RoBERTa counts from after its padding token
# These channels of the residual stream are up to 35 times the rest, and would take all of a row's int8 range.
# They enter each product divided by this much, and their weights are multiplied (as in SmoothQuant).
_OUTLIERS = {588: 8, 741: 4, 720: 3, 459: 3, 259: 2}
DAMPING = np.array([1 / _OUTLIERS.get(channel, 1) for channel in range(768)], np.float32)


def export(base: Path, adapter: Path, path: Path) -> None:
    """ids [pairs, pieces] -> logits [pairs, pieces, heads]. There is no padding, and so no mask."""
    config = json.loads((base / "config.json").read_text(encoding="utf-8"))
    weights, graph = Weights(base, adapter), Graph()

    def parameters(name: str) -> tuple[Floats, Floats]:
        return weights.affine(f"roberta.{name}")

    def added_and_normed(x: str, update: str, name: str, *bias: Floats) -> str:
        # After an Add, ONNX Runtime would fuse these into SkipLayerNormalization, which takes seven times as long.
        total = graph("Sum", update, x, *bias)
        return graph("LayerNormalization", total, *parameters(f"{name}.LayerNorm"), epsilon=config["layer_norm_eps"])

    def output(x: str, inner: str, name: str) -> str:
        weight, bias = parameters(f"{name}.dense")
        return added_and_normed(x, graph.linear(graph.quantize(inner), weight), name, bias)

    ids = graph.input("ids", np.int64, ["pairs", "pieces"])
    table, scales = quantize_rows(weights["roberta.embeddings.word_embeddings.weight"])
    x = graph("Mul", graph("Cast", graph("Gather", table, ids), to=1), graph("Gather", scales[:, None], ids))
    x = added_and_normed(graph("Slice", positions(weights), [0], graph("Shape", ids, start=1)), x, "embeddings")
    for layer in range(config["num_hidden_layers"]):
        name, quantized = f"encoder.layer.{layer}", graph.quantize(graph("Mul", x, DAMPING))
        projected = [
            graph.linear(quantized, *undamping(weights, f"roberta.{name}.attention.self.{part}"))
            for part in ("query", "key", "value")
        ]
        attended = graph("MultiHeadAttention", *projected, num_heads=config["num_attention_heads"])
        x = output(x, attended, f"{name}.attention.output")
        units = graph.linear(
            graph.quantize(graph("Mul", x, DAMPING)), *undamping(weights, f"roberta.{name}.intermediate.dense")
        )
        x = output(x, graph("Gelu", units), f"{name}.output")
    logits = graph("Add", graph("MatMul", x, weights["heads.weight"].T), weights["heads.bias"])
    graph.output(logits, "logits", np.float32, ["pairs", "pieces", len(HEADS)])
    graph.write_apart(path, table.nbytes)  # which ONNX Runtime then maps


def undamping(weights: Weights, layer: str) -> tuple[Floats, Floats]:
    weight, bias = weights.affine(layer)
    return weight / DAMPING, bias


def positions(weights: Weights) -> Floats:
    table = weights["roberta.embeddings.position_embeddings.weight"][FIRST_POSITION:]
    return np.asarray(table + weights["roberta.embeddings.token_type_embeddings.weight"][0])
