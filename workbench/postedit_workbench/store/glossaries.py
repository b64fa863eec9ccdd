"""The glossaries. A source term has one target term."""

import functools
from collections.abc import Mapping

from postedit.glossary import Glossary, indexed
from postedit_workbench.documents.model import base_language
from postedit_workbench.store.database import Database
from postedit_workbench.store.shelves import Shelf

_INDEXES = 8  # of the glossaries last used


class Glossaries(Shelf):
    kind = "glossary"

    def __init__(self, database: Database) -> None:
        super().__init__(database)
        self._indexed = functools.lru_cache(_INDEXES)(self._index)

    def indexed(self, glossary: int) -> Glossary:
        with self._database.transaction() as database:
            (outside_changes,) = database.execute("PRAGMA data_version").fetchone()
            return self._indexed(glossary, outside_changes)

    def terms(self, glossary: int | None) -> dict[str, str]:
        query = "SELECT source, target FROM terms WHERE glossary = ? ORDER BY source COLLATE NOCASE, source"
        with self._database.transaction() as database:
            return dict(map(tuple, database.execute(query, (glossary,))))

    def update(self, glossary: int, terms: Mapping[str, str | None]) -> int:
        """None takes a term out. Gives the number that changed."""
        with self._database.transaction() as database:
            old = self.terms(self.get(glossary).id)
            changed = [(glossary, source, target) for source, target in terms.items() if old.get(source) != target]
            database.executemany("DELETE FROM terms WHERE glossary = ? AND source = ?", [row[:2] for row in changed])
            database.executemany("INSERT INTO terms VALUES (?, ?, ?)", [row for row in changed if row[2] is not None])
            self._indexed.cache_clear()
            self.indexed(glossary)  # refuses a term that the models would
            return len(changed)

    def _index(self, glossary: int, _: int) -> Glossary:
        own = self.get(glossary)
        return indexed(self.terms(glossary), base_language(own.source_lang), base_language(own.target_lang))
