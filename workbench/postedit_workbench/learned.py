"""The adapters that `postedit learn` has installed. They are the user's work, so they lie with the data, not the cache.

Each installation is a folder that never changes. One small file lists them, oldest first, and is replaced whole.
"""

import contextlib
import os
import secrets
import shutil
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import msgspec

from postedit import Error, InvalidInput, Unavailable

_HISTORY = "history.json"


@dataclass(frozen=True)
class Installation:
    name: str
    note: str  # what it was learned from

    @property
    def folder(self) -> Path:
        return folder() / self.name


def folder() -> Path:
    import platformdirs  # which an installation for a remote server lacks

    return platformdirs.user_data_path("postedit") / "learned"


def current() -> Path | None:
    """The folder of the adapters in use, or None for those that we ship. It is cheap enough to poll."""
    return installed[-1].folder if (installed := history()) else None


def history() -> list[Installation]:
    path = folder() / _HISTORY
    try:
        return msgspec.json.decode(path.read_bytes(), type=list[Installation])
    except FileNotFoundError:
        return []
    except msgspec.DecodeError as error:
        raise Unavailable(f"{path} is damaged ({error}); delete it to use the shipped models") from None


@contextlib.contextmanager
def locked() -> Iterator[None]:
    """For whoever changes what is installed."""
    from filelock import FileLock, Timeout

    folder().mkdir(mode=0o700, parents=True, exist_ok=True)
    try:
        held = FileLock(folder() / "lock").acquire(blocking=False)
    except Timeout:
        raise Error("another postedit learn is running; wait for it or stop it") from None
    with held:
        yield


def install(adapters: Iterable[Path], note: str) -> Installation:
    """These files alone, so that the note is true of all that is in use."""
    earlier, new = history(), Installation(secrets.token_hex(4), note)
    new.folder.mkdir(parents=True)
    for path in adapters:
        _write(new.folder / path.name, path.read_bytes())
    _record([*earlier, new])
    return new


def go_back() -> Installation:
    """Removes the last installation, and returns it."""
    if not (installed := history()):
        raise InvalidInput("nothing has been learned, so there is nothing to go back from")
    _record(installed[:-1])
    shutil.rmtree(installed[-1].folder, ignore_errors=True)
    return installed[-1]


def _record(installed: list[Installation]) -> None:
    partial = folder() / f"{_HISTORY}.partial"
    _write(partial, msgspec.json.encode(installed))
    partial.replace(folder() / _HISTORY)


def _write(path: Path, data: bytes) -> None:
    with path.open("wb") as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())
