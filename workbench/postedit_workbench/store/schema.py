"""The tables, and how a store that an earlier release made is brought up to date."""

import contextlib
import sqlite3
from pathlib import Path

from postedit import Error

# A store's version is the number of these that it has run. Add to the end, and never change one that was released.
MIGRATIONS = [
    """
    CREATE TABLE documents (
        id TEXT PRIMARY KEY,
        name TEXT NOT NULL,
        source_lang TEXT NOT NULL,
        target_lang TEXT NOT NULL,
        formality TEXT,
        updated REAL NOT NULL,
        revision INTEGER NOT NULL DEFAULT 0
    ) STRICT;
    CREATE TABLE files (
        document TEXT PRIMARY KEY REFERENCES documents ON DELETE CASCADE,
        data BLOB NOT NULL
    ) STRICT;
    CREATE TABLE units (
        document TEXT NOT NULL REFERENCES documents ON DELETE CASCADE,
        unit INTEGER NOT NULL,
        place TEXT NOT NULL,
        tags TEXT NOT NULL,
        source TEXT NOT NULL,
        PRIMARY KEY (document, unit)
    ) STRICT;
    CREATE TABLE segments (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        document TEXT NOT NULL REFERENCES documents ON DELETE CASCADE,
        unit INTEGER NOT NULL,
        start INTEGER NOT NULL,
        origin TEXT NOT NULL,
        confirmed INTEGER NOT NULL,
        version INTEGER NOT NULL,
        revision INTEGER NOT NULL,
        changed REAL NOT NULL,
        quality REAL,
        doubtful INTEGER NOT NULL,
        pattern BLOB NOT NULL,
        source TEXT NOT NULL,
        target TEXT NOT NULL,
        problems TEXT NOT NULL,
        draft TEXT NOT NULL,
        head TEXT NOT NULL,
        tail TEXT NOT NULL,
        models TEXT NOT NULL,
        analysis TEXT
    ) STRICT;
    CREATE INDEX in_order ON segments (document, unit, start);
    CREATE INDEX by_revision ON segments (document, revision);
    CREATE INDEX by_pattern ON segments (document, pattern, confirmed);
    CREATE INDEX progress ON segments (document, origin, confirmed);
    CREATE INDEX to_translate ON segments (document, unit, start) WHERE origin = 'pending';
    CREATE INDEX to_estimate ON segments (changed DESC) WHERE analysis IS NULL AND target != '';
    CREATE TABLE removals (
        document TEXT NOT NULL REFERENCES documents ON DELETE CASCADE,
        revision INTEGER NOT NULL,
        segment INTEGER NOT NULL,
        PRIMARY KEY (document, revision, segment)
    ) STRICT;
    """,
    """
    CREATE TABLE collections (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        kind TEXT NOT NULL,
        name TEXT NOT NULL,
        source_lang TEXT NOT NULL,
        target_lang TEXT NOT NULL,
        size INTEGER NOT NULL DEFAULT 0
    ) STRICT;
    CREATE TABLE entries (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        memory INTEGER NOT NULL REFERENCES collections ON DELETE CASCADE,
        key BLOB NOT NULL,
        imported INTEGER NOT NULL,
        changed REAL,
        words TEXT NOT NULL,
        source TEXT NOT NULL,
        target TEXT NOT NULL,
        original TEXT,
        UNIQUE (memory, key, target)
    ) STRICT;
    CREATE INDEX by_memory ON entries (memory);
    CREATE TABLE contributors (
        segment INTEGER PRIMARY KEY, -- outlives a deleted document, and so keeps its entry
        entry INTEGER NOT NULL REFERENCES entries ON DELETE CASCADE
    ) STRICT;
    CREATE INDEX by_entry ON contributors (entry);
    CREATE TABLE terms (
        glossary INTEGER NOT NULL REFERENCES collections ON DELETE CASCADE,
        source TEXT NOT NULL,
        target TEXT NOT NULL,
        PRIMARY KEY (glossary, source)
    ) STRICT;
    CREATE TRIGGER entry_added AFTER INSERT ON entries
        BEGIN UPDATE collections SET size = size + 1 WHERE id = new.memory; END;
    CREATE TRIGGER entry_removed AFTER DELETE ON entries
        BEGIN UPDATE collections SET size = size - 1 WHERE id = old.memory; END;
    CREATE TRIGGER term_added AFTER INSERT ON terms
        BEGIN UPDATE collections SET size = size + 1 WHERE id = new.glossary; END;
    CREATE TRIGGER term_removed AFTER DELETE ON terms
        BEGIN UPDATE collections SET size = size - 1 WHERE id = old.glossary; END;
    ALTER TABLE documents ADD COLUMN memory INTEGER REFERENCES collections ON DELETE SET NULL;
    ALTER TABLE documents ADD COLUMN glossary INTEGER REFERENCES collections ON DELETE SET NULL;
    """,
]


def connect(path: Path) -> sqlite3.Connection:
    path.parent.mkdir(0o700, parents=True, exist_ok=True)
    if not path.exists():
        path.touch(0o600)
    with contextlib.ExitStack() as on_failure:
        try:
            database = sqlite3.connect(path, timeout=30, autocommit=True, check_same_thread=False)
            on_failure.callback(database.close)
            # A commit is on the disk before it is acknowledged, and deleted text is overwritten.
            for pragma in ("journal_mode = WAL", "synchronous = FULL", "secure_delete = ON", "foreign_keys = ON"):
                database.execute(f"PRAGMA {pragma}")
            _migrate(database)
        except (sqlite3.Error, Error) as error:
            raise Error(f"cannot open the store {path}: {error}") from None
        on_failure.pop_all()
    database.row_factory = sqlite3.Row
    return database


def _migrate(database: sqlite3.Connection) -> None:
    """All steps or none."""
    database.execute("BEGIN IMMEDIATE")
    (version,) = database.execute("PRAGMA user_version").fetchone()
    if version > len(MIGRATIONS):
        raise Error(f"a newer postedit made it (its version is {version}, and this reads up to {len(MIGRATIONS)})")
    for script in MIGRATIONS[version:]:
        database.executescript(script)
    database.executescript(f"PRAGMA user_version = {len(MIGRATIONS)}; COMMIT")
