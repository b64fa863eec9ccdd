"""The SDK on another machine, which reaches the models through the workbench."""

import asyncio
import contextlib
import json
import socket
import ssl
import subprocess
import sys
import threading
from pathlib import Path

import pytest
import trustme

from postedit import AsyncClient, Client, InvalidInput, Substitute, Unauthorized, Unavailable
from tests.workbench.web.serving import KEY, environment

SOURCE, TARGET = "A red door.", "Eine blaue Tür."
JSON = {"Content-Type": "application/json"}
CALLS = [
    lambda client: client.translate(["Good morning. 🌱", 'It is \0 "new".', ""], formality="informal"),
    lambda client: client.translate("It was <b>new</b>.", format="html", previous=["We bought a lamp."]),
    lambda client: client.estimate(SOURCE, TARGET),
    lambda client: client.align(SOURCE, TARGET),
    lambda client: client.score(SOURCE, TARGET),
    lambda client: client.post_edit([TARGET]),
    lambda client: client.suggest(SOURCE, TARGET, 5, 10),
    lambda client: client.refine(SOURCE, TARGET, [Substitute(5, 10)], rejected=["grüne"]),
    lambda client: client.translate(SOURCE, glossary={"door": "Pforte"}),
]


@pytest.fixture
def key(monkeypatch):
    monkeypatch.setenv("POSTEDIT_API_KEY", f"{KEY}\n")


@contextlib.contextmanager
def behind_tls(address, authority, protocol):
    """A proxy that only unwraps TLS. It gives its port."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.set_alpn_protocols([protocol])
    authority.issue_cert("127.0.0.1").configure_cert(context)

    async def copy(reader, writer):
        with contextlib.suppress(OSError), contextlib.closing(writer):
            while data := await reader.read(2**16):
                writer.write(data)

    async def forward(reader, writer):
        back_reader, back_writer = await asyncio.open_connection(*address.split(":"))
        await asyncio.gather(copy(reader, back_writer), copy(back_reader, writer))

    async def serve():
        with contextlib.closing(await asyncio.start_server(forward, sock=listener, ssl=context)):
            await asyncio.to_thread(done.wait)

    listener, done = socket.create_server(("127.0.0.1", 0)), threading.Event()
    (thread := threading.Thread(target=asyncio.run, args=[serve()])).start()
    try:
        yield listener.getsockname()[1]
    finally:
        done.set()
        thread.join()


def test_every_call_gives_what_triton_itself_gives(guarded, client):
    async def awaited():
        async with AsyncClient(f"{guarded.url}/", api_key=KEY) as remote:
            return await asyncio.gather(*(call(remote) for call in CALLS))

    expected = [call(client) for call in CALLS]
    with Client(guarded.url, api_key=KEY) as remote:
        assert [call(remote) for call in CALLS] == expected
        with pytest.raises(InvalidInput, match="en-ja"):
            remote.translate(SOURCE, target_lang="ja")
    assert asyncio.run(awaited()) == expected


def test_the_command_line_takes_the_key_from_the_environment(guarded):
    command = [Path(sys.executable).with_name("postedit"), "translate", "--url", guarded.url]
    done = subprocess.run(
        command, input=b"Thank you.", capture_output=True, env=environment() | {"POSTEDIT_API_KEY": KEY}
    )
    assert b"Dank" in done.stdout


@pytest.mark.parametrize(
    ("given", "error"), [("", Unauthorized), ("wrong", Unauthorized), ("zwei wörter", InvalidInput)]
)
def test_a_call_without_the_right_key_is_refused(guarded, key, given, error):
    with Client(guarded.url, api_key=given) as remote, pytest.raises(error, match="API key"):
        remote.translate(SOURCE)


@pytest.mark.parametrize(("scheme", "protocol"), [("https", "http/1.1"), ("grpcs", "h2")])
def test_tls_trusts_a_companys_own_authority_once_it_is_named(guarded, running, key, monkeypatch, scheme, protocol):
    authority = trustme.CA()
    address = guarded.url.removeprefix("http://") if scheme == "https" else running.grpc_url
    with behind_tls(address, authority, protocol) as port, authority.cert_pem.tempfile() as certificate:
        url = f"{scheme}://127.0.0.1:{port}"
        with Client(url, retries=0) as remote, pytest.raises(Unavailable, match=r"not trusted .SSL_CERT_FILE"):
            remote.translate("Good morning.")
        monkeypatch.setenv("SSL_CERT_FILE", certificate)
        with Client(url, retries=0) as remote:
            assert remote.translate("Good morning.").text == "Guten Morgen."


@pytest.mark.parametrize(
    ("model", "change", "status", "cause"),
    [
        ("mt", {}, 422, "path.model"),
        ("translate", {"inputs": [{"name": "work", "data": ["a"]}]}, 400, "work"),
        ("translate", {"inputs": [{"name": "text", "data": ["a"]}] * 2}, 400, "same name"),
        ("translate", {"inputs": [{"name": "text", "data": ["\ud800"]}]}, 400, "Unicode"),
        ("translate", {"parameters": {"sequence_id": 1}}, 400, "reserved"),
        ("translate", {"parameters": {"timeout_ms": "soon"}}, 400, "timeout_ms"),
        ("translate", {"parameters": {"beam": 2**70}}, 422, "beam"),
    ],
)
def test_only_well_formed_calls_of_the_ensembles_are_relayed(workbench, model, change, status, cause):
    request = {"inputs": [{"name": "text", "data": ["a"]}]} | change
    answer = workbench.http.post(f"/v2/models/{model}/infer", content=json.dumps(request), headers=JSON)
    assert answer.status_code == status
    assert cause in answer.json()["error"]
