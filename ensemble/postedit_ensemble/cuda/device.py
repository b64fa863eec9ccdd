"""Whether there is a GPU to serve on."""

import ctypes
import os
from functools import cache
from pathlib import Path
from typing import Literal, cast, get_args

from postedit.errors import InvalidInput

Device = Literal["cpu", "cuda"]
GRAPHS = "fp16"  # the folder in which a network that was exported for a GPU has its graphs
CUDA = "CUDAExecutionProvider"
_DRIVER = "libcuda.so.1"
_OLDEST_DRIVER = 13_000  # onnxruntime-gpu is built for CUDA 13.0


def is_half(network: Path) -> bool:
    return (network / GRAPHS).is_dir()


def chosen(asked: Device | None) -> Device:
    """What to export for. The variable also holds for commands that have no such option."""
    device = asked or os.environ.get("POSTEDIT_DEVICE") or best()
    if device not in get_args(Device):
        raise InvalidInput(f"POSTEDIT_DEVICE must be cpu or cuda, not {device!r}")
    return cast(Device, device)


def best() -> Device:
    return "cuda" if _gpu() and not _obstacle() else "cpu"


def serving(repository: Path) -> str:
    """What runs that repository's models on this machine, in words."""
    half, gpu = any(repository.glob(f"mt/1/*/{GRAPHS}")), _gpu()
    if half and best() == "cuda":
        return f"{gpu}, in fp16"
    how = "the CPU, standing in slowly for a GPU" if half else "the CPU, in int8"
    return f"{how} ({gpu} needs {obstacle})" if gpu and (obstacle := _obstacle()) else how


@cache
def _gpu() -> str | None:
    """The name of the first one that CUDA_VISIBLE_DEVICES leaves."""
    try:
        driver = ctypes.CDLL(_DRIVER)
    except OSError:
        return None
    device, name = ctypes.c_int(), ctypes.create_string_buffer(256)
    if driver.cuInit(0) or driver.cuDeviceGet(ctypes.byref(device), 0):
        return None
    return None if driver.cuDeviceGetName(name, len(name), device) else name.value.decode()


@cache
def _obstacle() -> str | None:
    """What a GPU that is there still needs."""
    import onnxruntime

    ctypes.CDLL(_DRIVER).cuDriverGetVersion(ctypes.byref(version := ctypes.c_int()))
    if version.value < _OLDEST_DRIVER:
        return f"a driver for CUDA {_OLDEST_DRIVER // 1000}"
    return None if CUDA in onnxruntime.get_available_providers() else "postedit[gpu], without plain onnxruntime"
