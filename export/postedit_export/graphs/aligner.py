"""Alignment for a model with no trained head: the best of its own cross-attention heads."""

import math
from pathlib import Path

import numpy as np
from safetensors.numpy import save_file

from postedit_ensemble.align.aligner import FILE, WIDTH, Aligner, word_states
from postedit_ensemble.align.links import read_words
from postedit_ensemble.arrays import Floats
from postedit_ensemble.heads import BARRED
from postedit_ensemble.mt.translator import Reading, Translator, longest_target
from postedit_ensemble.search.batch import Job
from postedit_ensemble.search.beam import Beam
from postedit_ensemble.search.network import Network
from postedit_ensemble.search.simd import LANES
from postedit_ensemble.search.states import Trace

# Names and numbers are spelt alike in most languages, so their links are known.
_PROBES = (
    "Last winter Maria sold 37 old bicycles to a small shop in Oslo.",
    "The new factory of Toyota will not open before 2031, because the river has flooded the road.",
    "Tom wanted to read the long letter again, but he could not find his glasses.",
    "Nobody in Lima knew why the train had stopped for 45 minutes.",
)


def export_best_head(int8: Path, folder: Path) -> str:
    """Writes and names the one that, in a few of the int8 model's drafts, finds the names and leaves least out."""
    translator = Translator(int8, 1)
    vocabulary, shape = translator.vocabulary, translator.network.shape
    sources = [vocabulary.prompted(source) for source in _PROBES]
    jobs = [Job(ids, Beam(1, longest_target(len(ids)), shape.end), math.inf, trace=Trace()) for ids in sources]
    translator.engine.submit(jobs)
    translator.engine.close()
    probes = []
    for job in jobs:
        assert job.trace
        states = job.trace.take(tokens := job.result.result().tokens)
        source, target = read_words(Reading(job.source, tokens, states), vocabulary)
        if source.texts and target.texts:
            same = np.array([[word == other and word.isalnum() for other in source.texts] for word in target.texts])
            probes.append((word_states(states, source.pieces, target.pieces), same))

    def merit(weights: dict[str, Floats]) -> float:
        found = [(Aligner(weights).weigh(*sides), same) for sides, same in probes]
        return sum(float(own.max(axis=0).sum() + own[same].sum()) for own, same in found)

    heads = {
        f"untrained head {head} of layer {layer}": weights
        for tap, layer in enumerate(shape.taps)
        for head, weights in enumerate(_heads(translator.network, tap))
    }
    best = max(heads, key=lambda name: merit(heads[name]))
    save_file(heads[best], folder / FILE)
    return best


def _heads(network: Network, tap: int) -> list[dict[str, Floats]]:
    layer, width = network.shape.taps[tap], network.shape.heads * LANES
    queries, keys = (network.matrix(f"decoder.{layer}.cross_{name}") for name in ("in", "memory"))
    heads = []
    for at in range(0, width, LANES):
        source, target = np.zeros((width, 1 + LANES), np.float32), np.zeros((6 * width, 1 + LANES), np.float32)
        source[:, 1:] = keys[0][:, at : at + LANES]
        target[tap * width : (tap + 1) * width, 1:] = queries[0][:, at : at + LANES] * WIDTH
        biases = {"source_bias": np.zeros(1), "target_bias": np.r_[BARRED, queries[1][at : at + LANES] * WIDTH]}
        unused = {name: np.zeros(1) for name in ("source_mean", "target_mean", "around_bias", "backward")}
        unused |= {"source_spread": np.ones(1), "target_spread": np.ones(1), "around": np.zeros((9, 1))}
        heads.append(
            {"source": source, "target": target} | {n: t.astype(np.float32) for n, t in (biases | unused).items()}
        )
    return heads
