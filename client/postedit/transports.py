"""One request to Triton, or to a workbench that relays it, with its failures as our errors.

Each transport imports its library when it is first used: together they take half a second.
"""

import abc
import asyncio
import contextlib
import http
import io
import os
import re
import ssl
import time
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import Any
from urllib.parse import urlsplit

import msgspec

from postedit.errors import Error, InvalidInput, Overloaded, Timeout, Unauthorized, Unavailable
from postedit.wire import EXPIRED, OVERLOADED

Columns = Mapping[str, Sequence[str]]

_ERRORS: dict[str, type[Error]] = {
    **dict.fromkeys(["INVALID_ARGUMENT", "400", "413", "422"], InvalidInput),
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
_CONNECT_SECONDS = 20  # as in gRPC
_STAY_SECONDS = 3  # on one connection to a full server, at least
_UNTRUSTED = "CERTIFICATE_VERIFY_FAILED"  # OpenSSL's word, which both libraries pass on


class Transport(contextlib.AbstractAsyncContextManager["Transport"]):
    @abc.abstractmethod
    async def infer(self, model: str, columns: Columns, parameters: dict[str, Any]) -> list[bytes]:
        """The `result` of each item."""

    @abc.abstractmethod
    async def close(self) -> None: ...

    async def __aexit__(self, *_: object) -> None:
        await self.close()


class Grpc(Transport):
    """Callbacks on the blocking client, since grpc.aio misbehaves in a process with two event loops."""

    def __init__(self, url: str, headers: dict[str, str]) -> None:
        import tritonclient.grpc

        self._url, self._headers, self._triton = url, headers, tritonclient.grpc
        self._client = self._triton.InferenceServerClient(
            url.removeprefix("grpcs://"),
            ssl=url.startswith("grpcs://"),
            root_certificates=ssl.get_default_verify_paths().cafile,  # gRPC's own list has no company's CA
            channel_args=_CHANNEL,
        )

    async def infer(self, model: str, columns: Columns, parameters: dict[str, Any]) -> list[bytes]:
        loop = asyncio.get_running_loop()
        answers: asyncio.Queue[tuple[Any, Any]] = asyncio.Queue()

        def answered(result: Any, error: Any) -> None:
            with contextlib.suppress(RuntimeError):  # the loop closed after the call was cancelled
                loop.call_soon_threadsafe(answers.put_nowait, (result, error))

        inputs = [self._tensor(name, texts) for name, texts in columns.items()]
        outputs = [self._triton.InferRequestedOutput("result")]
        try:
            call = self._client.async_infer(
                model, inputs, answered, outputs=outputs, parameters=parameters, headers=self._headers
            )
        except self._triton.InferenceServerException as error:  # a parameter's name is one that Triton reserves
            raise InvalidInput(error.message()) from None
        try:
            result, failure = await answers.get()
        finally:
            call.cancel()
        if failure:
            raise _typed(str(failure.status()).removeprefix("StatusCode."), failure.message(), self._url)
        return list(result.as_numpy("result"))

    async def close(self) -> None:
        self._client.close()

    def _tensor(self, name: str, texts: Sequence[str]) -> Any:
        import numpy as np

        tensor = self._triton.InferInput(name, [len(texts)], "BYTES")
        tensor.set_data_from_numpy(np.array([text.encode() for text in texts], dtype=object))
        return tensor


class _Output(msgspec.Struct):
    data: list[str]


class _Answer(msgspec.Struct):
    outputs: tuple[_Output]


class _Failure(msgspec.Struct):
    error: str


class Http(Transport):
    """KServe's protocol in plain JSON. It follows no redirect, so text and key go only to the address given."""

    def __init__(self, url: str, headers: dict[str, str]) -> None:
        import aiohttp

        self._url, context = url.rstrip("/"), ssl.create_default_context() if url.startswith("https:") else True
        self._session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(ssl=context, limit=0),  # a limit would be a queue that refuses nothing
            headers=headers | {"content-type": "application/json"},
            timeout=aiohttp.ClientTimeout(sock_connect=_CONNECT_SECONDS),
        )

    async def infer(self, model: str, columns: Columns, parameters: dict[str, Any]) -> list[bytes]:
        import aiohttp

        inputs = [
            {"name": name, "datatype": "BYTES", "shape": [len(texts)], "data": texts} for name, texts in columns.items()
        ]
        request = msgspec.json.encode({"inputs": inputs, "outputs": [{"name": "result"}], "parameters": parameters})
        url = f"{self._url}/v2/models/{model}/infer"
        try:
            async with self._session.post(url, data=io.BytesIO(request), allow_redirects=False) as response:
                body = await response.read()
        except (aiohttp.ClientError, OSError) as error:
            raise _typed("503", str(error), self._url) from None
        try:
            if response.status == http.HTTPStatus.OK:
                return [text.encode() for text in msgspec.json.decode(body, type=_Answer).outputs[0].data]
            message = msgspec.json.decode(body, type=_Failure).error
        except (msgspec.DecodeError, UnicodeError):
            message = f"a proxy or another program answered {response.status} {response.reason}"
            if location := response.headers.get("location"):
                message += f", and points to {location}"
        raise _typed(str(response.status), message, self._url)

    async def close(self) -> None:
        await self._session.close()


