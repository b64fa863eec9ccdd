"""Who is let in, and what the browser may do with the answer."""

import contextlib
import hmac
import ipaddress
import logging
import re
import time
import traceback
from collections import Counter
from dataclasses import dataclass

from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import HTTPConnection
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from postedit import InvalidInput
from postedit_workbench.web.bodies import MAX_BODY, Bodies
from postedit_workbench.web.refusals import explain, refusal
from postedit_workbench.web.sent_key import sent_key

COOKIE, MIN_KEY = "postedit", 16
SIGNED_IN = 30 * 24 * 3600  # seconds

_KEY_IN_FIELDS = {"/translate", "/translate_file", "/detect"}  # LibreTranslate's
_CALLS = ("/api/", "/v2/", "/metrics", *_KEY_IN_FIELDS)  # how a path begins that is no page's
_PUBLIC = {"/login", "/static/style.css", "/static/icon.svg", "/health", "/languages", "/frontend/settings"}
_DOWNLOADS = "/download_file/"  # a secret of its own follows
_LIBRETRANSLATE = (*_KEY_IN_FIELDS, "/languages", "/frontend/settings", _DOWNLOADS)
_HOST = re.compile(r"(?:\[([0-9a-f:.]+)\]|([\w.-]+))(?::\d+)?")
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
}
_ANY_SITE = {"Access-Control-Allow-Origin": "*", "Access-Control-Allow-Headers": "Authorization, *"}

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Access:
    """`names` are the host names under which the workbench is reached, beside its addresses."""

    address: str = "127.0.0.1"
    key: str | None = None
    names: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if self.key is None and not all(map(_is_loopback, (self.address, *self.names))):
            raise InvalidInput("to be reached from other machines, the workbench needs a key: set POSTEDIT_API_KEY")
        if self.key is not None and not re.fullmatch(rf"[!-~]{{{MIN_KEY},}}", self.key):
            raise InvalidInput(f"the API key must be {MIN_KEY} or more ASCII characters, with no space")

    def answers_to(self, host: str) -> bool:
        """A stranger can point a name of their own at this machine, but not an address."""
        if not (match := _HOST.fullmatch(host.lower())):
            return False
        name = match[1] or match[2]
        if _is_loopback(name) or name in map(str.lower, (self.address, *self.names)):
            return True
        return not _is_loopback(self.address) and _address(name) is not None

    def accepts(self, key: str) -> bool:
        return self.key is None or _same(key, self.key)

    def token(self, expiry: int) -> str:
        """What a browser keeps in the key's place, until that time or until the key changes."""
        return f"{expiry}.{hmac.new((self.key or '').encode(), b'browser %d' % expiry, 'sha256').hexdigest()}"

    def honours(self, token: str) -> bool:
        match = re.match(r"[0-9]{1,12}", token)
        return match is not None and time.time() < int(match[0]) and _same(token, self.token(int(match[0])))


class Guard:
    def __init__(self, app: ASGIApp, access: Access, answers: Counter[int]) -> None:
        """It counts the `answers` by their status."""
        self._app, self._access, self._answers, self._bodies = app, access, answers, Bodies()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            await self._app(scope, receive, send)
            return
        scope["path"] = path = "/" + scope["path"].lstrip("/")  # clients join a URL that ends in a slash to their path
        request, has_answered = HTTPConnection(scope), False
        is_open = bool(self._access.key) and path.startswith(_LIBRETRANSLATE)  # to any site, which must send the key

        async def send_guarded(message: Message) -> None:
            nonlocal has_answered
            if message["type"] == "http.response.start":
                has_answered = True
                self._answers[message["status"]] += 1
                caching = {"Cache-Control": "no-cache" if path.startswith("/static/") else "no-store"}
                MutableHeaders(scope=message).update(_HEADERS | caching | (_ANY_SITE if is_open else {}))
            await send(message)

        try:
            with contextlib.ExitStack() as stack:
                app = self._app
                try:
                    self._check_site(request, is_open)
                    if is_open and scope["method"] == "OPTIONS":
                        app = Response(status_code=204)
                    else:
                        receive = await self._admit(
                            request, stack.enter_context(self._bodies.limited(request, receive))
                        )
                except HTTPException as error:
                    app = await explain(request, error)
                await app(scope, receive, send_guarded)
        except Exception as error:  # uvicorn would log its message, which may quote a user's text
            kind, place = type(error).__name__, "".join(traceback.format_tb(error.__traceback__))
            log.error("postedit: a request failed with %s\n%s", kind, place)
            if not has_answered:
                await refusal(request, 500, f"internal error: {kind}")(scope, receive, send_guarded)

    def _check_site(self, request: HTTPConnection, is_open: bool) -> None:
        headers, path = request.headers, request.scope["path"]
        if not self._access.answers_to(host := headers.get("host", "")):
            raise HTTPException(403, "the Host header does not name this server; --allow-host adds a name")
        foreign = path.startswith(_CALLS) and headers.get("sec-fetch-site") in ("cross-site", "same-site")
        if not is_open and (foreign or headers.get("origin") not in (None, f"http://{host}", f"https://{host}")):
            raise HTTPException(403, "requests from other sites are refused")

    async def _admit(self, request: HTTPConnection, receive: Receive) -> Receive:
        path, (scheme, _, key) = request.scope["path"], request.headers.get("authorization", "").partition(" ")
        known = self._access.accepts(key if scheme.lower() == "bearer" else "")
        is_public = path in _PUBLIC or path.startswith(_DOWNLOADS)
        is_signed_in = path not in _KEY_IN_FIELDS and self._access.honours(request.cookies.get(COOKIE, ""))
        if known or is_public or is_signed_in:
            return receive
        if path in _KEY_IN_FIELDS:
            key, receive = await sent_key(request, receive, MAX_BODY)
            if self._access.accepts(key.strip()):
                return receive
            raise HTTPException(403, "api_key is missing or wrong; in an upload past 4 MB it must come before the file")
        if path.startswith(_CALLS):
            raise HTTPException(
                401, "the API key (POSTEDIT_API_KEY) is missing or wrong", {"WWW-Authenticate": "Bearer"}
            )
        raise HTTPException(303, "sign in first", {"Location": "/login"})


def _same(given: str, secret: str) -> bool:
    return hmac.compare_digest(given.encode(errors="replace"), secret.encode())


def _address(name: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(name)
    except ValueError:
        return None


def _is_loopback(name: str) -> bool:
    return address.is_loopback if (address := _address(name)) else name == "localhost"
