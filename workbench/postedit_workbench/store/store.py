"""Each method is one transaction, which is on the disk when it returns. Threads may share a store."""

import secrets
import time
from collections.abc import Mapping, Sequence
from dataclasses import astuple, dataclass, fields, replace
from functools import partial
from pathlib import Path
from typing import Any, Literal

import msgspec
import platformdirs

from postedit import Error, InvalidInput, ProblemKind, Translation
from postedit.wire import Formality
from postedit_workbench.documents import Unit
from postedit_workbench.documents.model import base_language
from postedit_workbench.memory import recall
from postedit_workbench.store import checks, cutting
from postedit_workbench.store.database import JSON, Database, NotFound, record
from postedit_workbench.store.glossaries import Glossaries
from postedit_workbench.store.memories import Memories
from postedit_workbench.store.records import (
    Analysis,
    Brief,
    Changes,
    Collection,
    Detail,
    Document,
    Origin,
    Problem,
    Progress,
    Segment,
)

_BRIEF = ", ".join(field.name for field in fields(Brief))
_COLUMNS = [*(field.name for field in fields(Segment)), "document", "pattern", "changed"]
_WRITE = f"REPLACE INTO segments ({', '.join(_COLUMNS)}) VALUES (:{', :'.join(_COLUMNS)})"
_PROGRESS = """SELECT documents.*, count(*) AS segments, sum(origin = 'pending') AS pending, sum(confirmed) AS confirmed
    FROM documents JOIN segments ON document = documents.id GROUP BY documents.id ORDER BY updated DESC"""


class Conflict(Error):
    """The segment is no longer at the version that the caller saw."""


@dataclass(frozen=True)
class Edit:
    id: int
    version: int
    target: str
    confirmed: bool = False


@dataclass(frozen=True)
class Outcome:
    status: Literal["saved", "conflict", "refused", "gone"]
    segment: Brief | None = None  # as it now is
    reason: str = ""  # for a refusal
    filled: int = 0  # repetitions


def default_folder() -> Path:
    return platformdirs.user_data_path("postedit")


