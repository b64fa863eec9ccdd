"""Folders in the user's cache that are keyed by their inputs, and appear whole or not at all."""

import contextlib
import hashlib
import json
import os
import shutil
from collections.abc import Callable, Iterable
from pathlib import Path

import platformdirs
from filelock import FileLock

from postedit.errors import Unavailable

_MANIFEST = "manifest.json"


def cache_folder() -> Path:
    return Path(os.environ.get("POSTEDIT_CACHE") or platformdirs.user_cache_path("postedit")).absolute()


def digest(inputs: Iterable[Path | str]) -> str:
    """Of strings, and of the contents of files."""
    total = hashlib.sha256()
    for item in inputs:
        if isinstance(item, str):
            total.update(hashlib.sha256(item.encode()).digest())
            continue
        try:
            with item.open("rb") as file:
                total.update(hashlib.file_digest(file, "sha256").digest())
        except OSError as error:
            raise Unavailable(f"cannot read {item}: {error.strerror}") from None
    return total.hexdigest()[:12]


def built(name: str, write: Callable[[Path], None]) -> Path:
    """The folder of that name, which `write` fills if it is not there yet."""
    folder = cache_folder() / name
    if not folder.exists():
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(folder.parent / "build.lock"):
            if not folder.exists():
                _write_whole(folder, write)
    _verify(folder)
    return folder


def _write_whole(folder: Path, write: Callable[[Path], None]) -> None:
    partial = folder.with_name("build.partial")
    shutil.rmtree(partial, ignore_errors=True)  # what a killed build left
    partial.mkdir()
    try:
        write(partial)
        _share_twins(partial)
        sizes = {str(path.relative_to(partial)): path.stat().st_size for path in partial.rglob("*") if path.is_file()}
        (partial / _MANIFEST).write_text(json.dumps(sizes), encoding="utf-8")
        for name in [*sizes, _MANIFEST]:
            shutil.copymode(partial / _MANIFEST, partial / name)  # onnx and safetensors ignore the umask
            with (partial / name).open("rb") as file:
                os.fsync(file.fileno())  # or a power cut could leave the new name on empty files
        partial.rename(folder)
    finally:
        shutil.rmtree(partial, ignore_errors=True)


def _share_twins(folder: Path) -> None:
    """Makes one file of the tables that several models have alike, so that their processes map the same memory."""
    first: dict[str, Path] = {}
    for path in sorted(folder.rglob("*.npy")):
        if (twin := first.setdefault(digest([path]), path)) != path:
            with contextlib.suppress(OSError):  # a file system may have no links
                (link := path.with_suffix(".link")).hardlink_to(twin)
                link.replace(path)


def _verify(folder: Path) -> None:
    remedy = f"delete {folder} to have it built again"
    try:
        sizes = json.loads((folder / _MANIFEST).read_text(encoding="utf-8"))
    except (OSError, ValueError):
        raise Unavailable(f"{_MANIFEST} is missing or cut off; {remedy}") from None
    for name, size in sizes.items():
        if not (folder / name).exists():
            raise Unavailable(f"the model file {name} is missing; {remedy}")
        if (found := (folder / name).stat().st_size) != size:
            raise Unavailable(f"the model file {name} is cut off: {found:,} bytes, not {size:,}; {remedy}")
