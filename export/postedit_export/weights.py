"""A model's weights as numpy arrays, with our adapter merged in as each is read."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import load_file

from postedit.errors import Unavailable
from postedit_ensemble.arrays import Floats, Int8s

ADAPTERS = Path(__file__).parent / "adapters"


class Weights:
    """An adapter holds whole tensors, `LAYER.up` and `LAYER.down` to multiply and add, and `LAYER.rows`
    to put at `LAYER.row_ids`."""

    def __init__(self, folder: Path, adapter: Path | None = None) -> None:
        path = folder / "model.safetensors"
        try:
            self._read: Callable[[str], Floats] = safe_open(path, "numpy").get_tensor
            path = adapter or path
            self.adapter = load_file(adapter) if adapter else {}
        except (OSError, SafetensorError) as error:
            raise Unavailable(f"{path} is missing or cut off ({error}); delete it and try again") from error

    def __getitem__(self, name: str) -> Floats:
        if name in self.adapter:
            return self.adapter[name].astype(np.float32)
        weight, layer = self._read(name).astype(np.float32, copy=False), name.removesuffix(".weight")
        if f"{layer}.up" in self.adapter:
            weight += self[f"{layer}.up"] @ self[f"{layer}.down"]
        if f"{layer}.rows" in self.adapter:
            weight[self.adapter[f"{layer}.row_ids"]] = self[f"{layer}.rows"]
        return weight


def quantize_rows(matrix: Floats) -> tuple[Int8s, Floats]:
    """Symmetric int8, with a scale for each row."""
    scales = np.maximum(np.maximum(matrix.max(axis=1), -matrix.min(axis=1)), 1e-12) / 127
    scaled = matrix / scales[:, None]
    return np.rint(scaled, out=scaled).astype(np.int8), scales.astype(np.float32)