class Renewing(Transport):
    """Connects anew after a refusal, or a balancer of connections would keep us on a replica that is stopping or full.

    The old connections stay open until the last call on them has ended.
    """

    def __init__(self, new: Callable[[], Transport]) -> None:
        self._new, self._current, self._is_closed = new, new(), False
        self._calls, self._opened = Counter[Transport](), time.monotonic()

    async def infer(self, model: str, columns: Columns, parameters: dict[str, Any]) -> list[bytes]:
        transport = self._current
        self._calls[transport] += 1
        try:
            return await transport.infer(model, columns, parameters)
        except (Unavailable, Overloaded) as error:
            is_due = isinstance(error, Unavailable) or time.monotonic() > self._opened + _STAY_SECONDS
            if is_due and transport is self._current and not self._is_closed:
                self._current, self._opened = self._new(), time.monotonic()
            raise
        finally:
            self._calls[transport] -= 1
            if transport is not self._current and not self._calls[transport]:
                del self._calls[transport]
                await transport.close()

    async def close(self) -> None:
        self._is_closed = True
        for transport in {self._current, *self._calls}:
            await transport.close()


def connect(url: str, api_key: str | None = None) -> Transport:
    """With no `api_key`, it is the environment's, if that has one."""
    key = (os.environ.get("POSTEDIT_API_KEY", "") if api_key is None else api_key).strip()
    if not re.fullmatch("[!-~]*", key):
        raise InvalidInput("the API key must be ASCII characters, with no space")
    headers = {"authorization": f"Bearer {key}"} if key else {}
    is_http = scheme(url) in ("http", "https")
    return Renewing(lambda: Http(url, headers) if is_http else Grpc(url, headers))


def scheme(url: str) -> str:
    if "@" in url:  # not quoted, since it may hold a password
        raise InvalidInput("a server address holds no user or password: give api_key, or set POSTEDIT_API_KEY")
    if url and "://" not in url:
        return "grpc"
    with contextlib.suppress(ValueError):
        parts = urlsplit(url)
        if url.startswith(("http://", "https://", "grpcs://")) and parts.hostname and parts.port != 0:
            return parts.scheme
    raise InvalidInput(f"{url!r} is no server address: use HOST:PORT for gRPC, or begin with http, https or grpcs://")


def _typed(status: str, message: str, url: str) -> Error:
    if message.startswith("in ensemble "):
        message = message.partition(", ")[2]
    if message.startswith(OVERLOADED):
        return Overloaded(message)
    if message.startswith(EXPIRED):
        return Timeout(message)
    kind = _ERRORS.get(status, Error)
    if kind is Unavailable and _UNTRUSTED in message:
        return kind(f"the certificate of {url} is not trusted (SSL_CERT_FILE can name your CA's): {message}")
    if kind is Unauthorized:
        return kind(f"{url} refused the call: {message}")
    return kind(f"no server answers at {url}: {message}" if kind is Unavailable else message)
