"""Errors as HTTP answers."""

import errno
import sqlite3
import tempfile
from collections.abc import Mapping
from typing import Any

from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, HTTPConnection
from starlette.responses import JSONResponse, Response

from postedit import Error, InvalidInput, Overloaded, Timeout, Unauthorized, Unavailable
from postedit_workbench.store import Conflict, NotFound

EXPLAINED = (Error, ClientDisconnect, HTTPException, OSError, RequestValidationError, sqlite3.OperationalError)

_STATUS = {
    InvalidInput: 400,
    ClientDisconnect: 400,  # which nobody reads
    NotFound: 404,
    Conflict: 409,
    Unauthorized: 502,  # it is the workbench that was refused, not its caller
    Overloaded: 503,
    Unavailable: 503,
    Timeout: 504,
}
RETRY_AFTER = {"Retry-After": "2"}  # seconds


class Refusal(BaseModel):
    error: str


RESPONSES: dict[int | str, dict[str, Any]] = {"4XX": {"model": Refusal}, "5XX": {"model": Refusal}}


def refusal(request: HTTPConnection, status: int, cause: str, headers: Mapping[str, str] | None = None) -> Response:
    """KServe and LibreTranslate both call the cause `error`."""
    field = "detail" if request.scope["path"].startswith("/api/") else "error"
    return JSONResponse({field: cause.encode(errors="replace").decode()}, status, headers)


async def explain(request: HTTPConnection, error: Exception) -> Response:
    cause = error.__cause__ if isinstance(error, HTTPException) else error  # FastAPI blames the form that it read
    if isinstance(cause, OSError) and cause.errno in (errno.ENOSPC, errno.EDQUOT):
        return refusal(request, 507, f"the server has no room for the upload in {tempfile.gettempdir()}")
    if isinstance(error, OSError):
        raise error
    if isinstance(error, HTTPException):
        return refusal(request, error.status_code, error.detail, error.headers)
    if isinstance(error, RequestValidationError):
        first = error.errors()[0]
        return refusal(request, 422, f"{'.'.join(map(str, first['loc']))}: {first['msg']}")
    if isinstance(error, sqlite3.OperationalError):
        return refusal(request, 507, f"the store cannot be written: {error}")
    status = next((status for kind, status in _STATUS.items() if isinstance(error, kind)), 500)
    return refusal(request, status, str(error), RETRY_AFTER if status == 503 else None)
