"""What each API does when the models' queue is full."""

import asyncio
import contextlib

import httpx
import numpy as np
import pytest

from postedit import Client, Overloaded
from postedit_ensemble.admission import ticket_for
from postedit_workbench import server
from postedit_workbench.documents import Unit
from postedit_workbench.store import Store
from postedit_workbench.web import app, turns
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


def test_an_upload_is_refused_while_too_many_wait(busy, monkeypatch):
    monkeypatch.setattr(turns, "WAITING", -turns.AT_ONCE)
    answer = busy[0].post("/api/documents", files={"file": ("a.txt", b"Stop.")})
    assert (answer.status_code, answer.headers["Retry-After"]) == (503, "2")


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
    assert service._pieces(texts * 2, most) == [texts * 2]


def test_an_internal_error_is_logged_without_its_message(busy, monkeypatch, caplog):
    async def broken(_, job):
        raise KeyError(job.q)

    monkeypatch.setattr(service.Service, "translate", broken)
    answer = busy[0].post("/translate", json=CALL)
    assert (answer.status_code, answer.json()) == (500, {"error": "internal error: KeyError"})
    assert "KeyError" in caplog.text and "in broken" in caplog.text
    assert CALL["q"] not in caplog.text
