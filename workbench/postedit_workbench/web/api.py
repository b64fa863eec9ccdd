"""The API behind the page. Its docstrings are the OpenAPI descriptions."""

import asyncio
import re
from dataclasses import dataclass
from functools import partial
from pathlib import PurePath
from typing import Annotated, Any, Literal
from urllib.parse import quote

import msgspec
from fastapi import APIRouter, Body, Depends, Form, Path, Query, Request, Response, UploadFile
from pydantic import BaseModel, Field

from postedit import RED, YELLOW, Action, AsyncClient, Error, InvalidInput, Suggestion, wire
from postedit.actions import MAX_ACTIONS
from postedit.async_client import GlossaryOptions
from postedit_workbench import documents
from postedit_workbench.store import Conflict, Edit, Outcome, Store, checks, cutting
from postedit_workbench.store.memories import Match
from postedit_workbench.store.records import Analysis, Changes, Detail, Document, Problem, Progress
from postedit_workbench.web.turns import Turns
from postedit_workbench.web.worker import Worker, is_passing, options

MATCHES = 3
MAX_SEGMENTS, MAX_NAME = 200, 255  # in one request; characters
LANGUAGE = r"^[A-Za-z]{2,8}([-_][A-Za-z0-9]{1,8}){0,4}$"
_PATIENCE, _PROBE = 120, 3  # seconds for a model's answer, and for learning whether a pair is served
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


@dataclass(frozen=True)
class Workbench:
    store: Store
    client: AsyncClient
    worker: Worker
    pairs: list[str]
    uploads: Turns
    exports: Turns


async def _workbench(request: Request) -> Workbench:
    workbench: Workbench = request.state.workbench
    return workbench


Bench = Annotated[Workbench, Depends(_workbench)]
Number = Annotated[int, Field(ge=0, lt=2**53)]
Id = Annotated[int, Path(ge=0, lt=2**53)]


@dataclass(frozen=True)
class Overview:
    documents: list[Progress]
    pairs: list[str]


@dataclass(frozen=True)
class Thresholds:
    """From these probabilities of error on, a word or gap is doubtful, and probably wrong."""

    yellow: float = YELLOW
    red: float = RED


@dataclass(frozen=True)
class News(Changes):
    stalled: bool  # segments wait for models that do not answer
    thresholds: Thresholds


@dataclass(frozen=True)
class Refinement:
    target: str
    analysis: Analysis
    problems: list[Problem]


@dataclass(frozen=True)
class Term:
    source: str
    target: str


@dataclass(frozen=True)
class Aids:
    matches: list[Match]
    terms: list[Term]


class Attachments(BaseModel, extra="forbid"):
    memory: Number | None
    glossary: Number | None


class Failure(BaseModel):
    detail: str


class SegmentEdit(BaseModel, extra="forbid"):
    id: Number
    version: Number
    target: str
    confirmed: bool = False


class Join(BaseModel, extra="forbid"):
    version: Number


class Split(Join):
    source_at: Number
    target_at: Number


class Selection(BaseModel, extra="forbid"):
    target: str
    start: Number
    end: Number


class Mark(BaseModel, extra="forbid"):
    """`insert` takes `at`; the others take `start` and `end`, and `move` also `to`."""

    action: Literal["substitute", "delete", "insert", "move"]
    start: Number | None = None
    end: Number | None = None
    at: Number | None = None
    to: Number | None = None


class Marks(BaseModel, extra="forbid"):
    target: str
    actions: Annotated[list[Mark], Field(max_length=MAX_ACTIONS)]
    rejected: list[str] = []


FAILURES: dict[int | str, dict[str, Any]] = {"4XX": {"model": Failure}, "5XX": {"model": Failure}}

router = APIRouter(prefix="/api/documents", responses=FAILURES)


def file_name(file: UploadFile) -> str:
    return _UNPRINTABLE.sub("", re.split(r"[/\\]", file.filename or "")[-1]) or "text.txt"


def attachment(name: str) -> dict[str, str]:
    disposition = f"attachment; filename*=UTF-8''{quote(name, safe='')}"
    return {"Content-Type": "application/octet-stream", "Content-Disposition": disposition}


@router.get("")
def list_documents(bench: Bench) -> Overview:
    """The documents with their progress, the last worked on first, and the language pairs to offer."""
    return Overview(bench.store.documents(), bench.pairs)


@router.post("", status_code=201)
async def add_document(
    bench: Bench,
    file: UploadFile,
    source_lang: Annotated[str | None, Form(pattern=LANGUAGE)] = None,
    target_lang: Annotated[str, Form(pattern=LANGUAGE)] = "de",
    formality: Annotated[wire.Formality | None, Form()] = None,
    memory: Annotated[Number | None, Form()] = None,
    glossary: Annotated[Number | None, Form()] = None,
) -> Document:
    """Keeps a file, and translates it in the background.

    An XLIFF's own languages come before those given here. `source_lang` comes before an HTML page's own, and with
    neither it is English. `memory` and `glossary` are ids of collections.
    """
    async with bench.uploads.turn():
        name, data = file_name(file), await file.read()
        if len(name) > MAX_NAME:
            raise InvalidInput(f"the file's name has {len(name):,} characters; the limit is {MAX_NAME}")
        content = await asyncio.to_thread(documents.read, name, data, source_lang)
        languages = content.source_lang or source_lang or "en", content.target_lang or target_lang
        try:
            await bench.client.translate("", formality=formality, **options(*languages) | {"timeout": _PROBE})
        except Error as error:
            if not is_passing(error):
                raise InvalidInput(f"{name}: {error}") from None
        create = partial(bench.store.create, name, data, content.units, *languages, formality, memory, glossary)
        document = await asyncio.to_thread(create)
    bench.worker.wake()
    return document


