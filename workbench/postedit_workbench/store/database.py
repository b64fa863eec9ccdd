"""The store's file. Threads may share it, and so may processes."""

import contextlib
import sqlite3
import threading
from collections.abc import Iterator
from pathlib import Path

import msgspec

from postedit import Error
from postedit_workbench.store import schema

JSON = {"problems", "models", "analysis"}  # columns


class NotFound(Error):
    pass


class Database:
    def __init__(self, path: Path) -> None:
        self.path, self._connection, self._lock = path, schema.connect(path), threading.RLock()
        self.execute = self._connection.execute  # within a transaction

    def close(self) -> None:
        with self._lock:
            self._connection.close()

    @contextlib.contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        """One that begins inside another is a part of that."""
        with self._lock:
            if self._connection.in_transaction:
                yield self._connection
                return
            self.execute("BEGIN IMMEDIATE")
            try:
                yield self._connection
                self.execute("COMMIT")
            finally:
                if self._connection.in_transaction:
                    self.execute("ROLLBACK")

    def select[Record](self, kind: type[Record], query: str, *values: object) -> list[Record]:
        with self.transaction():
            return [record(kind, row) for row in self.execute(query, values)]

    def scan(self, query: str, *values: object) -> Iterator[sqlite3.Row]:
        """A long read, on a connection of its own, so that no save waits for it."""
        with contextlib.closing(sqlite3.connect(self.path, timeout=30, check_same_thread=False)) as connection:
            connection.row_factory = sqlite3.Row
            yield from connection.execute(query, values)

    def purge(self) -> None:
        """Leaves nothing that was deleted in the write-ahead log."""
        with self._lock:
            self.execute("PRAGMA wal_checkpoint(TRUNCATE)")


def record[Record](kind: type[Record], row: sqlite3.Row) -> Record:
    values = dict(row)
    values |= {name: msgspec.json.decode(values[name]) for name in JSON if values.get(name)}
    return msgspec.convert(values, kind, strict=False)
