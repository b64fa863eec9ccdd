"""The pages, the API and the background work as one application, and its server."""

import asyncio
import contextlib
import mimetypes
import socket
import sqlite3
import threading
from collections.abc import AsyncIterator, Iterator
from importlib.metadata import version
from pathlib import Path
from typing import Annotated
from urllib.parse import quote

import uvicorn
from fastapi import APIRouter, FastAPI, Form, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, RedirectResponse
from fastapi.staticfiles import StaticFiles

from postedit import AsyncClient, Error, InvalidInput, Overloaded, Timeout, Unavailable
from postedit_workbench.store import Conflict, NotFound, Store
from postedit_workbench.web import api
from postedit_workbench.web.guard import COOKIE, Access, Guard, refusal
from postedit_workbench.web.worker import Worker

_STATIC = Path(__file__).with_name("static")
_STATUS = {InvalidInput: 400, NotFound: 404, Conflict: 409, Overloaded: 503, Unavailable: 503, Timeout: 504}
_SIGNED_IN, _DRAIN = 30 * 24 * 3600, 3  # seconds
_DESCRIPTION = """Text is tagged: `<g1>…</g1>` is a pair, `<x2/>` a point and `<br3/>` a break, and `&`, `<` and `>` are
escaped as in XML. Offsets count its code points. A server with a key wants `Authorization: Bearer KEY`."""

mimetypes.add_type("text/javascript", ".js")


def application(store: Store, triton_url: str, pairs: list[str], access: Access) -> FastAPI:
    @contextlib.asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[dict[str, api.Workbench]]:
        async with AsyncClient(triton_url, retries=1) as client:
            worker = Worker(store, client)
            work = asyncio.create_task(worker.run())
            yield {"workbench": api.Workbench(store, client, worker, pairs)}
            work.cancel()
            await asyncio.wait([work])

    app = FastAPI(
        title="postedit workbench",
        description=_DESCRIPTION,
        version=version("postedit"),
        openapi_url="/api/openapi.json",
        docs_url=None,  # both viewers load from another host
        redoc_url=None,
        generate_unique_id_function=lambda route: route.name,
        lifespan=lifespan,
    )
    app.include_router(api.router)
    app.include_router(_pages(access), include_in_schema=False)
    app.mount("/static", StaticFiles(directory=_STATIC))
    app.add_middleware(Guard, access)
    for kind in (Error, RequestValidationError, sqlite3.OperationalError):
        app.add_exception_handler(kind, _explain)
    return app


@contextlib.contextmanager
def served(app: FastAPI, listener: socket.socket) -> Iterator[None]:
    """On a thread of its own. The log holds no request, since those name documents."""
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)  # asyncio does so only on sockets of its own
    config = uvicorn.Config(app, ws="none", access_log=False, log_level="error", timeout_graceful_shutdown=_DRAIN)
    server = uvicorn.Server(config)
    thread = threading.Thread(target=server.run, args=([listener],), name="workbench", daemon=True)
    thread.start()
    try:
        yield
    finally:
        server.should_exit = True
        thread.join()


def _pages(access: Access) -> APIRouter:
    pages = APIRouter()

    @pages.get("/")
    async def home() -> Response:
        return FileResponse(_STATIC / "home.html")

    @pages.get("/documents/{key}")
    async def desk(key: str) -> Response:
        """The browser fetches the segments while it loads the scripts that will ask for them."""
        segments = f"</api/documents/{quote(key, safe='')}?since=0>; rel=preload; as=fetch; crossorigin"
        return FileResponse(_STATIC / "desk.html", headers={"Link": segments})

    @pages.get("/login")
    async def login_form() -> Response:
        return FileResponse(_STATIC / "login.html") if access.key else RedirectResponse("/", 303)

    @pages.post("/login")
    async def login(request: Request, key: Annotated[str, Form()] = "") -> Response:
        if not access.accepts(key.strip()):
            return RedirectResponse("/login#wrong", 303)
        response, secure = RedirectResponse("/", 303), request.headers.get("origin", "").startswith("https:")
        response.set_cookie(COOKIE, access.token, _SIGNED_IN, secure=secure, httponly=True, samesite="lax")
        return response

    return pages


async def _explain(_: Request, error: Exception) -> Response:
    if isinstance(error, RequestValidationError):
        first = error.errors()[0]
        return refusal(422, f"{'.'.join(map(str, first['loc']))}: {first['msg']}")
    if isinstance(error, sqlite3.OperationalError):
        return refusal(507, f"the store cannot be written: {error}")
    status = next((status for kind, status in _STATUS.items() if isinstance(error, kind)), 502)
    return refusal(status, str(error), {"Retry-After": "2"} if status == 503 else None)
