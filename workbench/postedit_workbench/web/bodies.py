"""How much a request may send, and how much all may have sent, since each body is held until it is answered."""

import contextlib
from collections.abc import Iterator

from starlette.exceptions import HTTPException
from starlette.requests import HTTPConnection
from starlette.types import Message, Receive

from postedit import wire
from postedit_workbench.documents import MAX_FILE
from postedit_workbench.web.refusals import RETRY_AFTER

MAX_BODY = 4 * 10**6  # bytes, of all but an upload
MAX_UPLOADED = 10 * MAX_FILE  # in the temporary folder at one time

_ENVELOPE = 10**4  # bytes of a form around its file
_UPLOADS = {"/api/documents": 503, "/api/collections/import": 503, "/translate_file": 504}  # each one's "too busy"


class Bodies:
    def __init__(self) -> None:
        self._uploaded = 0

    @contextlib.contextmanager
    def limited(self, request: HTTPConnection, receive: Receive) -> Iterator[Receive]:
        """Refuses a body by the length that it declares, or else as it arrives."""
        busy, arrived = _UPLOADS.get(request.scope["path"]), 0
        limit = MAX_FILE if busy else MAX_BODY

        def check(size: int, unit: str) -> None:
            if size > limit + _ENVELOPE:
                raise HTTPException(413, f"the request has {size:,} {unit}; the limit is {limit // 10**6} MB")

        async def receive_counted() -> Message:
            nonlocal arrived
            message = await receive()
            arrived += (size := len(message.get("body", b"")))
            self._uploaded += size if busy else 0
            check(arrived, "bytes or more")
            if busy and size and self._uploaded > MAX_UPLOADED:
                cause = f"{wire.OVERLOADED}{MAX_UPLOADED // 10**6:,} MB of uploads are waiting"
                raise HTTPException(busy, cause, RETRY_AFTER)
            return message

        check(int(request.headers.get("content-length", 0)), "bytes")
        try:
            yield receive_counted
        finally:
            self._uploaded -= arrived if busy else 0
