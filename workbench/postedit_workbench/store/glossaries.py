"""The glossaries. A source term has one target term."""

from collections.abc import Mapping

from postedit_workbench.store.shelves import Shelf


class Glossaries(Shelf):
    kind = "glossary"

    def terms(self, glossary: int | None) -> dict[str, str]:
        query = "SELECT source, target FROM terms WHERE glossary = ? ORDER BY source COLLATE NOCASE, source"
        with self._database.transaction() as database:
            return dict(map(tuple, database.execute(query, (glossary,))))

    def add(self, glossary: int, terms: Mapping[str, str]) -> None:
        """A source term that it has gets the new target."""
        with self._database.transaction() as database:
            self.get(glossary)
            query = "INSERT INTO terms VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET target = excluded.target"
            database.executemany(query, ((glossary, *term) for term in terms.items()))

    def remove(self, glossary: int, source: str) -> None:
        with self._database.transaction() as database:
            database.execute("DELETE FROM terms WHERE glossary = ? AND source = ?", (glossary, source))
