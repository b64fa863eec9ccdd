"""The files that a command reads and writes."""

import os
import secrets
import sys
from collections.abc import Iterable
from pathlib import Path

from postedit import InvalidInput
from postedit.wire import naming
from postedit_workbench.documents import MAX_FILE, limits, text

STANDARD = Path("-")

type Identity = tuple[int, int]  # a file's, under any name or link


def name(path: Path) -> str:
    return "standard input" if path == STANDARD else str(path)


def read(path: Path) -> bytes:
    with naming(name(path)), sys.stdin.buffer if path == STANDARD else path.open("rb") as file:
        limits.check(os.fstat(file.fileno()).st_size, MAX_FILE, "bytes")
        data = file.read(MAX_FILE + 1)
        limits.check(len(data), MAX_FILE, "bytes or more")  # a pipe does not tell its size
    return data


def read_lines(path: Path) -> list[str]:
    data = read(path)
    with naming(name(path)):
        content = text.decode(data).removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    return content.removesuffix("\n").split("\n")


def identities(paths: Iterable[Path]) -> set[Identity]:
    statuses = (os.fstat(0) if path == STANDARD else path.stat() for path in paths if path == STANDARD or path.exists())
    return {(status.st_dev, status.st_ino) for status in statuses}


def check_output(output: Path, inputs: set[Identity]) -> None:
    """Before the work, so that none is wasted."""
    if output == STANDARD:
        return
    if output.is_dir() or not output.parent.is_dir():
        raise InvalidInput(f"cannot write {output}: " + ("it is a folder" if output.is_dir() else "no such folder"))
    if not os.access(output if output.exists() else output.parent, os.W_OK):
        raise InvalidInput(f"cannot write {output}: permission denied")
    if output.is_file() and identities([output]) & inputs:
        raise InvalidInput(f"{output} is the input, which is never overwritten")


def write(path: Path, data: bytes | Iterable[bytes]) -> None:
    """A file appears whole or not at all."""
    chunks = [data] if isinstance(data, bytes) else data
    if path == STANDARD:
        sys.stdout.buffer.writelines(chunks)
    elif path.exists() and not path.is_file():  # a device or a pipe
        _write(path, chunks)
    else:
        path = path.resolve()
        partial = path.with_name(f".postedit-{secrets.token_hex(4)}")
        try:
            partial.touch(path.stat().st_mode if path.exists() else 0o666)
            _write(partial, chunks)
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)


def _write(path: Path, chunks: Iterable[bytes]) -> None:
    with path.open("wb") as file:
        file.writelines(chunks)
