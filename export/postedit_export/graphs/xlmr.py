"""XLM-R (Conneau et al. 2020) for the engine: with an adapter and its heads, or as published."""

import json
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file

from postedit_ensemble.arrays import Floats
from postedit_ensemble.search.layers import Shape
from postedit_ensemble.suggest.pieces import END, START
from postedit_export.graphs.network import NetworkWriter
from postedit_export.weights import ADAPTERS, Weights

FIRST_POSITION = 2  # RoBERTa counts from after its padding token
SUGGESTION_HEADS = ("hint", "selected", "growth", "length.weight", "length.bias", "gates.weight", "gates.bias")
_EXTRA_COLUMNS = 192
# These channels of the residual stream are up to 35 times the rest, and would take all of a row's int8 range.
# They enter each product divided by this much, and their weights are multiplied (as in SmoothQuant).
_OUTLIERS = {588: 8, 741: 4, 720: 3, 459: 3, 259: 2}
_DAMPING = np.array([1 / _OUTLIERS.get(channel, 1) for channel in range(768)], np.float32)


def export(base: Path, adapter: Path | None, folder: Path, kind: type[NetworkWriter] = NetworkWriter) -> None:
    """With its masked language model. An adapter is one for suggestion."""
    weights = Weights(base, adapter)
    writer, shortlist = _described(base, weights, folder, kind), _shortlist(weights)
    table = _embeddings(weights, shortlist, writer)
    gain, shift = weights.affine("lm_head.layer_norm")
    writer.norm("head", gain)
    heads = ("lm_head.dense.weight", "lm_head.dense.bias", *(SUGGESTION_HEADS if adapter else ()))
    writer.tables |= {name: weights[name] for name in heads}
    writer.tables["extras.bias"] = bias = weights["lm_head.bias"] + table @ shift
    writer.finish(table, shortlist, bias)


def export_estimator(base: Path, adapter: Path, folder: Path, kind: type[NetworkWriter] = NetworkWriter) -> None:
    """With QE's heads. It predicts no piece."""
    weights = Weights(base, adapter)
    writer = _described(base, weights, folder, kind)
    writer.tables |= {name: weights[name] for name in ("heads.weight", "heads.bias")}
    writer.finish(_embeddings(weights, _shortlist(weights), writer), [])


def _shortlist(weights: Weights) -> list[int]:
    """The target language's pieces."""
    listing = weights.adapter if "shortlist" in weights.adapter else load_file(ADAPTERS / "suggest.safetensors")
    return list(map(int, listing["shortlist"]))


def _embeddings(weights: Weights, shortlist: list[int], writer: NetworkWriter) -> Floats:
    """What all pieces share would take up their int8 range. Softmax ignores it, and the positions add it back."""
    table = weights["roberta.embeddings.word_embeddings.weight"]
    table -= (shared := table[shortlist].mean(axis=0))
    positions = weights["roberta.embeddings.position_embeddings.weight"][FIRST_POSITION:]
    positions += weights["roberta.embeddings.token_type_embeddings.weight"][0]
    writer.tables |= {"positions": positions + shared, "shared": shared}
    return table


def _described(base: Path, weights: Weights, folder: Path, kind: type[NetworkWriter]) -> NetworkWriter:
    """A writer that has been told XLM-R's layers."""
    config = json.loads((base / "config.json").read_text(encoding="utf-8"))
    shape = Shape(
        heads=config["num_attention_heads"],
        encoder_layers=config["num_hidden_layers"],
        decoder_layers=0,
        post_norm=True,
        activation="gelu",
        epsilon=config["layer_norm_eps"],
        start=START,
        end=END,
        extra_columns=_EXTRA_COLUMNS,
    )
    writer = kind(folder, shape)
    writer.norm("encoder.embedding", *weights.affine("roberta.embeddings.LayerNorm"), _DAMPING)
    for layer in range(shape.encoder_layers):
        name, block = f"encoder.{layer}", f"roberta.encoder.layer.{layer}"
        parts = {part[0]: _undamping(weights, f"{block}.attention.self.{part}") for part in ("query", "key", "value")}
        writer.joined_product(f"{name}.self_in", parts)
        writer.product(f"{name}.self_out", *weights.affine(f"{block}.attention.output.dense"))
        writer.norm(f"{name}.self", *weights.affine(f"{block}.attention.output.LayerNorm"), _DAMPING)
        writer.product(f"{name}.up", *_undamping(weights, f"{block}.intermediate.dense"))
        writer.product(f"{name}.down", *weights.affine(f"{block}.output.dense"))
        writer.norm(f"{name}.feed_forward", *weights.affine(f"{block}.output.LayerNorm"), _DAMPING)
    return writer


def _undamping(weights: Weights, layer: str) -> tuple[Floats, Floats]:
    weight, bias = weights.affine(layer)
    return weight / _DAMPING, bias
