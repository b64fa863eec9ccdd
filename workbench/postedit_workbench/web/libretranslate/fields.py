"""What a call sends. LibreTranslate takes the same fields as JSON, as a form or in the query."""

import json
from collections import defaultdict
from collections.abc import AsyncIterator, Iterable
from typing import Annotated, Any, Literal
from urllib.parse import parse_qsl

from fastapi import Depends, Request, UploadFile
from pydantic import AfterValidator, BaseModel, BeforeValidator, Field, ValidationError, model_validator

from postedit import InvalidInput, wire
from postedit_workbench.documents.model import base_language

AUTO, MAX_ALTERNATIVES = "auto", 10
JSON, FORM, MULTIPART = "application/json", "application/x-www-form-urlencoded", "multipart/form-data"


def _decoded(value: object) -> object:
    return json.loads(value) if isinstance(value, str) else value


def _checked(q: str | list[str]) -> str | list[str]:
    wire.check_texts("q", texts := [q] if isinstance(q, str) else q)
    for size, limit, unit in (
        (len(texts), wire.MAX_ITEMS, "items"),
        (sum(map(len, texts)), wire.MAX_REQUEST, "characters"),
    ):
        if size > limit:
            raise InvalidInput(f"q has {size:,} {unit}; the limit is {limit:,}")
    return q


Language = Annotated[str, Field(max_length=40), AfterValidator(base_language)]


class _Fields(BaseModel):
    @model_validator(mode="before")
    @classmethod
    def _without_blanks(cls, given: dict[str, object]) -> dict[str, object]:
        return {name: value for name, value in given.items() if value not in (None, "", [])}


class Texts(_Fields):
    q: Annotated[str | list[str], AfterValidator(_checked), Field(examples=["The pump stopped."])]

    @property
    def texts(self) -> list[str]:
        return [self.q] if isinstance(self.q, str) else self.q


class Languages(_Fields):
    source: Annotated[Language, Field(examples=["en", AUTO])]
    target: Annotated[Language, Field(examples=["de"])]
    glossary: Annotated[dict[str, str] | None, BeforeValidator(_decoded)] = None


class TextJob(Languages, Texts):
    format: Literal["text", "html"] = "text"
    alternatives: Annotated[int, Field(le=MAX_ALTERNATIVES)] = 0


class FileJob(Languages):
    file: UploadFile


def sent(kind: type[BaseModel]) -> Any:
    """A route's dependency on these fields."""

    async def read(request: Request) -> AsyncIterator[BaseModel]:
        try:
            yield _validated(kind, await _given(request))
        finally:
            await request.close()  # an upload's temporary file

    return Depends(read)


def described(kind: type[BaseModel], *media_types: str) -> dict[str, Any]:
    """For OpenAPI, since FastAPI knows only one kind of body a route."""
    content = {media_type: {"schema": kind.model_json_schema()} for media_type in media_types}
    return {"requestBody": {"required": True, "content": content}}


async def _given(request: Request) -> dict[str, object]:
    media_type = request.headers.get("content-type", "").partition(";")[0].strip().lower()
    try:
        query = _form(request.scope["query_string"])
        if media_type == MULTIPART:
            return query | _grouped((await request.form()).multi_items())
        body = json.loads(await request.body()) if media_type == JSON else _form(await request.body())
    except UnicodeError:
        raise InvalidInput("the request is not valid UTF-8") from None
    except (ValueError, RecursionError) as error:
        raise InvalidInput(f"the request cannot be read: {error}") from None
    if not isinstance(body, dict):
        raise InvalidInput("the request must be a JSON object")
    return query | body


def _form(data: bytes) -> dict[str, object]:
    """Starlette would garble what `curl -d` sends, which is UTF-8 with no escapes."""
    return _grouped(
        parse_qsl(data.decode(), keep_blank_values=True, errors="strict", max_num_fields=2 * wire.MAX_ITEMS)
    )


def _grouped(items: Iterable[tuple[str, object]]) -> dict[str, object]:
    """A repeated field is a list."""
    fields = defaultdict(list)
    for name, value in items:
        fields[name].append(value)
    return {name: values if len(values) > 1 else values[0] for name, values in fields.items()}


def _validated(kind: type[BaseModel], given: dict[str, object]) -> BaseModel:
    try:
        return kind.model_validate(given)
    except RecursionError:
        raise InvalidInput("glossary must be a JSON object of terms") from None
    except ValidationError as errors:
        first = errors.errors()[0]
        name = first["loc"][0] if first["loc"] else "request"
        raise InvalidInput(f"{name} is missing" if first["type"] == "missing" else f"{name}: {first['msg']}") from None
