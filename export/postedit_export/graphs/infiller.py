"""XLM-R with the suggestion adapter and heads, for the mask-filling search."""

from pathlib import Path

from postedit_export.graphs import encoder
from postedit_export.weights import Weights

HEADS = ("hint", "selected", "growth", "length.weight", "length.bias", "gates.weight", "gates.bias")
_EXTRA_COLUMNS = 192


def export(base: Path, adapter: Path, folder: Path) -> None:
    weights = Weights(base, adapter)
    shortlist = weights.adapter["shortlist"].tolist()
    writer, table = encoder.layers(base, weights, folder, shortlist, extra_columns=_EXTRA_COLUMNS)
    gain, shift = weights.affine("lm_head.layer_norm")
    bias = weights["lm_head.bias"] + table @ shift
    writer.norm("head", gain)
    writer.tables |= {name: weights[name] for name in (*HEADS, "lm_head.dense.weight", "lm_head.dense.bias")}
    writer.tables["extras.bias"] = bias
    writer.finish(table, shortlist, bias)
