"""Reads pytorch_model.bin without torch: many OPUS-MT models are published in no other form.

A pickle may name any function, so this one is allowed only those that describe tensors.
"""

import pickle
import zipfile
from collections import OrderedDict
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

_DTYPES = {"FloatStorage": "<f4", "HalfStorage": "<f2", "LongStorage": "<i8"}


class _Reader(pickle.Unpickler):
    def __init__(self, file: IO[bytes]) -> None:
        super().__init__(file)
        self.storages: dict[str, NDArray[Any]] = {}  # filled after the tensors that are views of them

    def find_class(self, module: str, name: str) -> Any:
        if (module, name) == ("collections", "OrderedDict"):
            return OrderedDict
        if (module, name) == ("torch._utils", "_rebuild_tensor_v2"):
            return _view
        if module == "torch" and name in _DTYPES:
            return _DTYPES[name]
        raise pickle.UnpicklingError(f"it holds {module}.{name}, which is no plain tensor")

    def persistent_load(self, description: Any) -> NDArray[Any]:
        _, dtype, key, _, size, *_ = description
        return self.storages.setdefault(key, np.empty(size, dtype))


def _view(
    storage: NDArray[Any], offset: int, shape: tuple[int, ...], strides: tuple[int, ...], *_: object
) -> NDArray[Any]:
    size = storage.itemsize
    return np.ndarray(shape, storage.dtype, storage, offset * size, tuple(stride * size for stride in strides))


def load(path: Path) -> dict[str, NDArray[Any]]:
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            root = archive.namelist()[0].partition("/")[0]
            reader = _Reader(archive.open(f"{root}/data.pkl"))
            tensors = dict(reader.load())
            for key, storage in reader.storages.items():
                storage[:] = np.frombuffer(archive.read(f"{root}/data/{key}"), storage.dtype)
        return tensors
    with path.open("rb") as file:  # the form of torch before 1.6
        for _ in ("magic number", "version", "platform"):
            _Reader(file).load()
        reader = _Reader(file)
        tensors = dict(reader.load())
        for key in _Reader(file).load():
            storage = reader.storages[key]
            storage[:] = np.frombuffer(file.read(8 + storage.nbytes), storage.dtype, offset=8)
    return tensors
