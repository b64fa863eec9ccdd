"""A product that saturates x86's 16-bit sums if any can."""

import itertools

import numpy as np

from postedit_ensemble.search.kernels import ZERO
from postedit_export.graphs.network import NetworkWriter
from postedit_export.weights import quantize_for_product


def write(folder, width=3072):
    """Writes the graph and its input, and gives the exact sums.

    Each row of weights repeats four values, in every mix of signs and of sizes that round up together. The inputs
    repeat every mix of the least and the largest byte, so each row meets its own worst.
    """
    weight = np.tile(np.array(list(itertools.product([-1, -1e-3, 0, 0.999, 1], repeat=4)), np.float32), width // 4)
    x = np.tile(np.array(list(itertools.product([0, 255], repeat=4)), np.uint8), width // 4)
    NetworkWriter(folder, None).product("worst", weight)
    np.save(folder / "x.npy", x)
    values = quantize_for_product(weight)[0].astype(np.int64)
    neighbours = (x[:, None, :4] * values[:, :4]).reshape(-1, 2).sum(axis=1)
    assert abs(neighbours).max() == 255 * 128  # the most that 16 bits hold
    return (x.astype(np.int64) - ZERO) @ values.T
