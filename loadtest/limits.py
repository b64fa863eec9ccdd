"""Each limit, just under it and ten times over it. The SDK is not used, since it would split or refuse them."""

import contextlib
import http.client
import io
import json
import random
import select
import time
import zipfile
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass
from functools import partial

from loadtest.docx import write_parts
from loadtest.findings import Finding
from loadtest.served import Served, request
from postedit import actions, wire
from postedit_workbench import preflight
from postedit_workbench.documents import limits
from postedit_workbench.server import HOST

_SOURCE, _TARGET = "The pump stopped again last night. ", "Die Pumpe stand gestern Nacht wieder still. "
_MB = 10**6
_MEMORY_CAP, _SECONDS_CAP = preflight.MEMORY, 400

type Send = Callable[[int], tuple[int, bytes]]  # to a port


@dataclass(frozen=True)
class Limit:
    name: str
    size: int
    prepare: Callable[[int], Send]  # a request of that size


def _infer(model: str, options: dict[str, object] | None = None, **texts: list[str]) -> Send:
    inputs = [{"name": name, "datatype": "BYTES", "shape": [len(own)], "data": own} for name, own in texts.items()]
    body = json.dumps({"inputs": inputs, "parameters": options or {}}).encode()
    return lambda port: request(port, f"/v2/models/{model}/infer", body)


def _text(sentence: str, size: int) -> str:
    """Numbered, so that no two sentences are the same."""
    return "".join(sentence.replace(". ", f" ({at}). ") for at in range(size // len(sentence) + 1))[:size]


def _pair(model: str, size: int, options: dict[str, object] | None = None, **others: list[str]) -> Send:
    return _infer(model, options, source=[_text(_SOURCE, size)], target=[_text(_TARGET, size)], **others)


def _actions(count: int) -> Send:
    deletions = actions.encode([actions.Delete(3 * at, 3 * at + 2) for at in range(count)])
    return _infer("refine", source=[_SOURCE], target=["so " * actions.MAX_ACTIONS + _TARGET], actions=[deletions])


def _docx(pictures: Iterable[Iterable[bytes]] = (), depth: int = 5, method: int = zipfile.ZIP_DEFLATED) -> Send:
    """One sentence, `depth` elements down."""
    file, wrappers = io.BytesIO(), depth - 5
    paragraph = f"{'<w:customXml>' * wrappers}<w:p><w:r><w:t>{_SOURCE}</w:t></w:r></w:p>{'</w:customXml>' * wrappers}"
    with zipfile.ZipFile(file, "w", method, compresslevel=1) as archive:
        write_parts(archive, paragraph)
        for at, chunks in enumerate(pictures):
            with archive.open(f"word/media/{at}.bmp", "w", force_zip64=True) as picture:
                picture.writelines(chunks)
    return partial(_upload, file.getbuffer())


def _pixels(block: bytes, size: int) -> Iterator[bytes]:
    """A little less than `size` bytes, which leaves room for the rest of the file."""
    yield from [block] * (size // _MB - 1)
    yield block[: _MB - 5000]


def _upload(file: memoryview, port: int) -> tuple[int, bytes]:
    """Stops sending when the answer comes, as curl does."""
    head = b'--edge\r\nContent-Disposition: form-data; name="file"; filename="large.docx"\r\n\r\n'
    tail = b"\r\n--edge--\r\n"
    chunks: list[bytes | memoryview] = [head, *(file[at : at + _MB] for at in range(0, len(file), _MB)), tail]
    with contextlib.closing(http.client.HTTPConnection(HOST, port, timeout=600)) as connection:
        connection.putrequest("POST", "/api/documents")
        connection.putheader("Content-Type", "multipart/form-data; boundary=edge")
        connection.putheader("Content-Length", str(sum(map(len, chunks))))
        connection.endheaders()
        for chunk in chunks:
            if select.select([connection.sock], [], [], 0)[0]:
                break
            connection.send(chunk)
        response = connection.getresponse()
        return response.status, response.read()


_FIRST_WORD = {"start": 0, "end": 3}
_SUBSTITUTE = [actions.encode([actions.Substitute(0, 3)])]
MODEL_LIMITS = [
    Limit("characters in a request", wire.MAX_REQUEST, lambda n: _infer("translate", text=[_text(_SOURCE, n)])),
    Limit("items in a request", wire.MAX_ITEMS, lambda n: _infer("translate", text=[_SOURCE] + [""] * (n - 1))),
    Limit("a side to estimate", wire.MAX_SIDE, partial(_pair, "estimate")),
    Limit("a side to align", wire.MAX_SIDE, partial(_pair, "align")),
    Limit("a side to suggest for", wire.MAX_SIDE, lambda n: _pair("suggest", n, {**_FIRST_WORD})),
    Limit("a side to refine", wire.MAX_SIDE, lambda n: _pair("refine", n, actions=_SUBSTITUTE)),
    Limit("beam", wire.MAX_BEAM, lambda n: _infer("translate", {"beam": n}, text=[_SOURCE])),
    Limit("k", wire.MAX_K, lambda n: _pair("suggest", 40, {**_FIRST_WORD, "k": n})),
    Limit("actions", actions.MAX_ACTIONS, _actions),
]
FILE_LIMITS = [
    Limit(
        "bytes in a file",
        limits.MAX_FILE,
        lambda n: _docx([_pixels(random.Random(0).randbytes(_MB), n)], method=zipfile.ZIP_STORED),
    ),
    Limit("bytes unpacked", limits.MAX_UNPACKED, lambda n: _docx([_pixels(bytes(_MB), n)])),
    Limit("parts", limits.MAX_PARTS, lambda n: _docx([[b"BM"]] * (n - 2), method=zipfile.ZIP_STORED)),
    Limit("XML depth", limits.MAX_DEPTH, lambda n: _docx(depth=n)),
]


def tried(limit: Limit, size: int, port: int) -> tuple[int, bytes, float]:
    """The status, the answer, and the seconds that it took."""
    send = limit.prepare(size)
    start = time.monotonic()
    return *send(port), time.monotonic() - start


def check(served: Served, cases: Iterable[Limit]) -> list[Finding]:
    """The server is killed if it passes the cap on memory, or on the time for one request."""
    findings, peak = list[Finding](), 0
    with ThreadPoolExecutor(1) as thread:
        for limit in cases:
            port = served.workbench if limit in FILE_LIMITS else served.ports.http
            call, start = thread.submit(tried, limit, limit.size, port), time.monotonic()
            while not call.done():
                wait([call], 1)
                peak = max(peak, served.memory())
                if peak > _MEMORY_CAP or time.monotonic() > start + _SECONDS_CAP:
                    served.process.kill()
                    return [*findings, Finding(limit.name, f"stopped at {peak / _MB:,.0f} MB", "served", False)]
            status, _, seconds = call.result()
            name = f"{limit.name}: {limit.size:,}"
            findings.append(Finding(name, f"{status} in {seconds:.1f} s", "served", status in (200, 201)))
            status, answer, seconds = tried(limit, 10 * limit.size, port)
            is_refused = status in (400, 413) and b"limit" in answer and seconds <= 1
            findings.append(Finding("ten times that", f"{status} in {seconds:.2f} s", "refused in 1 s", is_refused))
    return [*findings, Finding("the most memory (PSS)", f"{peak / _MB:,.0f} MB", f"{_MEMORY_CAP / _MB:,.0f} MB")]
