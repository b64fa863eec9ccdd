"""One request to Triton, over gRPC or HTTP, with its failures as our errors.

Each imports its half of tritonclient when it is first used: together they take half a second.
"""

import asyncio
import contextlib
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from tritonclient.utils import InferenceServerException

from postedit.errors import Error, InvalidInput, Overloaded, Timeout, Unauthorized, Unavailable
from postedit.wire import EXPIRED, OVERLOADED

Columns = Mapping[str, Sequence[str]]

_ERRORS: dict[str, type[Error]] = {
    **dict.fromkeys(["INVALID_ARGUMENT", "400", "413"], InvalidInput),
    **dict.fromkeys(["UNAVAILABLE", "CANCELLED", "NOT_FOUND", "404", "502", "503"], Unavailable),
    **dict.fromkeys(["RESOURCE_EXHAUSTED", "429"], Overloaded),
    **dict.fromkeys(["DEADLINE_EXCEEDED", "504"], Timeout),
    **dict.fromkeys(["UNAUTHENTICATED", "PERMISSION_DENIED", "401", "403"], Unauthorized),
}
_CHANNEL = [
    ("grpc.max_receive_message_length", -1),
    ("grpc.enable_http_proxy", 0),  # text goes to the address given, whatever proxy the environment names
    ("grpc.initial_reconnect_backoff_ms", 100),
    ("grpc.max_reconnect_backoff_ms", 1000),
    ("grpc.use_local_subchannel_pool", 1),  # or a new client would inherit an old one's backoff
]


class Grpc:
    """Callbacks on the blocking client, since grpc.aio misbehaves in a process with two event loops."""

    def __init__(self, url: str) -> None:
        import tritonclient.grpc

        self._url, self._triton = url, tritonclient.grpc
        self._client = self._triton.InferenceServerClient(url, channel_args=_CHANNEL)

    async def infer(self, model: str, columns: Columns, parameters: dict[str, Any]) -> list[bytes]:
        loop = asyncio.get_running_loop()
        answers: asyncio.Queue[tuple[Any, Any]] = asyncio.Queue()

        def answered(result: Any, error: Any) -> None:
            with contextlib.suppress(RuntimeError):  # the loop closed after the call was cancelled
                loop.call_soon_threadsafe(answers.put_nowait, (result, error))

        call = self._client.async_infer(model, callback=answered, **_request(self._triton, columns, parameters))
        try:
            result, error = await answers.get()
        finally:
            call.cancel()
        if error:
            raise _typed(error, self._url)
        return list(result.as_numpy("result"))

    async def close(self) -> None:
        self._client.close()


class Http:
    def __init__(self, url: str) -> None:
        import tritonclient.http.aio

        self._url, self._triton = url, tritonclient.http.aio
        scheme, _, address = url.partition("://")
        self._client = self._triton.InferenceServerClient(
            address, ssl=scheme == "https", ssl_context=True, conn_timeout=None
        )

    async def infer(self, model: str, columns: Columns, parameters: dict[str, Any]) -> list[bytes]:
        import aiohttp

        try:
            result = await self._client.infer(model, **_request(self._triton, columns, parameters))
        except InferenceServerException as error:
            raise _typed(error, self._url) from None
        except (aiohttp.ClientError, OSError) as error:
            raise Unavailable(f"no server answers at {self._url}: {error}") from None
        return list(result.as_numpy("result"))

    async def close(self) -> None:
        await self._client.close()


def connect(url: str) -> Grpc | Http:
    if url.startswith(("http://", "https://")):
        return Http(url)
    if "://" in url or not url:
        raise InvalidInput(f"{url!r} is no server address: use HOST:PORT for gRPC, or http://HOST:PORT")
    return Grpc(url)


def _request(triton: Any, columns: Columns, parameters: dict[str, Any]) -> dict[str, Any]:
    inputs = []
    for name, texts in columns.items():
        inputs.append(triton.InferInput(name, [len(texts)], "BYTES"))
        inputs[-1].set_data_from_numpy(np.array([text.encode() for text in texts], dtype=object))
    return {"inputs": inputs, "outputs": [triton.InferRequestedOutput("result")], "parameters": parameters}


def _typed(error: InferenceServerException, url: str) -> Error:
    message = error.message()
    if message.startswith("in ensemble "):
        message = message.partition(", ")[2]
    if message.startswith(OVERLOADED):
        return Overloaded(message)
    if message.startswith(EXPIRED):
        return Timeout(message)
    kind = _ERRORS.get(str(error.status()).removeprefix("StatusCode."), Error)
    return kind(f"no server answers at {url}: {message}" if kind is Unavailable else message)
