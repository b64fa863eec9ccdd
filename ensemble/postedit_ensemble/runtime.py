"""How ONNX Runtime is started, and on how many cores."""

import math
import os
from pathlib import Path

import onnxruntime


def cores() -> int:
    """The cores that this process may use, within a container's CPU limit."""
    count = len(os.sched_getaffinity(0))
    limit = Path("/sys/fs/cgroup/cpu.max")
    quota, period = limit.read_text(encoding="ascii").split() if limit.exists() else ("max", "")
    return count if quota == "max" else min(count, math.ceil(int(quota) / int(period)))


def open_session(path: Path) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # callers run one request a core
    options.enable_cpu_mem_arena = options.enable_mem_pattern = False  # these would grow in each session
    return onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
