"""XLM-R with the QE heads, as one half-precision graph."""

from pathlib import Path

import numpy as np

from postedit_ensemble.qe.scores import HEADS
from postedit_export.graphs import infiller, xlmr
from postedit_export.graphs.half_network import HalfWriter
from postedit_export.weights import Weights


def export(base: Path, adapter: Path, path: Path) -> None:
    """ids [pairs, pieces] -> logits [pairs, pieces, heads]. There is no padding, and so no mask."""
    weights = Weights(base, adapter)
    writer = infiller.described(base, weights, path.parent, HalfWriter)
    graph = writer.graph()
    ids = graph.input("ids", np.int64, ["texts", "pieces"])
    words = graph("Gather", weights["roberta.embeddings.word_embeddings.weight"].astype(np.float16), ids)
    positions = graph("Slice", xlmr.positions(weights), [0], graph("Shape", ids, start=1), [0])
    writer.encode(graph, "encoder", graph("Add", graph.single(words), positions))
    logits = graph("Add", graph("MatMul", graph.stream, weights["heads.weight"].T), weights["heads.bias"])
    graph.output(logits, "logits", np.float32, ["texts", "pieces", len(HEADS)])
    graph.write_for_tensorrt(path)
