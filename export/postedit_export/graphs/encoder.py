"""XLM-R's layers for the engine: all of them for suggestion, and the lower ones for the post-editor."""

import json
from pathlib import Path

from postedit_ensemble.arrays import Floats
from postedit_ensemble.search.layers import Shape
from postedit_ensemble.suggest.pieces import END, START
from postedit_export.graphs import xlmr
from postedit_export.graphs.network import NetworkWriter
from postedit_export.weights import Weights

LOWER_LAYERS = 6


def export_lower(base: Path, folder: Path) -> None:
    writer, table = layers(base, Weights(base), folder, slice(None), LOWER_LAYERS)
    writer.table(table)
    writer.save()


def layers(
    base: Path,
    weights: Weights,
    folder: Path,
    usual: list[int] | slice,
    count: int | None = None,
    extra_columns: int = 0,
) -> tuple[NetworkWriter, Floats]:
    """Also gives the pieces' table, less what the `usual` pieces share."""
    config = json.loads((base / "config.json").read_text(encoding="utf-8"))
    shape = Shape(
        heads=config["num_attention_heads"],
        encoder_layers=count or config["num_hidden_layers"],
        decoder_layers=0,
        post_norm=True,
        activation="gelu",
        epsilon=config["layer_norm_eps"],
        start=START,
        end=END,
        extra_columns=extra_columns,
    )
    writer = NetworkWriter(folder, shape)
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
    # What all pieces share would take up their int8 range. Softmax ignores it, and the positions add it back.
    table = weights["roberta.embeddings.word_embeddings.weight"]
    table -= (shared := table[usual].mean(axis=0))
    writer.tables |= {"positions": xlmr.positions(weights) + shared, "shared": shared}
    return writer, table
