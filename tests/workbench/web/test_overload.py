"""What each API does when the models' queue is full."""

import contextlib

import httpx
import pytest

from postedit import Client, Overloaded
from postedit_workbench import server
from postedit_workbench.documents import Unit
from postedit_workbench.store import Store
from postedit_workbench.web import app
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


def test_libretranslates_api_waits_and_never_sends_weblate_away(busy, monkeypatch):
    http, _, answers = busy
    answers += [FULL, (503, {"error": "starting"}), ANSWER]
    assert http.post("/translate", json=CALL).json() == {"translatedText": ""}
    monkeypatch.setattr(service, "WAIT", 0.3)
    answers += [FULL] * 5
    assert http.post("/translate", json=CALL).status_code == 504
