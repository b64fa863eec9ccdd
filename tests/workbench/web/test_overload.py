"""What each API does when the models' queue is full."""

import asyncio
import contextlib
import tempfile
import threading
from pathlib import Path

import httpx
import numpy as np
import pytest

from postedit import Client, Overloaded
from postedit_ensemble.admission import ticket_for
from postedit_workbench import server
from postedit_workbench.documents import Unit
from postedit_workbench.store import Store
from postedit_workbench.web import app, bodies, turns
from postedit_workbench.web.guard import Access
from postedit_workbench.web.libretranslate import service
from tests.client.scripting import ANSWER, FULL, scripted_server

CALL = {"q": "Stop.", "source": "en", "target": "de"}


@pytest.fixture
def busy(tmp_path, monkeypatch):
    """A workbench, its store, and the answers that its Triton will give."""

    async def idle(_):
        pass

    monkeypatch.setattr(app.Worker, "run", idle)  # it would use up answers
    with (
        scripted_server() as (url, answers),
        contextlib.closing(Store(tmp_path)) as store,
        server.listen(0) as listener,
        app.served(app.application(store, url, ["en-de"], Access()), listener),
        httpx.Client(base_url=f"http://127.0.0.1:{listener.getsockname()[1]}", trust_env=False, timeout=60) as http,
    ):
        yield http, store, answers


def test_the_workbenchs_api_refuses_at_once_and_says_when_to_come_back(busy):
    http, store, answers = busy
    path = f"/api/documents/{store.create('a.txt', b'Stop.', [Unit('Stop.')], 'en', 'de').id}"
    calls = {
        f"{path}/segments/{http.get(path).json()['segments'][0]['id']}/suggest": {"target": "A", "start": 0, "end": 1},
        "/v2/models/translate/infer": {"inputs": [{"name": "text", "data": ["Stop."]}]},
    }
    answers += [FULL, FULL, FULL, ANSWER]
    for url, body in calls.items():
        answer = http.post(url, json=body)
        assert (answer.status_code, answer.headers["Retry-After"]) == (503, "2")
    with Client(str(http.base_url), retries=0) as client, pytest.raises(Overloaded):
        client.translate("Stop.")
    assert answers == [ANSWER]


UPLOADS = [("/api/documents", 503), ("/api/collections/import", 503), ("/translate_file", 504)]


def upload(http, path, size):
    return http.post(path, data=CALL | {"id": 1}, files={"file": ("a.txt", b"Stop." + b" " * size)})


@pytest.mark.parametrize(("path", "status"), [*UPLOADS, ("/translate", 504)])
def test_a_call_is_refused_while_too_many_wait(monkeypatch, request, path, status):
    for module in (app, service):
        monkeypatch.setattr(module, "Turns", lambda what, *_: turns.Turns(what, 0, 0))
    answer = upload(request.getfixturevalue("busy")[0], path, 0)
    assert (answer.status_code, "are waiting" in answer.text) == (status, True)
    assert status == 504 or answer.headers["Retry-After"] == "2"


@pytest.mark.parametrize(("path", "status"), UPLOADS)
def test_an_upload_that_has_no_room_is_told_so_and_takes_none(busy, monkeypatch, path, status):
    monkeypatch.setattr(bodies, "MAX_UPLOADED", 3 * 10**6)
    answer = upload(busy[0], path, 4 * 10**6)
    assert (answer.status_code, "3 MB of uploads are waiting" in answer.text) == (status, True)
    monkeypatch.setattr(tempfile, "TemporaryFile", lambda *_, **__: Path("/dev/full").open("r+b", buffering=0))  # noqa: SIM115
    answer = upload(busy[0], path, 2 * 10**6)
    assert (answer.status_code, "no room for the upload" in answer.text) == (507, True)
    assert 'postedit_workbench_answers_total{status="507"} 1\n' in busy[0].get("/metrics").text


def test_an_export_is_refused_while_too_many_wait(monkeypatch, request):
    monkeypatch.setattr(app, "FILES", (0, 0))
    assert request.getfixturevalue("busy")[0].get("/api/documents/a/export").status_code == 503


@pytest.mark.parametrize("extra", ["previous", "glossary"])
def test_what_comes_with_a_short_text_counts_toward_its_cost(extra):
    inputs = {"text": np.array([b"Yes."], dtype=object), extra: np.array([b"x" * 200_000], dtype=object)}
    assert ticket_for("translate", inputs, {}, None).lane == "bulk"


def test_a_file_whose_caller_has_gone_keeps_its_turn_until_its_thread_ends(monkeypatch):
    reading, done = threading.Event(), threading.Event()
    monkeypatch.setattr(service, "FILES", (1, 0))
    monkeypatch.setattr(service.Service, "_translated", lambda *_: (reading.set(), done.wait(60)))

    async def check():
        files = service.Service("127.0.0.1:1", ["en-de"])
        first = asyncio.create_task(files.translate_file(None))
        await asyncio.to_thread(reading.wait)
        first.cancel()
        await asyncio.sleep(0.1)
        with pytest.raises(Overloaded):
            await files.translate_file(None)
        done.set()
        await asyncio.wait([first])
        assert await files.translate_file(None)

    asyncio.run(check())


def test_libretranslates_api_waits_and_never_sends_weblate_away(busy, monkeypatch):
    http, _, answers = busy
    answers += [FULL, (503, {"error": "starting"}), ANSWER]
    assert http.post("/translate", json=CALL).json() == {"translatedText": ""}
    monkeypatch.setattr(service, "WAIT", 0.3)
    answers += [FULL] * 5
    assert http.post("/translate", json=CALL).status_code == 504


def test_the_deadline_covers_the_alternatives_too(busy, monkeypatch):
    http, _, answers = busy
    monkeypatch.setattr(service, "WAIT", 0.5)
    monkeypatch.setattr(service, "alternatives", lambda *_: asyncio.sleep(30, []))
    answers += [ANSWER]
    assert http.post("/translate", json=CALL | {"alternatives": 1}).status_code == 504


@pytest.mark.parametrize(("estimate", "most"), [(False, service._SHORT), (True, service._SHORT // 2)])
def test_a_small_list_goes_in_order_by_the_short_lane_and_a_large_one_stays_whole(estimate, most):
    texts = ["x" * (most - 1), *(f"Zoë has {number} files." for number in range(200))]
    pieces = service._pieces(texts, most)
    assert [text for piece in pieces for text in piece] == texts
    for piece in pieces:
        inputs = {"text": np.array([text.encode() for text in piece], dtype=object)}
        assert ticket_for("translate", inputs, {"estimate": estimate}, None).lane == "short"
    assert service._pieces(texts * 2, most) == []


def test_an_internal_error_is_logged_without_its_message(busy, monkeypatch, caplog):
    async def broken(_, job):
        raise KeyError(job.q)

    monkeypatch.setattr(service.Service, "translate", broken)
    answer = busy[0].post("/translate", json=CALL)
    assert (answer.status_code, answer.json()) == (500, {"error": "internal error: KeyError"})
    assert "KeyError" in caplog.text and "in broken" in caplog.text
    assert CALL["q"] not in caplog.text
