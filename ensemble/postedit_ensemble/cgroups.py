"""The CPU limit that a container or a service manager has set."""

import contextlib
import math
from collections.abc import Iterator
from pathlib import Path


def cpu_limit(root: Path = Path("/")) -> float:
    """In cores: the tightest of this process's control group and those above it, in either version."""
    limits = [math.inf]
    for folder in _folders(root):
        for names in (["cpu.max"], ["cpu.cfs_quota_us", "cpu.cfs_period_us"]):
            with contextlib.suppress(OSError):
                quota, period = " ".join((folder / name).read_text(encoding="ascii") for name in names).split()
                limits += [int(quota) / int(period)] if quota.isdigit() else []
    return min(limits)


def _folders(root: Path) -> Iterator[Path]:
    """A container may see its own group as the root, under the name that the host gave it."""
    listing = root / "proc/self/cgroup"
    for line in listing.read_text(encoding="utf-8").splitlines() if listing.exists() else []:
        _, controllers, name = line.split(":", 2)
        if not controllers or "cpu" in controllers.split(","):
            group = Path(name.lstrip("/"))
            yield from (root / "sys/fs/cgroup" / controllers / own for own in (group, *group.parents))
