"""Marian (Junczys-Dowmunt et al. 2018), as the OPUS-MT models on the hub have it, for the search engine."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from postedit.errors import InvalidInput
from postedit_ensemble.search.layers import POSITIONS, Shape
from postedit_ensemble.search.simd import LANES
from postedit_export.graphs.network import NetworkWriter
from postedit_export.weights import Weights

_PROJECTIONS = {
    "self": {"self_in": "q k v", "self_out": "out"},
    "cross": {"cross_in": "q", "cross_memory": "k v", "cross_out": "out"},
}


def export(base: Path, folder: Path, unknown: int, kind: type[NetworkWriter] = NetworkWriter) -> None:
    config = json.loads((base / "config.json").read_text(encoding="utf-8"))
    weights, shape, width = Weights(base), _shape(config), config["d_model"]
    writer = kind(folder, shape)
    for side, layers in (("encoder", shape.encoder_layers), ("decoder", shape.decoder_layers)):
        for layer in range(layers):
            name, block = f"{side}.{layer}", f"model.{side}.layers.{layer}"
            _attention(writer, weights, name, "self", f"{block}.self_attn")
            if side == "decoder":
                _attention(writer, weights, name, "cross", f"{block}.encoder_attn")
            writer.product(f"{name}.up", *weights.affine(f"{block}.fc1"))
            writer.product(f"{name}.down", *weights.affine(f"{block}.fc2"))
            writer.norm(f"{name}.feed_forward", *weights.affine(f"{block}.final_layer_norm"))
    angles = np.arange(POSITIONS)[:, None] / 10000 ** (np.arange(0, width, 2) / width)
    writer.tables["positions"] = np.hstack([np.sin(angles), np.cos(angles)]).astype(np.float32)
    tied = ("model.shared.weight", "model.encoder.embed_tokens.weight", "model.decoder.embed_tokens.weight")
    table = weights[next((name for name in tied if name in weights), "lm_head.weight")]
    tokens = [token for token in range(len(table)) if token not in (unknown, config["pad_token_id"])]
    scale = width**0.5 if config["scale_embedding"] else 1
    writer.tables["embedding"] = (table * scale).astype(np.float16)
    writer.finish(table, tokens, weights["final_logits_bias"][0])


def _shape(config: dict[str, Any]) -> Shape:
    heads, activation = config["encoder_attention_heads"], config["activation_function"]
    needs = {
        f"attention heads {LANES} wide": config["d_model"]
        == heads * LANES
        == config["decoder_attention_heads"] * LANES,
        f"feed-forward widths that divide by {LANES}": not config["encoder_ffn_dim"] % LANES
        + config["decoder_ffn_dim"] % LANES,
        "ReLU or swish units": activation in ("relu", "swish", "silu"),
        "one vocabulary for both sides": config.get("share_encoder_decoder_embeddings", True),
    }
    if unmet := [need for need, met in needs.items() if not met]:
        raise InvalidInput(f"this Marian model cannot be served: the engine needs {' and '.join(unmet)}")
    return Shape(
        heads=heads,
        encoder_layers=config["encoder_layers"],
        decoder_layers=config["decoder_layers"],
        post_norm=True,
        activation="relu" if activation == "relu" else "swish",
        epsilon=1e-5,
        start=config["decoder_start_token_id"],
        end=config["eos_token_id"],
        extra_columns=0,
    )


def _attention(writer: NetworkWriter, weights: Weights, name: str, kind: str, block: str) -> None:
    for ours, theirs in _PROJECTIONS[kind].items():
        writer.joined_product(f"{name}.{ours}", {p: weights.affine(f"{block}.{p}_proj") for p in theirs.split()})
    writer.norm(f"{name}.{kind}", *weights.affine(f"{block}_layer_norm"))
