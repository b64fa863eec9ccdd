"""The translation memories. A source may have several translations, of which the newest is its exact match."""

import functools
import json
import threading
import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import batched

from postedit import wire
from postedit_workbench.documents import tagged
from postedit_workbench.memory import entries, fuzzy
from postedit_workbench.memory.entries import Entry
from postedit_workbench.memory.tmx import Tmx
from postedit_workbench.store.database import Database, record
from postedit_workbench.store.records import Brief, Imported
from postedit_workbench.store.shelves import Shelf

_BATCH = 1000  # entries in a transaction, for which saves wait
_INDEXES = 4  # of the memories last used; the others' are built again when they are needed
_CANDIDATES = 100  # more than are shown, since the index still holds what was deleted
_FOUND = "id, source, target, changed"
_NEWEST = "ORDER BY changed DESC, id DESC"
# A pair keeps the newest unit that it was imported in. None stands for an unknown date.
_ADD = """INSERT INTO entries (memory, key, imported, changed, words, source, target, original)
    VALUES (?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET imported = imported OR excluded.imported,
    changed = coalesce(max(changed, excluded.changed), changed, excluded.changed),
    original = iif(coalesce(excluded.changed, 0) > coalesce(changed, 0),
        coalesce(excluded.original, original), coalesce(original, excluded.original))"""
_DROP_UNCLAIMED = """DELETE FROM entries
    WHERE id = ? AND NOT imported AND NOT EXISTS (SELECT 1 FROM contributors WHERE entry = entries.id)"""


@dataclass(frozen=True)
class Found:
    id: int
    source: str
    target: str
    changed: float | None


@dataclass(frozen=True)
class Match(Found):
    """Its target has the tags of the source that was looked up."""

    percent: int
    differences: list[fuzzy.Stretch]


class Memories(Shelf):
    kind = "memory"

    def __init__(self, database: Database) -> None:
        super().__init__(database)
        self._index = functools.lru_cache(_INDEXES)(lambda memory: (fuzzy.Index(), threading.Lock()))

    def delete(self, id: int) -> None:
        super().delete(id)
        self._index.cache_clear()

    def add(self, memory: int, new: Iterable[Entry]) -> int:
        """Gives the number of pairs that came, new or not."""
        number = 0
        for batch in batched(new, _BATCH):
            rows = [_row(memory, entry, imported=True) for entry in batch]
            with self._database.transaction() as database:
                self.get(memory)
                database.executemany(_ADD, rows)
            number += len(batch)
        return number

    def load(self, memory: int, file: Tmx) -> Imported:
        before = self.get(memory)
        usable = self.add(memory, file.entries(*file.languages(before.source_lang, before.target_lang)))
        added = self.get(memory).size - before.size
        return Imported(added, usable - added, file.units - usable)

    def remember(self, memory: int, segment: Brief) -> None:
        if entries.is_useful(segment.source, segment.target) and len(segment.source) <= wire.MAX_SIDE:
            entry = entries.numbered(segment.source, segment.target, time.time())
            with self._database.transaction() as database:
                ((id,),) = database.execute(f"{_ADD} RETURNING id", _row(memory, entry, imported=False))
                database.execute("REPLACE INTO contributors VALUES (?, ?)", (segment.id, id))

    def withdraw(self, segment: Brief) -> None:
        """Takes out its entry, unless a file or another segment gave the same."""
        with self._database.transaction() as database:
            left = database.execute("DELETE FROM contributors WHERE segment = ? RETURNING entry", (segment.id,))
            database.executemany(_DROP_UNCLAIMED, left.fetchall())

    def remove(self, memory: int, id: int) -> None:
        with self._database.transaction() as database:
            database.execute("DELETE FROM entries WHERE memory = ? AND id = ?", (memory, id))

    def entries(self, memory: int) -> Iterator[Entry]:
        """A page at a time: a read that waited for a slow download would keep deleted text in the log."""
        query = "SELECT id, source, target, changed, original FROM entries WHERE +memory = ? AND id > ? ORDER BY id"
        last = 0
        while rows := list(self._database.scan(f"{query} LIMIT {_BATCH}", memory, last)):
            yield from (Entry(*row[1:]) for row in rows)
            last = rows[-1]["id"]

    def exact(self, memory: int | None, source: str) -> str | None:
        """A target for that source."""
        return _fitted(same[0], source) if memory and (same := self._same(memory, source, 1)) else None

    def matches(self, memory: int, source: str, limit: int) -> list[Match]:
        """The best first, and then the newest."""
        ids = self._near(memory, source)
        with self._database.transaction():
            query = f"SELECT {_FOUND} FROM entries WHERE id IN (SELECT value FROM json_each(?)) {_NEWEST}"
            near, same = self._database.select(Found, query, json.dumps(ids)), self._same(memory, source, limit)
        scored = [(100, found) for found in same]
        scored += [(fuzzy.percent(source, found.source), found) for found in near if found not in same]
        own = entries.numbered(source, "").source
        return [
            Match(f.id, f.source, _fitted(f, source), f.changed, percent, fuzzy.differences(f.source, own))
            for percent, f in sorted(scored, key=lambda pair: -pair[0])[:limit]
        ]

    def concordance(self, memory: int, words: str, limit: int) -> list[Found]:
        """The entries with that text on either side, in any case and inside words too. The last added come first."""
        sought = _searchable(tagged.escape(words))
        query = f"SELECT {_FOUND} FROM entries WHERE memory = ? AND instr(words, ?) ORDER BY id DESC LIMIT ?"
        return [record(Found, row) for row in self._database.scan(query, memory, sought, limit)]

    def _near(self, memory: int, source: str) -> list[int]:
        """The index first takes in what has been added since, by any process."""
        index, lock = self._index(memory)
        with lock:
            newer, known = "FROM entries WHERE memory = ? AND id > ?", (memory, index.ids[-1] if index.ids else 0)
            with self._database.transaction() as database:
                is_behind = database.execute(f"SELECT 1 {newer} LIMIT 1", known).fetchone()
            if is_behind:
                index.extend(map(tuple, self._database.scan(f"SELECT id, source {newer} ORDER BY id", *known)))
            return index.search(source)[:_CANDIDATES]

    def _same(self, memory: int, source: str, limit: int) -> list[Found]:
        query = f"SELECT {_FOUND} FROM entries WHERE memory = ? AND key = ? {_NEWEST} LIMIT ?"
        return self._database.select(Found, query, memory, entries.key(source), limit)


def _fitted(found: Found, source: str) -> str:
    return entries.fitted(Entry(found.source, found.target), source)


def _searchable(text: str) -> str:
    return " ".join(fuzzy.folded(text).split())


def _row(memory: int, entry: Entry, imported: bool) -> tuple[object, ...]:
    words = f"{_searchable(entry.source)}\n{_searchable(entry.target)}"
    key = entries.key(entry.source)
    return memory, key, imported, entry.changed, words, entry.source, entry.target, entry.original
