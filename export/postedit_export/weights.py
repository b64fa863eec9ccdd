"""A model's weights as numpy arrays, with our adapter merged in as each is read."""

from collections.abc import Callable
from pathlib import Path
from pickle import UnpicklingError

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import load_file

from postedit.errors import Unavailable
from postedit_ensemble.arrays import Floats, Int8s
from postedit_export import pickled_weights

ADAPTERS = Path(__file__).parent / "adapters"
WEIGHT_FILES = ("model.safetensors", "pytorch_model.bin")


class Weights:
    """An adapter holds whole tensors, `LAYER.up` and `LAYER.down` to multiply and add, and `LAYER.rows`
    to put at `LAYER.row_ids`. `COPY:LAYER` is a further copy of a base layer, with changes of its own."""

    def __init__(self, folder: Path, adapter: Path | None = None) -> None:
        path = next((folder / name for name in WEIGHT_FILES if (folder / name).exists()), folder / WEIGHT_FILES[0])
        self._read: Callable[[str], Floats]
        try:
            if path.suffix == ".bin":
                tensors = pickled_weights.load(path)
                self._names, self._read = set(tensors), tensors.__getitem__
            else:
                file = safe_open(path, "numpy")
                self._names, self._read = set(file.keys()), file.get_tensor
            path = adapter or path
            self.adapter = load_file(adapter) if adapter else {}
        except (OSError, EOFError, ValueError, SafetensorError, UnpicklingError) as error:
            raise Unavailable(f"{path.resolve()} is cut off or damaged ({error}); delete or replace it") from error

    def __contains__(self, name: str) -> bool:
        return name in self._names

    def __getitem__(self, name: str) -> Floats:
        if name in self.adapter:
            return self.adapter[name].astype(np.float32)
        weight, layer = self.base(name), name.removesuffix(".weight")
        if f"{layer}.up" in self.adapter:
            weight += self[f"{layer}.up"] @ self[f"{layer}.down"]
        if f"{layer}.rows" in self.adapter:
            weight[self.adapter[f"{layer}.row_ids"]] = self[f"{layer}.rows"]
        return weight

    def base(self, name: str) -> Floats:
        return self._read(name.rpartition(":")[2]).astype(np.float32, copy=False)

    def affine(self, layer: str) -> tuple[Floats, Floats]:
        return self[f"{layer}.weight"], self[f"{layer}.bias"]


def quantize_rows(matrix: Floats) -> tuple[Int8s, Floats]:
    """Symmetric int8, with a scale for each row."""
    return _quantized(matrix, _largest(matrix))


def quantize_for_product(weight: Floats) -> tuple[Int8s, Floats]:
    """The same, for ONNX Runtime to multiply with bytes.

    x86 without VNNI adds two neighbouring products in 16 bits, which holds 255 * 128. With scales that keep the sum
    of such neighbours in range too, nothing saturates: every CPU gets the exact result from its fastest kernel.
    """
    return _quantized(weight, np.maximum(_largest(weight), _largest(weight[:, ::2] + weight[:, 1::2])))


def _largest(matrix: Floats) -> Floats:
    return np.asarray(np.maximum(matrix.max(axis=1), -matrix.min(axis=1)))


def _quantized(matrix: Floats, ranges: Floats) -> tuple[Int8s, Floats]:
    scales = np.maximum(ranges, 1e-12) / 127
    scaled = matrix / scales[:, None]
    return np.rint(scaled, out=scaled).astype(np.int8), scales.astype(np.float32)
