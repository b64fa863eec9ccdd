"""XLM-R and its masked language model for the engine: with the suggestion adapter and heads, or as published."""

import json
from pathlib import Path

from postedit_ensemble.search.layers import Shape
from postedit_ensemble.suggest.pieces import END, START
from postedit_export.graphs import xlmr
from postedit_export.graphs.network import NetworkWriter
from postedit_export.weights import ADAPTERS, Weights

HEADS = ("hint", "selected", "growth", "length.weight", "length.bias", "gates.weight", "gates.bias")
_EXTRA_COLUMNS = 192


def export(base: Path, adapter: Path | None, folder: Path, kind: type[NetworkWriter] = NetworkWriter) -> None:
    weights = Weights(base, adapter)
    shortlist = Weights(base, adapter or ADAPTERS / "suggest.safetensors").adapter["shortlist"].tolist()
    writer = described(base, weights, folder, kind)
    # What all pieces share would take up their int8 range. Softmax ignores it, and the positions add it back.
    table = weights["roberta.embeddings.word_embeddings.weight"]
    table -= (shared := table[shortlist].mean(axis=0))
    gain, shift = weights.affine("lm_head.layer_norm")
    bias = weights["lm_head.bias"] + table @ shift
    writer.norm("head", gain)
    heads = HEADS if adapter else ()
    writer.tables |= {name: weights[name] for name in (*heads, "lm_head.dense.weight", "lm_head.dense.bias")}
    writer.tables |= {"positions": xlmr.positions(weights) + shared, "shared": shared, "extras.bias": bias}
    writer.finish(table, shortlist, bias)


def described[Writer: NetworkWriter](base: Path, weights: Weights, folder: Path, kind: type[Writer]) -> Writer:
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
    writer.norm("encoder.embedding", *weights.affine("roberta.embeddings.LayerNorm"), xlmr.DAMPING)
    for layer in range(shape.encoder_layers):
        name, block = f"encoder.{layer}", f"roberta.encoder.layer.{layer}"
        parts = {
            part[0]: xlmr.undamping(weights, f"{block}.attention.self.{part}") for part in ("query", "key", "value")
        }
        writer.joined_product(f"{name}.self_in", parts)
        writer.product(f"{name}.self_out", *weights.affine(f"{block}.attention.output.dense"))
        writer.norm(f"{name}.self", *weights.affine(f"{block}.attention.output.LayerNorm"), xlmr.DAMPING)
        writer.product(f"{name}.up", *xlmr.undamping(weights, f"{block}.intermediate.dense"))
        writer.product(f"{name}.down", *weights.affine(f"{block}.output.dense"))
        writer.norm(f"{name}.feed_forward", *weights.affine(f"{block}.output.LayerNorm"), xlmr.DAMPING)
    return writer
