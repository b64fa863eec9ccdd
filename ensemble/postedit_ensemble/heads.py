"""The small networks that read a frozen model's states. Each is written once: numpy serves it, and torch trains it."""

from collections.abc import Mapping
from pathlib import Path
from types import ModuleType
from typing import Any, ClassVar, Self

import numpy as np
from safetensors.numpy import load_file

type Array = Any  # numpy's or torch's

BARRED = -1e4  # added to the attention score of padding


class Head:
    LAYERS: ClassVar[dict[str, tuple[int, int]]]  # the inputs and outputs of each linear layer

    def __init__(self, weights: Mapping[str, Array], library: ModuleType = np) -> None:
        self.weights, self._library = weights, library

    @classmethod
    def load(cls, path: Path) -> Self:
        return cls({name: tensor.astype(np.float32) for name, tensor in load_file(path).items()})

    def noisy(self, x: Array) -> Array:
        """Where training puts its dropout."""
        return x

    def linear(self, name: str, x: Array) -> Array:
        return x @ self.weights[name] + self.weights[f"{name}_bias"]

    def read(self, name: str, states: Array) -> Array:
        """A linear layer for states, whose channels differ widely in size."""
        return self.linear(name, self.noisy((states - self.weights[f"{name}_mean"]) / self.weights[f"{name}_spread"]))

    def log_softmax(self, x: Array, axis: int = -1) -> Array:
        x = x - self._library.amax(x, axis=axis, keepdims=True)
        return x - self._library.log(self._library.exp(x).sum(axis=axis, keepdims=True))

    def attend(self, queries: Array, memory: Array, bias: Array, heads: int) -> Array:
        """Shapes: [..., queries, width], [..., keys, 2 * width] and [..., heads, queries, keys]."""
        width = queries.shape[-1]
        q, k, v = (
            x.reshape(*x.shape[:-1], heads, -1).swapaxes(-2, -3)
            for x in (queries, memory[..., :width], memory[..., width:])
        )
        shares = self._library.exp(self.log_softmax(q @ k.swapaxes(-1, -2) * (width / heads) ** -0.5 + bias))
        mixed = (shares @ v).swapaxes(-2, -3)
        return mixed.reshape(*mixed.shape[:-2], width)

    def joined(self, parts: list[Array], axis: int = -1) -> Array:
        return self._library.concatenate(parts, axis=axis)


def relu(x: Array) -> Array:
    return x.clip(min=0)