@router.get("/{key}")
def read_document(bench: Bench, key: str, since: Annotated[Number, Query()] = 0) -> News:
    """The segments that changed or went after the revision `since`: by default, all of them."""
    return News(**vars(bench.store.changes(key, since)), stalled=bench.worker.stalled, thresholds=Thresholds())


@router.patch("/{key}")
def attach(bench: Bench, key: str, attachments: Attachments) -> Document:
    """Gives it another memory or glossary, or none.

    Its confirmed segments move to that memory, whose exact matches replace the drafts that nobody has touched.
    """
    return bench.store.attach(key, attachments.memory, attachments.glossary)


@router.post("/{key}/redo")
def redo_drafts(bench: Bench, key: str) -> int:
    """Translates again the untouched drafts that lack a term of the glossary, and gives their number."""
    return bench.store.redo(key)


@router.delete("/{key}", status_code=204)
def delete_document(bench: Bench, key: str) -> None:
    """For good: its text is overwritten in the store. What it gave to a memory stays there."""
    bench.store.delete(key)


@router.get("/{key}/export", response_class=Response)
async def export_document(bench: Bench, key: str, format: Literal["original", "xliff"] = "original") -> Response:
    """The file with its targets as they now are."""
    async with bench.exports.turn():
        return await asyncio.to_thread(_exported, bench.store, key, format)


def _exported(store: Store, key: str, format: str) -> Response:
    units, (document, data, segments) = store.units(key), store.contents(key)
    path = PurePath(document.name)
    if format == "xliff":
        name, targets = f"{path.name}.{document.target_lang}.xlf", cutting.targets(units, segments)
        data = documents.as_xliff(document.name, units, targets, document.source_lang, document.target_lang)
    else:
        content = documents.read(document.name, data, document.source_lang)
        if [unit.source for unit in content.units] != [unit.source for unit in units]:
            raise Conflict("this release reads the file differently from the one that imported it; export it as XLIFF")
        targets = cutting.targets(content.units, segments)
        name, data = f"{path.stem}.{document.target_lang}{path.suffix}", content.write(targets, document.target_lang)
    return Response(data, headers=attachment(name))


@router.get("/{key}/segments")
def read_segments(bench: Bench, key: str, id: Annotated[list[Number], Query(max_length=MAX_SEGMENTS)]) -> list[Detail]:
    """These segments with their drafts, word estimates and alignment."""
    return bench.store.details(key, id)


@router.patch("/{key}/segments")
def save_segments(
    bench: Bench, key: str, edits: Annotated[list[SegmentEdit], Body(max_length=MAX_SEGMENTS)]
) -> list[Outcome]:
    """An outcome for each edit. `saved` means that it is on the disk; sending it again is safe.

    `conflict` means that the segment is no longer at `version`, and `gone` that it was joined to another.
    """
    return bench.store.save(key, [Edit(**vars(edit)) for edit in edits])


@router.get("/{key}/segments/{id}/aids")
def read_aids(bench: Bench, key: str, id: Id) -> Aids:
    """The best matches of its source in the document's memory, and the glossary's terms in it."""
    store, (document, segment) = bench.store, bench.store.segment(key, id)
    matches = store.memories.matches(document.memory, segment.source, MATCHES) if document.memory else []
    glossary = store.glossaries.indexed(document.glossary) if document.glossary else None
    return Aids(matches, [Term(*term) for term in checks.glossary_terms(glossary, segment.source).items()])


@router.post("/{key}/segments/{id}/join", status_code=204)
def join_segments(bench: Bench, key: str, id: Id, join: Join) -> None:
    """With the next segment of the same unit."""
    bench.store.join(key, id, join.version)


@router.post("/{key}/segments/{id}/split", status_code=204)
def split_segment(bench: Bench, key: str, id: Id, split: Split) -> None:
    """At an offset of the source and one of the target. A half with no target is translated afresh."""
    bench.store.split(key, id, split.version, split.source_at, split.target_at)


@router.post("/{key}/segments/{id}/suggest")
async def suggest(bench: Bench, key: str, id: Id, selection: Selection) -> list[Suggestion]:
    """Five things to put in a span of `target`, which need not be saved. An empty span inserts."""
    document, segment = await asyncio.to_thread(bench.store.segment, key, id)
    checks.check_text("target", selection.target)
    pair = await _writing(bench, document)
    return await bench.client.suggest(segment.source, selection.target, selection.start, selection.end, **pair)


@router.post("/{key}/segments/{id}/refine")
async def refine(bench: Bench, key: str, id: Id, marks: Marks) -> Refinement:
    """`target` with the marks applied, and with none of the `rejected` words. It saves nothing."""
    document, segment = await asyncio.to_thread(bench.store.segment, key, id)
    checks.check_text("target", marks.target)
    try:
        actions = msgspec.convert([mark.model_dump(exclude_none=True) for mark in marks.actions], list[Action])
    except msgspec.ValidationError as error:
        raise InvalidInput(f"bad actions: {error}".replace("$", "actions")) from None
    pair = await _writing(bench, document)
    result = await bench.client.refine(segment.source, marks.target, actions, rejected=marks.rejected, **pair)
    return Refinement(result.target, Analysis.of(result), [Problem(p.kind, p.text) for p in result.problems])


async def _writing(bench: Workbench, document: Document) -> GlossaryOptions:
    glossary = await asyncio.to_thread(bench.store.glossaries.terms, document.glossary)
    return {**options(document.source_lang, document.target_lang), "timeout": _PATIENCE, "glossary": glossary}
