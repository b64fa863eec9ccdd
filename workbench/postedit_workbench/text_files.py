"""Plain text in and out."""

import os
import secrets
import sys
from pathlib import Path

from postedit import InvalidInput

STANDARD = Path("-")
MAX_FILE = 100 * 10**6  # bytes


def read(path: Path) -> str:
    """UTF-8, with its line ends and any byte-order mark as they are."""
    name = "standard input" if path == STANDARD else path
    with sys.stdin.buffer if path == STANDARD else path.open("rb") as file:
        data = file.read(MAX_FILE + 1)
    if len(data) > MAX_FILE:
        size = f"more than {MAX_FILE:,}" if path == STANDARD else f"{path.stat().st_size:,}"
        raise InvalidInput(f"{name} has {size} bytes; the limit is {MAX_FILE // 10**6} MB")
    try:
        text = data.decode()
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InvalidInput(f"{name} is not valid UTF-8, in line {line}; save it as UTF-8 text") from None
    if "\0" in text:
        raise InvalidInput(f"{name} holds NUL bytes, so it is no UTF-8 text; save it as that")
    return text


def read_lines(path: Path) -> list[str]:
    text = read(path).removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    return text.removesuffix("\n").split("\n")


def check_output(output: Path, source: Path) -> None:
    """Before the work, so that none is wasted."""
    if output.is_dir() or not output.parent.is_dir():
        raise InvalidInput(f"cannot write {output}: " + ("it is a folder" if output.is_dir() else "no such folder"))
    if not os.access(output if output.exists() else output.parent, os.W_OK):
        raise InvalidInput(f"cannot write {output}: permission denied")
    if output.is_file() and os.path.samestat(output.stat(), os.fstat(0) if source == STANDARD else source.stat()):
        raise InvalidInput(f"{output} is the input, which is never overwritten")


def write(path: Path, data: bytes) -> None:
    """A file appears whole or not at all."""
    if path == STANDARD:
        sys.stdout.buffer.write(data)
    elif path.exists() and not path.is_file():  # a device or a pipe
        path.write_bytes(data)
    else:
        path = path.resolve()
        partial = path.with_name(f".postedit-{secrets.token_hex(4)}")
        try:
            partial.touch(path.stat().st_mode if path.exists() else 0o666)
            partial.write_bytes(data)
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
