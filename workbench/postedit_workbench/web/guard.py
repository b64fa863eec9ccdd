"""Who is let in, how much they may send, and what the browser may do with the answer."""

import hmac
import ipaddress
import re
from dataclasses import dataclass

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import JSONResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from postedit import InvalidInput
from postedit_workbench.documents import MAX_FILE

COOKIE, MIN_KEY = "postedit", 16
MAX_BODY = 4 * 10**6  # bytes, of all but an upload

_ENVELOPE = 10**4  # bytes of a form around its file
_PUBLIC = {"/login", "/static/style.css", "/static/icon.svg"}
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

    @property
    def token(self) -> str:
        """What a browser keeps in the key's place."""
        return hmac.new((self.key or "").encode(), b"browser", "sha256").hexdigest()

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


class Guard:
    def __init__(self, app: ASGIApp, access: Access) -> None:
        self._app, self._access = app, access

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                caching = "no-cache" if scope["path"].startswith("/static/") else "no-store"
                MutableHeaders(scope=message).update(_HEADERS | {"Cache-Control": caching})
            await send(message)

        refusal = None if scope["type"] == "lifespan" else self._refusal(HTTPConnection(scope))
        await (refusal or self._app)(scope, receive, send_guarded)

    def _refusal(self, request: HTTPConnection) -> Response | None:
        headers, path = request.headers, request.scope["path"]
        if not self._access.answers_to(host := headers.get("host", "")):
            return refusal(403, "the Host header does not name this server; --allow-host adds a name")
        foreign = path.startswith("/api/") and headers.get("sec-fetch-site") in ("cross-site", "same-site")
        if foreign or headers.get("origin") not in (None, f"http://{host}", f"https://{host}"):
            return refusal(403, "requests from other sites are refused")
        scheme, _, key = headers.get("authorization", "").partition(" ")
        known = self._access.accepts(key if scheme.lower() == "bearer" else "")
        if not (known or path in _PUBLIC or _same(request.cookies.get(COOKIE, ""), self._access.token)):
            if path.startswith("/api/"):
                return refusal(401, "the API key is missing or wrong", {"WWW-Authenticate": "Bearer"})
            return RedirectResponse("/login", 303)
        if "transfer-encoding" in headers:
            return refusal(411, "a request must give its Content-Length")
        limit, size = MAX_FILE if path == "/api/documents" else MAX_BODY, int(headers.get("content-length", 0))
        if size > limit + _ENVELOPE:
            return refusal(413, f"the request has {size:,} bytes; the limit is {limit // 10**6} MB")
        return None


def refusal(status: int, detail: str, headers: dict[str, str] | None = None) -> Response:
    return JSONResponse({"detail": detail.encode(errors="replace").decode()}, status, headers)


def _same(given: str, secret: str) -> bool:
    return hmac.compare_digest(given.encode(errors="replace"), secret.encode())


def _address(name: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(name)
    except ValueError:
        return None


def _is_loopback(name: str) -> bool:
    return address.is_loopback if (address := _address(name)) else name == "localhost"
