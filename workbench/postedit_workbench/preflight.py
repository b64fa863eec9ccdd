"""Says what this machine lacks for the server. The set-up runs it before anything is installed, with any Python."""

from __future__ import annotations

import os
import platform
import shutil
import sys
import sysconfig
import tempfile
from pathlib import Path

GB = 10**9
MEMORY, SHARED_MEMORY = 6 * GB, 60 * 10**6
DISK_FOR_MODELS, DISK_FOR_PACKAGES, DISK_FOR_TRITON = 3 * GB, 1 * GB, 30 * 10**6


def libpython() -> Path | None:
    """The shared library that Triton's Python stub loads. An interpreter that was moved has it under lib/."""
    name = f"libpython{sys.version_info[0]}.{sys.version_info[1]}.so.1.0"
    folders = [sysconfig.get_config_var("LIBDIR") or "", f"{sys.base_prefix}/lib"]
    return next((path for path in (Path(folder, name) for folder in folders) if path.exists()), None)


def python_faults() -> list[str]:
    if sys.version_info[:2] != (3, 12):  # Triton's stub needs numpy 1, which has no build for a later one
        return [f"Python 3.12 (this is {platform.python_version()}), which `make run` in a clone finds or fetches"]
    return [] if libpython() else ["a Python with its shared library (on Debian and Ubuntu, install libpython3-dev)"]


def platform_faults() -> list[str]:
    if platform.system() != "Linux" or platform.machine() not in ("x86_64", "aarch64"):
        return [f"Linux on x86-64 or aarch64 (this is {platform.system()} on {platform.machine()})"]
    faults = []
    library, version = platform.libc_ver()
    if library != "glibc" or tuple(map(int, version.split(".")[:2])) < (2, 35):
        faults.append(f"glibc 2.35 or newer (this has {library or 'another C library'} {version})")
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    limit = Path("/sys/fs/cgroup/memory.max")
    if limit.exists() and limit.read_text(encoding="ascii").strip().isdigit():
        memory = min(memory, int(limit.read_text(encoding="ascii")))
    if memory < MEMORY:
        faults.append(f"{MEMORY / GB:.0f} GB of memory (there are {memory / GB:.1f})")
    return faults


def room_faults() -> list[str]:
    """Of the places where Triton writes as it runs."""
    return disk_faults(Path("/dev/shm"), SHARED_MEMORY) + disk_faults(Path(tempfile.gettempdir()), DISK_FOR_TRITON)


def disk_faults(folder: Path, needed: int) -> list[str]:
    free = shutil.disk_usage(next(path for path in [folder, *folder.absolute().parents] if path.exists())).free
    size, unit = (GB, "GB") if needed >= GB else (10**6, "MB")
    return [] if free >= needed else [f"{needed / size:.3g} {unit} free for {folder} (there are {free / size:.3g})"]


def complaint(faults: list[str]) -> str:
    return "the server needs " + ", and ".join(faults)


if __name__ == "__main__":
    cache = os.environ.get("POSTEDIT_CACHE") or os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache"
    if sys.argv[1:] == ["python"]:
        found = python_faults()
    else:
        found = platform_faults() + disk_faults(Path.cwd(), DISK_FOR_PACKAGES)
        found += disk_faults(Path(cache), DISK_FOR_MODELS + DISK_FOR_PACKAGES)
    sys.exit(f"postedit: {complaint(found)}" if found else 0)
