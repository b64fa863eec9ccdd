"""What memories and glossaries share: each has a name and a pair of languages."""

import unicodedata
from typing import ClassVar

from postedit import InvalidInput
from postedit_workbench.store.database import Database, NotFound
from postedit_workbench.store.records import Collection

MAX_NAME = 100  # characters


class Shelf:
    kind: ClassVar[str]

    def __init__(self, database: Database) -> None:
        self._database, self.path = database, database.path

    def all(self) -> list[Collection]:
        return self._select("true ORDER BY name COLLATE NOCASE")

    def get(self, id: int) -> Collection:
        for collection in self._select("id = ?", id):
            return collection
        raise NotFound(f"there is no such {self.kind}; it may have been deleted")

    def find(self, name: str) -> Collection | None:
        return next((one for one in self.all() if one.name.casefold() == _tidy(name).casefold()), None)

    def named(self, name: str) -> Collection:
        if collection := self.find(name):
            return collection
        known = ", ".join(one.name for one in self.all()) or "none"
        raise InvalidInput(f"there is no {self.kind} named {name} in {self.path}, which has {known}")

    def create(self, name: str, source_lang: str, target_lang: str) -> Collection:
        name = _tidy(name)
        if not (0 < len(name) <= MAX_NAME and name.isprintable()):
            raise InvalidInput(f"the name of a {self.kind} must be 1 to {MAX_NAME} printable characters")
        with self._database.transaction() as database:
            if self.find(name):
                raise InvalidInput(f"there already is a {self.kind} named {name}")
            query = "INSERT INTO collections (kind, name, source_lang, target_lang) VALUES (?, ?, ?, ?)"
            database.execute(query, (self.kind, name, source_lang, target_lang))
            return self.named(name)

    def delete(self, id: int) -> None:
        """Leaves none of its text in the store's files, but for what documents hold."""
        with self._database.transaction() as database:
            database.execute("DELETE FROM collections WHERE id = ?", (self.get(id).id,))
        self._database.purge()

    def _select(self, condition: str, *values: object) -> list[Collection]:
        query = f"SELECT * FROM collections WHERE kind = ? AND {condition}"
        return self._database.select(Collection, query, self.kind, *values)


def _tidy(name: str) -> str:
    return unicodedata.normalize("NFC", " ".join(name.split()))
