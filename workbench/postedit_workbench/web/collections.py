"""The API of memories and glossaries. Its docstrings are the OpenAPI descriptions."""

import asyncio
from dataclasses import dataclass
from typing import Annotated, Literal

from fastapi import APIRouter, Form, Query, Response, UploadFile
from fastapi.responses import StreamingResponse
from pydantic import BaseModel, Field

from postedit import wire
from postedit_workbench import glossary_files
from postedit_workbench.memory import tmx
from postedit_workbench.store import Store
from postedit_workbench.store.memories import Found
from postedit_workbench.store.records import Collection, Imported
from postedit_workbench.web.api import FAILURES, LANGUAGE, Bench, Id, Number, Term, attachment, file_name

MAX_FOUND = 50

Sought = Annotated[str, Query(max_length=wire.MAX_TERM)]


class NewCollection(BaseModel, extra="forbid"):
    kind: Literal["memory", "glossary"]
    name: str
    source_lang: Annotated[str, Field(pattern=LANGUAGE)] = "en"
    target_lang: Annotated[str, Field(pattern=LANGUAGE)] = "de"


@dataclass(frozen=True)
class Report(Imported):
    summary: str


router = APIRouter(prefix="/api/collections", responses=FAILURES)


@router.get("")
def list_collections(bench: Bench) -> list[Collection]:
    """The memories and then the glossaries, by name."""
    return [*bench.store.memories.all(), *bench.store.glossaries.all()]


@router.post("", status_code=201)
def add_collection(bench: Bench, new: NewCollection) -> Collection:
    """An empty memory or glossary."""
    shelf = bench.store.memories if new.kind == "memory" else bench.store.glossaries
    return shelf.create(new.name, new.source_lang, new.target_lang)


@router.post("/import")
async def import_file(bench: Bench, id: Annotated[Number, Form()], file: UploadFile) -> Report:
    """Adds TMX to a memory, or CSV or TSV to a glossary. A file that is refused adds nothing."""
    async with bench.uploads.turn():
        return await asyncio.to_thread(_imported, bench.store, id, file)


def _imported(store: Store, id: int, file: UploadFile) -> Report:
    collection = store.collection(id)
    with wire.naming(file_name(file)):
        if collection.kind == "memory":
            report = store.memories.load(id, tmx.Tmx(file.file))
        else:
            content = glossary_files.read(file.file.read(), collection.source_lang, collection.target_lang)
            added = store.set_terms(id, content.terms)
            report = Imported(added, len(content.terms) - added, len(content.skipped))
    return Report(**vars(report), summary=str(report))


@router.delete("/{id}", status_code=204)
def delete_collection(bench: Bench, id: Id) -> None:
    """For good. Its documents go on without it."""
    bench.store.delete_collection(id)


@router.get("/{id}/export", response_class=Response)
def export_collection(bench: Bench, id: Id) -> Response:
    """A memory as TMX 1.4, or a glossary as CSV."""
    collection = bench.store.collection(id)
    languages = collection.source_lang, collection.target_lang
    if collection.kind == "memory":
        content = tmx.write(bench.store.memories.entries(id), *languages)
        return StreamingResponse(content, headers=attachment(f"{collection.name}.tmx"))
    data = glossary_files.write(bench.store.glossaries.terms(id), *languages)
    return Response(data, headers=attachment(f"{collection.name}.csv"))


@router.get("/{id}/entries")
def concordance(bench: Bench, id: Id, text: Sought = "") -> list[Found]:
    """The last 50 entries of a memory with that plain text in their source or target, whatever its case."""
    return bench.store.memories.concordance(bench.store.memories.get(id).id, text, MAX_FOUND)


@router.delete("/{id}/entries", status_code=204)
def delete_entry(bench: Bench, id: Id, entry: Annotated[Number, Query()]) -> None:
    """Takes one entry out of a memory."""
    bench.store.memories.remove(id, entry)


@router.get("/{id}/terms")
def list_terms(bench: Bench, id: Id, text: Sought = "") -> list[Term]:
    """The first 50 terms of a glossary with that text in their source or target, whatever its case."""
    terms, sought = bench.store.glossaries.terms(bench.store.glossaries.get(id).id), text.strip().casefold()
    return [Term(*pair) for pair in terms.items() if sought in "\n".join(pair).casefold()][:MAX_FOUND]


@router.put("/{id}/terms", status_code=204)
def set_term(bench: Bench, id: Id, term: Term) -> None:
    """Adds a term, or gives one a new target. The glossary's documents are checked again."""
    bench.store.set_terms(id, {glossary_files.term(term.source): glossary_files.term(term.target)})


@router.delete("/{id}/terms", status_code=204)
def delete_term(bench: Bench, id: Id, source: Sought) -> None:
    """Takes one term out of a glossary."""
    bench.store.set_terms(id, {source: None})