class Store:
    def __init__(self, folder: Path | None = None) -> None:
        self.path = (folder or default_folder()) / "workbench.sqlite3"
        self._database = Database(self.path)
        self.memories, self.glossaries = Memories(self._database), Glossaries(self._database)

    def close(self) -> None:
        self._database.close()

    def create(
        self,
        name: str,
        data: bytes,
        units: Sequence[Unit],
        source_lang: str,
        target_lang: str,
        formality: Formality | None = None,
        memory: int | None = None,
        glossary: int | None = None,
    ) -> Document:
        if not units:
            raise InvalidInput(f"{name}: it has no text to translate")
        key = secrets.token_hex(8)
        document = Document(key, name, source_lang, target_lang, formality, time.time(), 1, None, None)
        rows = [_row(document, _checked(document, segment)) for segment in cutting.imported(units)]
        with self._database.transaction() as database:
            database.execute("INSERT INTO documents VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", astuple(document))
            database.execute("INSERT INTO files VALUES (?, ?)", (document.id, data))
            database.executemany(
                "INSERT INTO units VALUES (?, ?, ?, ?, ?)",
                ((document.id, n, unit.place, _json(dict(unit.tags)), unit.source) for n, unit in enumerate(units)),
            )
            database.executemany(_WRITE, (row | {"changed": document.updated} for row in rows))
            return self.attach(key, memory, glossary) if memory or glossary else document

    def attach(self, key: str, memory: int | None, glossary: int | None) -> Document:
        """Its confirmed segments move to that memory, whose exact matches replace the drafts that nobody touched."""
        with self._database.transaction() as database:
            old = self._revised(key)
            for shelf, id in ((self.memories, memory), (self.glossaries, glossary)):
                if id is not None:
                    shelf.get(id).check_languages(old.source_lang, old.target_lang)
            database.execute("UPDATE documents SET memory = ?, glossary = ? WHERE id = ?", (memory, glossary, key))
            document = self._document(key)
            if memory != old.memory:
                for segment in self._segments(document, "confirmed = 1 ORDER BY unit, start"):
                    self._memorize(document, segment)
                for segment in self._segments(document, "confirmed = 0 AND origin IN ('pending', 'machine', 'memory')"):
                    if (new := self._matched(document, segment)) is not segment:
                        self._write(document, replace(new, version=new.version + 1))
            if glossary != old.glossary:
                self._check_terms(document)
            return document

    def collection(self, id: int) -> Collection:
        for collection in self._database.select(Collection, "SELECT * FROM collections WHERE id = ?", id):
            return collection
        raise NotFound("there is no such memory or glossary; it may have been deleted")

    def delete_collection(self, id: int) -> None:
        if self.collection(id).kind == self.memories.kind:
            return self.memories.delete(id)
        for document in self._using(id):
            self.attach(document.id, document.memory, None)
        return self.glossaries.delete(id)

    def set_terms(self, glossary: int, terms: Mapping[str, str | None]) -> int:
        """None takes a term out. The glossary's documents are checked again. Gives the number that changed."""
        with self._database.transaction():
            changed = self.glossaries.update(glossary, terms)
            for document in self._using(glossary) if changed else []:
                self._check_terms(self._revised(document.id))
            return changed

    def redo(self, key: str) -> int:
        """The drafts that lack a term, and that nobody has touched, wait to be translated again. Gives their number."""
        with self._database.transaction():
            document = self._revised(key, by_person=True)
            drafts = [
                segment
                for segment in self._segments(document, "origin = 'machine' AND confirmed = 0")
                if any(problem.kind == ProblemKind.MISSING_TERM for problem in segment.problems)
                and checks.whole(segment.source)
                and recall.can_replace(segment.source, segment.target)
            ]
            for segment in drafts:
                self._replace(document, segment, [_rewritten(document, replace(segment, draft=""), "", Origin.PENDING)])
            return len(drafts)

    def delete(self, key: str) -> None:
        """Leaves none of its text in the store's files, but for what a memory holds."""
        with self._database.transaction() as database:
            database.execute("DELETE FROM documents WHERE id = ?", (self._document(key).id,))
        self._database.purge()

    def documents(self) -> list[Progress]:
        """The last worked on comes first."""
        with self._database.transaction():
            return self._database.select(Progress, _PROGRESS)

    def document(self, key: str) -> Document:
        with self._database.transaction():
            return self._document(key)

    def contents(self, key: str) -> tuple[Document, bytes, list[Segment]]:
        """With the file as it came, and the segments in order."""
        with self._database.transaction() as database:
            document = self._document(key)
            (data,) = database.execute("SELECT data FROM files WHERE document = ?", (key,)).fetchone()
            return document, data, self._segments(document, "true ORDER BY unit, start")

    def confirmed(self, source_lang: str, target_lang: str) -> list[Segment]:
        """Those of every document in these languages."""
        with self._database.transaction():
            return [
                segment
                for document in self._database.select(Document, "SELECT * FROM documents ORDER BY updated")
                if (base_language(document.source_lang), base_language(document.target_lang))
                == (source_lang, target_lang)
                for segment in self._segments(document, "confirmed = 1 ORDER BY unit, start")
            ]

    def units(self, key: str) -> list[Unit]:
        """As they were read when the file came, without their targets."""
        with self._database.transaction() as database:
            rows = database.execute("SELECT source, place FROM units WHERE document = ? ORDER BY unit", (key,))
            return [Unit(source, place=place) for source, place in rows]

    def changes(self, key: str, since: int = 0) -> Changes:
        """All that is newer than that revision."""
        with self._database.transaction() as database:
            newer = "WHERE document = ? AND revision > ?"
            segments = self._database.select(Brief, f"SELECT {_BRIEF} FROM segments {newer}", key, since)
            removed = [
                segment for (segment,) in database.execute(f"SELECT segment FROM removals {newer}", (key, since))
            ]
            return Changes(self._document(key), sorted(segments, key=lambda s: (s.unit, s.start)), removed)

    def details(self, key: str, ids: Sequence[int]) -> list[Detail]:
        with self._database.transaction() as database:
            details = []
            for segment in self._segments(self._document(key), f"id IN ({', '.join('?' * len(ids))})", *ids):
                query = "SELECT place, tags FROM units WHERE document = ? AND unit = ?"
                place, tags = database.execute(query, (key, segment.unit)).fetchone()
                details.append(Detail(segment, place, msgspec.json.decode(tags)))
            return details

    def segment(self, key: str, number: int) -> tuple[Document, Segment]:
        with self._database.transaction():
            return (document := self._document(key)), self._segment(document, number)

    def save(self, key: str, edits: Sequence[Edit]) -> list[Outcome]:
        """Each edit stands or falls alone. One that was already saved is no conflict, so it can be sent again."""
        with self._database.transaction():
            document = self._revised(key, by_person=True)
            return [self._save(document, edit) for edit in edits]

    def join(self, key: str, number: int, version: int) -> None:
        """With the segment after it."""
        with self._database.transaction() as database:
            document = self._revised(key, by_person=True)
            first = self._segment(document, number, version)
            after = "(unit, start) > (?, ?) ORDER BY unit, start LIMIT 1"
            if not (following := self._segments(document, after, first.unit, first.start)):
                raise InvalidInput("this is the last segment")
            query = "SELECT source FROM units WHERE document = ? AND unit = ?"
            (unit_source,) = database.execute(query, (key, first.unit)).fetchone()
            self._replace(document, first, [cutting.joined(first, following[0], unit_source)])
            self.memories.withdraw(following[0])
            database.execute("DELETE FROM segments WHERE id = ?", (following[0].id,))
            database.execute("INSERT INTO removals VALUES (?, ?, ?)", (key, document.revision, following[0].id))

    def split(self, key: str, number: int, version: int, source_at: int, target_at: int) -> None:
        with self._database.transaction():
            document = self._revised(key, by_person=True)
            segment = self._segment(document, number, version)
            self._replace(document, segment, cutting.split(segment, source_at, target_at))

    def to_translate(self, limit: int, context: int) -> tuple[Document, list[Segment], list[Segment]] | None:
        """The first pending segments of the document last worked on that has any, and the segments before them."""
        waiting = "SELECT 1 FROM segments WHERE document = documents.id AND origin = 'pending'"
        with self._database.transaction():
            query = f"SELECT * FROM documents WHERE EXISTS ({waiting}) ORDER BY updated DESC LIMIT 1"
            for document in self._database.select(Document, query):
                pending = self._segments(document, "origin = 'pending' ORDER BY unit, start LIMIT ?", limit)
                before = "(unit, start) < (?, ?) ORDER BY unit DESC, start DESC LIMIT ?"
                previous = self._segments(document, before, pending[0].unit, pending[0].start, context)
                return document, pending, previous[::-1]
            return None

    def translated(self, key: str, results: Sequence[tuple[Segment, Translation | Error]]) -> None:
        """Pending segments become their sentences, unless a person has written there since."""
        with self._database.transaction():
            document = self._revised(key)
            for pending, result in results:
                if not self._segments(document, "id = ? AND version = ?", pending.id, pending.version):
                    continue
                if isinstance(result, Error):
                    problem = Problem(checks.NOT_TRANSLATED, str(result))
                    self._replace(document, pending, [replace(pending, origin=Origin.MACHINE, problems=[problem])])
                else:
                    lookup = partial(self.memories.exact, document.memory)
                    sentences = cutting.sentences(pending, recall.regrouped(pending.source, result, lookup))
                    self._replace(document, pending, [self._recalled(document, sentence) for sentence in sentences])

    def to_estimate(self, limit: int, rest: float) -> tuple[Document, list[Segment]] | None:
        """Targets that the models have not seen: as imported, or unchanged for `rest` seconds. The newest first."""
        due = "analysis IS NULL AND target != '' AND (changed < ? OR revision = 1) ORDER BY changed DESC, id LIMIT ?"
        with self._database.transaction() as database:
            rows = database.execute(f"SELECT * FROM segments WHERE {due}", (time.time() - rest, limit)).fetchall()
            if not rows:
                return None
            key = rows[0]["document"]
            return self._document(key), [record(Segment, row) for row in rows if row["document"] == key]

    def estimated(self, key: str, results: Sequence[tuple[Segment, Analysis]]) -> None:
        with self._database.transaction():
            document = self._revised(key)
            for seen, analysis in results:
                same = "id = ? AND source = ? AND target = ?"
                for segment in self._segments(document, same, seen.id, seen.source, seen.target):
                    self._write(document, replace(segment, analysis=analysis))

    def _document(self, key: str) -> Document:
        for document in self._database.select(Document, "SELECT * FROM documents WHERE id = ?", key):
            return document
        raise NotFound("there is no such document; it may have been deleted")

    def _revised(self, key: str, by_person: bool = False) -> Document:
        query = "UPDATE documents SET revision = revision + 1, updated = iif(?, ?, updated) WHERE id = ?"
        self._database.execute(query, (by_person, time.time(), key))
        return self._document(key)

    def _segments(self, document: Document, condition: str, *values: object) -> list[Segment]:
        return self._database.select(
            Segment, f"SELECT * FROM segments WHERE document = ? AND {condition}", document.id, *values
        )

    def _segment(self, document: Document, number: int, version: int | None = None) -> Segment:
        for segment in self._segments(document, "id = ?", number):
            if version not in (None, segment.version):
                raise Conflict("the segment has just been changed elsewhere")
            return segment
        raise NotFound("there is no such segment; it may have been joined to another")

    def _write(self, document: Document, segment: Segment) -> Segment:
        segment = self._with_terms(document, segment)
        self._database.execute(_WRITE, _row(document, segment))
        return replace(segment, revision=document.revision)

    def _using(self, glossary: int) -> list[Document]:
        return self._database.select(Document, "SELECT * FROM documents WHERE glossary = ?", glossary)

    def _with_terms(self, document: Document, segment: Segment) -> Segment:
        problems = [problem for problem in segment.problems if problem.kind != ProblemKind.MISSING_TERM]
        if document.glossary and segment.target:
            glossary = self.glossaries.indexed(document.glossary)
            problems += checks.missing_terms(document, glossary, segment.source, segment.target)
        return replace(segment, problems=problems)

    def _check_terms(self, document: Document) -> None:
        for segment in self._segments(document, "target != ''"):
            if self._with_terms(document, segment).problems != segment.problems:
                self._write(document, segment)

    def _replace(self, document: Document, old: Segment, new: Sequence[Segment]) -> None:
        """The first takes over the old one's identity, so that a late edit to it is a conflict."""
        self.memories.withdraw(old)
        for segment in [replace(new[0], id=old.id, version=old.version + 1), *new[1:]]:
            self._write(document, _checked(document, segment))

    def _save(self, document: Document, edit: Edit) -> Outcome:
        if not (found := self._segments(document, "id = ?", edit.id)):
            return Outcome("gone")
        (segment,) = found
        if (segment.target, segment.confirmed) == (edit.target, edit.confirmed):
            return Outcome("saved", segment)
        if segment.version != edit.version:
            return Outcome("conflict", segment)
        try:
            checks.check_target(segment, edit.target)
        except InvalidInput as error:
            return Outcome("refused", segment, str(error))
        if edit.target != segment.target or segment.origin is Origin.PENDING:
            waits = not (edit.target or edit.confirmed or segment.draft) and checks.whole(segment.source)
            segment = _rewritten(document, segment, edit.target, Origin.PENDING if waits else Origin.PERSON)
        segment = self._write(document, replace(segment, confirmed=edit.confirmed, version=segment.version + 1))
        self._memorize(document, segment)
        return Outcome("saved", segment, filled=self._fill(document, segment) if edit.confirmed else 0)

    def _fill(self, document: Document, model: Segment) -> int:
        """Spares a repetition that a person has written otherwise."""
        unsettled = "pattern = ? AND confirmed = 0 AND (origin != 'person' OR target IN ('', draft))"
        filled = 0
        for repetition in self._segments(document, unsettled, checks.pattern(model.source)):
            if (new := _filled(document, repetition, model)) is not repetition:
                self._write(document, replace(new, version=new.version + 1))
                filled += 1
        return filled

    def _recalled(self, document: Document, segment: Segment) -> Segment:
        """A new sentence may repeat one that is already confirmed."""
        models = self._segments(document, "pattern = ? AND confirmed = 1 LIMIT 1", checks.pattern(segment.source))
        return _filled(document, segment, models[0]) if models else self._matched(document, segment)

    def _matched(self, document: Document, segment: Segment) -> Segment:
        """With the exact match of the document's memory, and with nothing of another's."""
        if segment.origin is Origin.MEMORY:
            draft = segment.draft
            if draft == segment.target:  # the memory's too. With half a pair of tags, it cannot be translated alone
                draft = "" if checks.whole(segment.source) else segment.source
            origin = Origin.MACHINE if draft else Origin.PENDING
            segment = _rewritten(document, replace(segment, draft=draft), draft, origin)
        fits = recall.can_replace(segment.source, segment.target or segment.source)
        if fits and (target := self.memories.exact(document.memory, segment.source)):
            drafted = segment if segment.draft else replace(segment, draft=target, models={})
            return _rewritten(document, drafted, target, Origin.MEMORY)
        return segment

    def _memorize(self, document: Document, segment: Segment) -> None:
        """In the place of what it gave before, to whichever memory."""
        self.memories.withdraw(segment)
        if document.memory and segment.confirmed:
            self.memories.remember(document.memory, segment)


def _filled(document: Document, repetition: Segment, model: Segment) -> Segment:
    target = checks.repeated(model, repetition)
    if not target or target == repetition.target:
        return repetition
    return _rewritten(document, repetition, target, Origin.REPETITION)


def _rewritten(document: Document, segment: Segment, target: str, origin: Origin) -> Segment:
    return _checked(document, replace(segment, target=target, origin=origin, problems=[], analysis=None))


def _checked(document: Document, segment: Segment) -> Segment:
    found = [] if segment.origin is Origin.PENDING else checks.problems(document, segment.source, segment.target)
    return replace(segment, problems=list(dict.fromkeys([*segment.problems, *found])))


def _row(document: Document, segment: Segment) -> dict[str, Any]:
    row = {name: _json(value) if name in JSON else value for name, value in vars(segment).items()}
    analysis = segment.analysis or Analysis()
    return row | {
        "id": segment.id or None,
        "document": document.id,
        "revision": document.revision,
        "changed": time.time(),
        "pattern": checks.pattern(segment.source),
        "quality": analysis.quality,
        "doubtful": analysis.doubtful or bool(segment.problems),
    }


def _json(value: object) -> str | None:
    return None if value is None else msgspec.json.encode(value).decode()
