"""Half-precision graphs in ONNX Runtime: on TensorRT or CUDA, or with no GPU on the CPU, which stands in."""

import importlib
import os
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from postedit.errors import Unavailable
from postedit_ensemble.cuda import device

type Arrays = dict[str, NDArray[Any]]
type Profile = dict[str, tuple[list[int], list[int], list[int]]]  # each input's least, usual and largest shape

PROFILE_SUFFIX = ".profile.json"
_TENSORRT = "TensorrtExecutionProvider"


@dataclass
class Cache:
    """Keys and values on the device, which take no memory until a graph is run with them."""

    layers: int
    shape: tuple[int, int]  # cells, and the width of a key and a value together

    @cached_property
    def values(self) -> list[Any]:
        import onnxruntime

        allocate = onnxruntime.OrtValue.ortvalue_from_shape_and_type
        return [allocate(self.shape, np.float16, device.best()) for _ in range(self.layers)]


class Session:
    """A graph for threads to share. A cache stays on the device."""

    def __init__(self, path: Path, tensorrt: dict[str, str] | None = None) -> None:
        self._session = _open(path, tensorrt)
        self._outputs = [output.name for output in self._session.get_outputs() if not output.name.startswith("kept.")]

    def run(self, inputs: Arrays, cache: Cache | None = None) -> Arrays:
        binding = self._session.io_binding()
        inputs = {name: np.ascontiguousarray(array) for name, array in inputs.items()}  # alive while they are bound
        for name, array in inputs.items():
            binding.bind_cpu_input(name, array)
        for name in self._outputs:
            binding.bind_output(name)
        for layer, cells in enumerate(cache.values if cache else []):
            # With one buffer on both sides, ScatterElements writes in place and copies nothing.
            binding.bind_ortvalue_input(f"cache.{layer}", cells)
            binding.bind_ortvalue_output(f"kept.{layer}", cells)
        self._session.run_with_iobinding(binding)
        return {name: value.numpy() for name, value in zip(self._outputs, binding.get_outputs(), strict=False)}


class OnePass:
    """A graph with no cache, for TensorRT. Every input and output has a row for each text."""

    def __init__(self, path: Path) -> None:
        profile = msgspec.json.decode(path.with_suffix(PROFILE_SUFFIX).read_bytes(), type=Profile)
        self._session = Session(path, tensorrt_options(path, profile))
        self._most = min(largest[0] for *_, largest in profile.values())

    def run(self, inputs: Arrays) -> Arrays:
        """In as many calls as the engine's profile asks for."""
        starts = range(0, max(map(len, inputs.values())), self._most)
        parts = [self._session.run({name: x[at : at + self._most] for name, x in inputs.items()}) for at in starts]
        return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def tensorrt_options(path: Path, profile: Profile) -> dict[str, str]:
    """`trt_fp16_enable` stays off. The graph's own types then hold, and with them the fp32 that T5 needs."""
    options = {
        f"trt_profile_{bound}_shapes": ",".join(
            f"{name}:{'x'.join(map(str, own[at]))}" for name, own in profile.items()
        )
        for at, bound in enumerate(("min", "opt", "max"))
    }
    if os.access(path.parent, os.W_OK):  # an engine's name ignores the weights, so each graph has its own folder
        options |= {"trt_engine_cache_enable": "True", "trt_engine_cache_path": str(path.with_suffix(".engines"))}
    return options


def _open(path: Path, tensorrt: dict[str, str] | None) -> Any:
    import onnxruntime  # most steps run no graph, and each is a process

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.enable_mem_pattern = options.enable_cpu_mem_arena = False  # shapes hardly ever repeat
    if device.best() == "cpu":
        return onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"])
    _load_libraries()
    providers = {_TENSORRT: tensorrt, device.CUDA: {}} if tensorrt else {device.CUDA: {}}
    session = onnxruntime.InferenceSession(path, options, list(providers.items()), enable_fallback=False)
    if providers.keys() - set(session.get_providers()):  # ONNX Runtime logs the cause, and goes on with the CPU
        raise Unavailable("ONNX Runtime cannot load a GPU library; install postedit[gpu], or serve with --device cpu")
    return session


@cache
def _load_libraries() -> None:
    """Those that pip installed, which are on no search path."""
    importlib.import_module("onnxruntime").preload_dlls()
    try:
        importlib.import_module("tensorrt")
    except ImportError:
        raise Unavailable("TensorRT is missing; install postedit[gpu], or serve with --device cpu") from None
