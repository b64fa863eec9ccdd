"""The pages, the API and the background work as one application, and its server."""

import asyncio
import contextlib
import mimetypes
import socket
import threading
import time
from collections import Counter
from collections.abc import AsyncIterator, Iterator
from concurrent.futures import ThreadPoolExecutor
from importlib.metadata import version
from pathlib import Path
from typing import Annotated
from urllib.parse import quote

import uvicorn
from fastapi import APIRouter, FastAPI, Form, Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse
from fastapi.staticfiles import StaticFiles

from postedit import AsyncClient, transports
from postedit_workbench.store import Store
from postedit_workbench.web import api, collections, health, refusals, relay
from postedit_workbench.web.guard import COOKIE, SIGNED_IN, Access, Guard
from postedit_workbench.web.libretranslate import routes as libretranslate
from postedit_workbench.web.libretranslate.service import Service
from postedit_workbench.web.pages import page
from postedit_workbench.web.turns import FILES, Turns
from postedit_workbench.web.worker import Worker

_STATIC = Path(__file__).with_name("static")
_THREADS = 16  # six may work on files, and a save or a suggestion must not wait for those
_DRAIN = 20  # seconds for the calls in flight at a stop
_KEEP_ALIVE = 75  # seconds; longer than clients and proxies keep a connection, so that none is closed under a request
_DESCRIPTION = """Text is tagged: `<g1>…</g1>` is a pair, `<x2/>` a point and `<br3/>` a break, and `&`, `<` and `>` are
escaped as in XML. Offsets count its code points. A server with a key wants `Authorization: Bearer KEY`."""

mimetypes.add_type("text/javascript", ".js")


def application(store: Store, triton_url: str, pairs: list[str], access: Access) -> FastAPI:
    transports.scheme(triton_url)  # refuses a bad address here, not on the server's thread
    answers = Counter[int]()

    @contextlib.asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[dict[str, object]]:
        asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(_THREADS))
        async with (
            AsyncClient(triton_url, retries=1) as patient,  # waits for room in a full queue
            AsyncClient(triton_url, retries=0) as prompt,  # leaves that to the caller
            transports.connect(triton_url) as triton,
            contextlib.aclosing(Service(triton_url, pairs)) as service,
        ):
            worker = Worker(store, patient)
            work = asyncio.create_task(worker.run())
            yield {
                "workbench": api.Workbench(
                    store, prompt, worker, pairs, Turns("files", *FILES), Turns("exports", *FILES)
                ),
                "answers": answers,
                "triton": triton,
                "libretranslate": service,
                "has_key": bool(access.key),
            }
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
    app.include_router(collections.router)
    app.include_router(relay.router)
    app.include_router(libretranslate.router)
    app.include_router(health.router)
    app.include_router(_pages(access), include_in_schema=False)
    app.mount("/static", StaticFiles(directory=_STATIC))
    app.add_middleware(Guard, access, answers)
    for kind in refusals.EXPLAINED:
        app.add_exception_handler(kind, refusals.explain)
    return app


@contextlib.contextmanager
def served(app: FastAPI, listener: socket.socket) -> Iterator[None]:
    """On a thread of its own. The log holds no request, since those name documents."""
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)  # asyncio does so only on sockets of its own
    config = uvicorn.Config(
        app,
        ws="none",
        access_log=False,
        log_level="error",
        timeout_keep_alive=_KEEP_ALIVE,
        timeout_graceful_shutdown=_DRAIN,
    )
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
        return HTMLResponse(page("home"))

    @pages.get("/documents/{key}")
    async def desk(key: str) -> Response:
        """The browser fetches the segments while it loads the scripts that will ask for them."""
        segments = f"</api/documents/{quote(key, safe='')}?since=0>; rel=preload; as=fetch; crossorigin"
        return HTMLResponse(page("desk"), headers={"Link": segments})

    @pages.get("/login")
    async def login_form() -> Response:
        return HTMLResponse(page("login")) if access.key else RedirectResponse("/", 303)

    @pages.post("/login")
    async def login(request: Request, key: Annotated[str, Form()] = "") -> Response:
        if not access.accepts(key.strip()):
            return RedirectResponse("/login#wrong", 303)
        response, secure = RedirectResponse("/", 303), request.headers.get("origin", "").startswith("https:")
        token = access.token(int(time.time()) + SIGNED_IN)
        response.set_cookie(COOKIE, token, SIGNED_IN, secure=secure, httponly=True, samesite="lax")
        return response

    return pages
