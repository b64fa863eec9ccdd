"""How ONNX Runtime is started, and on how many cores."""

import math
import os
from pathlib import Path

import onnxruntime
from llvmlite.binding import get_host_cpu_features


def cores() -> int:
    """The cores that this process may use, within a container's CPU limit."""
    count = len(os.sched_getaffinity(0))
    limit = Path("/sys/fs/cgroup/cpu.max")
    quota, period = limit.read_text(encoding="ascii").split() if limit.exists() else ("max", "")
    return count if quota == "max" else min(count, math.ceil(int(quota) / int(period)))


def _int8_saturates() -> bool:
    """x86 without VNNI adds pairs of int8 products in 16 bits."""
    features = get_host_cpu_features()
    return "avx2" in features and not (features.get("avx512vnni") or features.get("avxvnni"))


def open_session(path: Path) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # callers run one request a core
    options.enable_cpu_mem_arena = options.enable_mem_pattern = False  # these would grow in each session
    if _int8_saturates():  # the unsigned product is exact, and half as fast
        options.add_session_config_entry("session.x64quantprecision", "1")
    return onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
