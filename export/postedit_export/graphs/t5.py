"""T5 (Raffel et al. 2020) for the search engine."""

import json
from pathlib import Path

import numpy as np

from postedit_ensemble.arrays import Floats
from postedit_ensemble.search.layers import DISTANCES, POSITIONS, Shape
from postedit_export.graphs.network import NetworkWriter
from postedit_export.t5_tokens import TEXT_PIECES
from postedit_export.weights import Weights

_END, _FIRST_TEXT_PIECE = 1, 3
_FARTHEST = 128  # distances past this share the last bucket


def export(base: Path, adapter: Path | None, folder: Path, kind: type[NetworkWriter] = NetworkWriter) -> None:
    config = json.loads((base / "config.json").read_text(encoding="utf-8"))
    weights, layers = Weights(base, adapter), config["num_layers"]
    embedding = weights["shared.weight"]
    shortlist = weights.adapter["shortlist"].tolist() if adapter else _written(embedding)
    shape = Shape(
        heads=config["num_heads"],
        encoder_layers=layers,
        decoder_layers=layers,
        post_norm=False,
        activation="relu",
        epsilon=config["layer_norm_epsilon"],
        start=config["decoder_start_token_id"],
        end=_END,
        extra_columns=128 if adapter else 0,
    )
    writer = kind(folder, shape)
    output, spread = output_layer(embedding)
    _stack(writer, weights, "encoder", layers, 1)
    _stack(writer, weights, "decoder", layers, spread)
    if "marks" in weights.adapter:
        _second_encoder(writer, weights, layers)
    writer.tables["embedding"] = embedding.astype(np.float16)
    writer.finish(output * config["d_model"] ** -0.5, shortlist)


def output_layer(embedding: Floats) -> tuple[Floats, Floats]:
    """The output table and a gain for the last norm, which give T5's probabilities and suit int8.

    A few of the last states' channels are 200 times the rest, and would take all of a row's int8 range. They are
    those in which all pieces are alike. Softmax ignores what pieces share, and their spread damps the channel.
    """
    written = embedding[_written(embedding)]
    spread = written.std(axis=0)
    return (embedding - written.mean(axis=0)) / spread, spread


def _written(embedding: Floats) -> list[int]:
    return [_END, *range(_FIRST_TEXT_PIECE, min(TEXT_PIECES, len(embedding)))]


def _stack(writer: NetworkWriter, weights: Weights, stack: str, layers: int, last_gain: Floats | float) -> None:
    side = stack.partition(":")[0]
    buckets = weights[f"{stack}.block.0.layer.0.SelfAttention.relative_attention_bias.weight"]
    writer.tables[f"{side}.bias"] = position_bias(buckets, both_ways=side != "decoder")
    parts = ("self", "cross", "feed_forward") if side == "decoder" else ("self", "feed_forward")
    previous = f"{side}.embedding"  # T5 has a norm before each part; the engine names it for the part before
    for layer in range(layers):
        name = f"{side}.{layer}"
        for index, part in enumerate(parts):
            block = f"{stack}.block.{layer}.layer.{index}"
            writer.norm(previous, weights[f"{block}.layer_norm.weight"])
            previous = f"{name}.{part}"
            if part == "self":
                writer.product(f"{name}.self_in", _joined(weights, f"{block}.SelfAttention", "qkv"))
                writer.product(f"{name}.self_out", _joined(weights, f"{block}.SelfAttention", "o"))
            elif part == "cross":
                _cross_attention(writer, weights, previous, block, 1)
            else:
                up, down = (weights[f"{block}.DenseReluDense.{matrix}.weight"] for matrix in ("wi", "wo"))
                writer.sparse_feed_forward(name, up, down)
    writer.norm(previous, weights[f"{stack}.final_layer_norm.weight"] * last_gain)


def _second_encoder(writer: NetworkWriter, weights: Weights, layers: int) -> None:
    """The refiner's, with the decoder's attention to it."""
    _stack(writer, weights, "hypothesis:encoder", layers, 1)
    writer.tables["marks"] = weights["marks"]
    for layer, (gate, nearness) in enumerate(zip(weights["gates"], weights["nearness"], strict=True)):
        name, reach = f"decoder.{layer}.second", nearness.shape[1] // 2
        _cross_attention(writer, weights, name, f"second:decoder.block.{layer}.layer.1", gate[:, None])
        writer.tables[f"{name}.bias"] = nearness[:, np.clip(np.arange(DISTANCES) - POSITIONS, -reach, reach) + reach]
        writer.norm(name, np.ones_like(gate))  # unread: both attentions take the same input


def _cross_attention(writer: NetworkWriter, weights: Weights, name: str, block: str, gate: Floats | float) -> None:
    for ours, theirs, scale in (("in", "q", 1), ("memory", "kv", 1), ("out", "o", gate)):
        writer.product(f"{name}_{ours}", _joined(weights, f"{block}.EncDecAttention", theirs) * scale)


def _joined(weights: Weights, block: str, names: str) -> Floats:
    return np.concatenate([weights[f"{block}.{name}.weight"] for name in names])


def position_bias(buckets: Floats, both_ways: bool) -> Floats:
    """[heads, DISTANCES]: what a key gains by standing that far after its query."""
    offset = np.arange(DISTANCES) - POSITIONS
    count = len(buckets) // 2 if both_ways else len(buckets)
    distance, exact = abs(offset), count // 2
    growth = np.log2(np.maximum(distance, 1) / exact) / np.log2(_FARTHEST / exact)
    bucket = np.where(distance < exact, distance, np.minimum(exact + (growth * exact).astype(int), count - 1))
    bias: Floats = buckets[bucket + count * (both_ways & (offset > 0))].T
    return bias
