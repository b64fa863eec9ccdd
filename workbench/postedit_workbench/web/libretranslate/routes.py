"""The routes. Their docstrings are the OpenAPI descriptions."""

import asyncio
from collections.abc import Coroutine
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Request, Response
from starlette.requests import ClientDisconnect

from postedit import Overloaded, Timeout, Unavailable, wire
from postedit_workbench.web.api import attachment
from postedit_workbench.web.libretranslate import detection
from postedit_workbench.web.libretranslate.fields import FORM, JSON, MULTIPART, FileJob, TextJob, Texts, described, sent
from postedit_workbench.web.libretranslate.service import Service
from postedit_workbench.web.refusals import RESPONSES

_USUAL_FILES = [".docx", ".html", ".txt", ".xlf", ".xliff"]


async def _service(request: Request) -> Service:
    service: Service = request.state.libretranslate
    return service


Served = Annotated[Service, Depends(_service)]

router = APIRouter(tags=["LibreTranslate"], responses=RESPONSES)


@router.get("/translate", include_in_schema=False)  # as OmegaT's plugin asks
@router.post("/translate", openapi_extra=described(TextJob, JSON, FORM, MULTIPART))
async def translate(request: Request, service: Served, job: Annotated[TextJob, sent(TextJob)]) -> dict[str, Any]:
    """`translatedText`, and if asked for, `detectedLanguage` and `alternatives`. If `q` is a list, so is each."""
    answer = await _attended(request, service.translate(job))
    return {name: items[0] for name, items in answer.items()} if isinstance(job.q, str) else answer


@router.post("/translate_file", openapi_extra=described(FileJob, MULTIPART))
async def translate_file(request: Request, service: Served, job: Annotated[FileJob, sent(FileJob)]) -> dict[str, str]:
    """`translatedFileUrl`, where the translation can be fetched for 30 minutes."""
    token = service.downloads.add(await _attended(request, service.translate_file(job)))
    url = request.url_for("download_file", token=token)
    is_secure = request.headers.get("x-forwarded-proto") == "https"  # uvicorn believes only a proxy on loopback
    return {"translatedFileUrl": str(url.replace(scheme="https") if is_secure else url)}


@router.get("/download_file/{token}", response_class=Response)
async def download_file(service: Served, token: str) -> Response:
    """A translated file. The token stands in for the key."""
    file = service.downloads.get(token)
    return Response(file.data, headers=attachment(file.name))


@router.post("/detect", openapi_extra=described(Texts, JSON, FORM, MULTIPART))
async def detect(given: Annotated[Texts, sent(Texts)]) -> list[detection.Detection]:
    """The languages of `q`, the main one first, each with its percentage of the text. With none, English at 0."""
    return detection.detect("\n".join(given.texts)) or [detection.Detection("en", 0.0)]


@router.get("/languages")
async def languages(service: Served) -> list[dict[str, str | list[str]]]:
    """Every language of a pair, with its `targets`. It needs no key."""
    return [
        {"code": code, "name": detection.name(code), "targets": sorted(t for s, t in service.pairs if s == code)}
        for code in sorted({code for pair in service.pairs for code in pair})
    ]


@router.get("/frontend/settings")
async def settings(request: Request, service: Served) -> dict[str, Any]:
    """What some clients read before they start. It needs no key."""
    source, target = ({"code": code, "name": detection.name(code)} for code in service.pairs[0])
    return {
        "apiKeys": request.state.has_key,
        "keyRequired": request.state.has_key,
        "charLimit": wire.MAX_REQUEST,
        "frontendTimeout": 500,  # milliseconds from the last key press to a call
        "suggestions": False,
        "filesTranslation": True,
        "supportedFilesFormat": _USUAL_FILES,
        "language": {"source": source, "target": target},
    }


async def _attended[Result](request: Request, work: Coroutine[Any, Any, Result]) -> Result:
    """Stops when the caller goes. Never ends in a 503, after which Weblate would stay away for half an hour."""

    async def departure() -> None:
        while (await request.receive())["type"] != "http.disconnect":
            pass

    working, watching = asyncio.create_task(work), asyncio.create_task(departure())
    try:
        await asyncio.wait([working, watching], return_when=asyncio.FIRST_COMPLETED)
        if not working.done():
            raise ClientDisconnect
        return working.result()
    except (Overloaded, Unavailable) as error:
        raise Timeout(str(error)) from None
    finally:
        working.cancel()
        watching.cancel()
