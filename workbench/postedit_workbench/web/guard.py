"""Who is let in, how much they may send, and what the browser may do with the answer."""

import hmac
import ipaddress
import logging
import re
import time
import traceback
from dataclasses import dataclass

from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import HTTPConnection
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from postedit import InvalidInput
from postedit_workbench.documents import MAX_FILE
from postedit_workbench.web.refusals import explain, refusal
from postedit_workbench.web.sent_key import sent_key

COOKIE, MIN_KEY = "postedit", 16
MAX_BODY = 4 * 10**6  # bytes, of all but an upload
SIGNED_IN = 30 * 24 * 3600  # seconds

_ENVELOPE = 10**4  # bytes of a form around its file
_KEY_IN_FIELDS = {"/translate", "/translate_file", "/detect"}  # LibreTranslate's
_CALLS = ("/api/", "/v2/", *_KEY_IN_FIELDS)  # how a path begins that is no page's
_PUBLIC = {"/login", "/static/style.css", "/static/icon.svg", "/health", "/languages", "/frontend/settings"}
_DOWNLOADS = "/download_file/"  # a secret of its own follows
_UPLOADS = {"/api/documents", "/api/collections/import", "/translate_file"}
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
    def __init__(self, app: ASGIApp, access: Access) -> None:
        self._app, self._access = app, access

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            await self._app(scope, receive, send)
            return
        request, has_answered = HTTPConnection(scope), False

        async def send_guarded(message: Message) -> None:
            nonlocal has_answered
            if message["type"] == "http.response.start":
                has_answered = True
                caching = "no-cache" if scope["path"].startswith("/static/") else "no-store"
                MutableHeaders(scope=message).update(_HEADERS | {"Cache-Control": caching})
            await send(message)

        try:
            app = self._app
            try:
                self._check_site(request)
                receive = await self._admit(request, _limited(request, receive))
            except HTTPException as error:
                app = await explain(request, error)
            await app(scope, receive, send_guarded)
        except Exception as error:  # uvicorn would log its message, which may quote a user's text
            kind, place = type(error).__name__, "".join(traceback.format_tb(error.__traceback__))
            log.error("postedit: a request failed with %s\n%s", kind, place)
            if not has_answered:
                await refusal(request, 500, f"internal error: {kind}")(scope, receive, send_guarded)

    def _check_site(self, request: HTTPConnection) -> None:
        headers, path = request.headers, request.scope["path"]
        if not self._access.answers_to(host := headers.get("host", "")):
            raise HTTPException(403, "the Host header does not name this server; --allow-host adds a name")
        foreign = path.startswith(_CALLS) and headers.get("sec-fetch-site") in ("cross-site", "same-site")
        if foreign or headers.get("origin") not in (None, f"http://{host}", f"https://{host}"):
            raise HTTPException(403, "requests from other sites are refused")

    async def _admit(self, request: HTTPConnection, receive: Receive) -> Receive:
        path, (scheme, _, key) = request.scope["path"], request.headers.get("authorization", "").partition(" ")
        known = self._access.accepts(key if scheme.lower() == "bearer" else "")
        is_public = path in _PUBLIC or path.startswith(_DOWNLOADS)
        if known or is_public or self._access.honours(request.cookies.get(COOKIE, "")):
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


def _limited(request: HTTPConnection, receive: Receive) -> Receive:
    """Refuses a body by the length that it declares, or else as it arrives."""
    limit, arrived = MAX_FILE if request.scope["path"] in _UPLOADS else MAX_BODY, 0

    def check(size: int, unit: str) -> None:
        if size > limit + _ENVELOPE:
            raise HTTPException(413, f"the request has {size:,} {unit}; the limit is {limit // 10**6} MB")

    async def receive_counted() -> Message:
        nonlocal arrived
        message = await receive()
        arrived += len(message.get("body", b""))
        check(arrived, "bytes or more")
        return message

    check(int(request.headers.get("content-length", 0)), "bytes")
    return receive_counted


def _same(given: str, secret: str) -> bool:
    return hmac.compare_digest(given.encode(errors="replace"), secret.encode())


def _address(name: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(name)
    except ValueError:
        return None


def _is_loopback(name: str) -> bool:
    return address.is_loopback if (address := _address(name)) else name == "localhost"
