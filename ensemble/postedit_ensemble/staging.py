"""A model repository that only points at a built one, so that a running Triton can be moved to another build.

Triton polls it, and reloads a model when one of its files is newer. It loads the new model beside the old one, which
finishes its requests.
"""

import filecmp
import os
import shutil
from pathlib import Path

_POINTER = "1/location"


def stage(models: Path, staged: Path) -> None:
    for model in models.iterdir():
        (staged / model.name / "1").mkdir(parents=True)
        (staged / model.name / "1/__pycache__").touch()  # so that Python writes none, which would count as a change
        for path in [*model.glob("config.pbtxt"), *model.glob("1/model.py")]:
            shutil.copyfile(path, staged / path.relative_to(models))
        point(staged / model.name, model)


def point(staged_model: Path, model: Path) -> None:
    new = staged_model.parents[1] / "location"  # outside the repository, so that Triton sees one change
    new.write_bytes(os.fsencode(model.absolute()))
    new.replace(staged_model / _POINTER)


def real_folder(model: Path) -> Path:
    pointer = model / _POINTER
    return Path(os.fsdecode(pointer.read_bytes())) if pointer.exists() else model


def differs(old: Path, new: Path) -> bool:
    """Whether two folders of a model hold other files."""
    before, after = (
        {path.relative_to(folder) for path in folder.rglob("*") if path.is_file() and not _is_cached(path)}
        for folder in (old, new)
    )
    return before != after or not all(filecmp.cmp(old / name, new / name, shallow=False) for name in after)


def _is_cached(path: Path) -> bool:
    """Whether Python or TensorRT wrote it while the model served."""
    return path.suffix == ".pyc" or path.parent.suffix == ".engines"
