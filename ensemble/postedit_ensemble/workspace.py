"""One Triton's temporary folder and shared memory, which are removed after it, or after a crash by the next one."""

import contextlib
import fcntl
import os
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

import psutil

SHARED_MEMORY = Path("/dev/shm")
_PREFIX, _LOCK = "postedit-", "-lock"


@contextlib.contextmanager
def claimed() -> Iterator[Path]:
    """The folder, which is in use for as long as this process lives."""
    folder = Path(tempfile.mkdtemp(prefix=_PREFIX))
    held = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(held, fcntl.LOCK_EX)  # or systemd-tmpfiles would delete its old files, and Triton unload the models
        with (SHARED_MEMORY / f"{folder.name}-new").open("xb") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            Path(lock.name).rename(SHARED_MEMORY / f"{folder.name}{_LOCK}")  # so no sweep finds it before it is held
            yield folder
    finally:
        os.close(held)
        _remove(folder.name)


def option(folder: Path) -> str:
    """For Triton's command line."""
    return f"--backend-config=python,shm-region-prefix-name={folder.name}-"


def sweep() -> None:
    """Removes what servers that were killed have left."""
    for path in SHARED_MEMORY.glob(f"{_PREFIX}*{_LOCK}"):
        with contextlib.suppress(OSError), path.open("r+b") as lock:  # it is in use, or another user's
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            _end(name := path.name.removesuffix(_LOCK))
            _remove(name)


def _end(name: str) -> None:
    """A step whose Triton was killed can wait for ever on a lock in their shared memory, and keep its gigabyte."""
    ended = []
    for process in psutil.process_iter():
        with contextlib.suppress(psutil.Error):
            if process.name().startswith("triton") and f"{name}-" in " ".join(process.cmdline()):
                process.kill()
                ended.append(process)
    psutil.wait_procs(ended, timeout=1)


def _remove(name: str) -> None:
    for path in SHARED_MEMORY.iterdir():
        if path.name.startswith(f"{name}-"):
            path.unlink(missing_ok=True)
    shutil.rmtree(Path(tempfile.gettempdir(), name), ignore_errors=True)
