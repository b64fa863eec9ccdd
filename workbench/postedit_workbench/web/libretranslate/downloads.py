"""Translated files, until their caller has had time to fetch them. They are never on the disk."""

import asyncio
import secrets
from dataclasses import dataclass

from postedit_workbench.documents import MAX_FILE
from postedit_workbench.store import NotFound

KEPT = 30 * 60  # seconds, as in LibreTranslate
ROOM = 3 * MAX_FILE  # bytes


@dataclass(frozen=True)
class File:
    name: str
    data: bytes


class Downloads:
    def __init__(self, seconds: float = KEPT, room: int = ROOM) -> None:
        self._seconds, self._room = seconds, room
        self._files: dict[str, File] = {}

    def add(self, file: File) -> str:
        """Its token, which nobody can guess. If there is no room, the oldest files go."""
        size = len(file.data) + sum(len(kept.data) for kept in self._files.values())
        while size > self._room and self._files:
            size -= len(self._files.pop(next(iter(self._files))).data)
        self._files[token := secrets.token_hex(16)] = file
        asyncio.get_running_loop().call_later(self._seconds, self._files.pop, token, None)
        return token

    def get(self, token: str) -> File:
        if token not in self._files:
            raise NotFound(f"there is no such file; a translation is kept for {KEPT // 60} minutes at most")
        return self._files[token]
