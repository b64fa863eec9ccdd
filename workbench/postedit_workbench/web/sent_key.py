"""Finds the key where LibreTranslate's clients put it: among a call's fields."""

import contextlib
import json
import re
from collections import deque
from urllib.parse import unquote_plus

from starlette.requests import HTTPConnection
from starlette.types import Message, Receive

_IN_FORM = re.compile(rb"(?:^|&)api_key=([^&]{0,3000})")
_IN_PART = re.compile(rb'name="?api_key"?(?:\r\n[^\r\n]{1,200}){0,4}\r\n\r\n([^\r\n]{0,1000})')


async def sent_key(request: HTTPConnection, receive: Receive, most: int) -> tuple[str, Receive]:
    """Reads about `most` bytes, so that a stranger cannot upload more. The `Receive` gives the body from its start."""
    if key := request.query_params.get("api_key"):
        return key, receive
    messages, size = deque[Message](), 0
    while size <= most and (not messages or messages[-1].get("more_body")):
        messages.append(await receive())
        size += len(messages[-1].get("body", b""))

    async def replay() -> Message:
        return messages.popleft() if messages else await receive()

    head = b"".join(message.get("body", b"") for message in messages)
    return _key_in(head, request.headers.get("content-type", "").lower()), replay


def _key_in(body: bytes, content_type: str) -> str:
    if content_type.startswith("application/json"):
        with contextlib.suppress(ValueError, RecursionError, LookupError, TypeError):
            return str(json.loads(body)["api_key"])
    elif content_type.startswith("multipart/"):
        if match := _IN_PART.search(body):
            return match[1].decode("latin-1")
    elif match := _IN_FORM.search(body):
        return unquote_plus(match[1].decode("latin-1"))
    return ""
