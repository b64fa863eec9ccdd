"""The ensembles through each interface, and under a busy server."""

import asyncio
import http.client
import json
import re
import struct
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import psutil
import pytest

import tiny
from postedit import AsyncClient, Client, Insert, InvalidInput, Substitute, Timeout

TEXT = "Grüße from Łódź 📦 arrived today."


def request(port, path, body=None, headers=None):
    connection = http.client.HTTPConnection("127.0.0.1", port)
    connection.request(
        "GET" if body is None else "POST", path, json.dumps(body) if isinstance(body, dict) else body, headers or {}
    )
    response = connection.getresponse()
    return response.status, response.read().decode()


def generate(running, model, **body):
    status, text = request(running.ports.http, f"/v2/models/{model}/generate", body)
    return status, json.loads(text)


def test_every_client_and_protocol_gives_the_same_answer(running, client):
    calls = {"translate": [TEXT], "estimate": [TEXT, "Grüße 📦"], "suggest": [TEXT, "📦 Grüße", 2, 7]}
    calls["refine"] = [TEXT, "📦 Grüße", [Substitute(2, 7), Insert(7, "ß")]]
    expected = [getattr(client, name)(*arguments) for name, arguments in calls.items()]

    async def ask(url):
        async with AsyncClient(url) as client:
            return [await getattr(client, name)(*arguments) for name, arguments in calls.items()]

    with Client(running.http_url) as over_http:
        assert [getattr(over_http, name)(*arguments) for name, arguments in calls.items()] == expected
    assert asyncio.run(ask(running.grpc_url)) == asyncio.run(ask(running.http_url)) == expected
    assert generate(running, "translate", text=TEXT)[1]["translation"] == expected[0].text
    assert generate(running, "estimate", source=TEXT, target="Grüße 📦")[1]["quality"] == expected[1].quality
    plain = json.loads(generate(running, "suggest", source=TEXT, target="📦 Grüße", start=2, end=7)[1]["result"])
    assert [item["text"] for item in plain] == [suggestion.text for suggestion in expected[2]]
    actions = '[{"action": "substitute", "start": 2, "end": 7}, {"action": "insert", "at": 7, "text": "ß"}]'
    plain = generate(running, "refine", source=TEXT, target="📦 Grüße", actions=actions, rejected=["x", "y"])[1]
    assert plain["refined"] == client.refine(*calls["refine"], rejected=["x", "y"]).target


@pytest.mark.parametrize(
    ("model", "body", "message"),
    [
        ("translate", {"text": "a", "bean": 2}, "unknown option 'bean'"),
        ("translate", {"text": "a", "parameters": {"beam": 0}}, "beam is 0"),
        ("translate", {"text": "a", "estimate": "no"}, "Expected `bool`"),
        ("translate", {"text": "a" * 100_001}, "100,001 characters; the limit is 100,000"),
        ("translate", {"text": [""] * 10_001}, "10,001 items; the limit is 10,000"),
        ("estimate", {"source": "a" * 10_001, "target": "b"}, "source has 10,001 characters"),
        ("estimate", {"source": ["a", "b"], "target": "c"}, "2 sources but 1 targets"),
        ("suggest", {"source": "a", "target": "b", "start": 0}, "missing required field `end`"),
        ("suggest", {"source": "a", "target": "b", "start": 0, "end": 2}, "outside the target, which has 1"),
        ("refine", {"source": "a", "target": "b", "actions": '[{"action": "swap"}]'}, "Invalid value 'swap'"),
        ("refine", {"source": "a", "target": "b", "actions": "delete"}, "bad actions: JSON is malformed"),
    ],
)
def test_the_server_names_bad_input(running, model, body, message):
    status, answer = generate(running, model, **body)
    assert status == 400
    assert message in answer["error"]


def test_invalid_utf8_is_named_with_its_item(running):
    payload = b"".join(struct.pack("<I", len(item)) + item for item in (b"fine", b"caf\xe9"))
    tensor = {"name": "text", "datatype": "BYTES", "shape": [2], "parameters": {"binary_data_size": len(payload)}}
    header = json.dumps({"inputs": [tensor]}).encode()
    length = {"Inference-Header-Content-Length": len(header)}
    status, text = request(running.ports.http, "/v2/models/translate/infer", header + payload, length)
    assert status == 400
    assert "text[1] is not valid UTF-8, at byte 3" in text


def test_500_sentences_get_the_same_result_alone_and_in_a_busy_batch(client):
    sentences = tiny.sentences(500)
    bare = partial(client.translate, post_edit=False, estimate=False)
    for translate, own in ((client.translate, sentences[:50]), (bare, sentences[50:])):
        with ThreadPoolExecutor(2) as pool:
            beams = pool.submit(translate, own[:12], beam=4)
            busy = translate(own)
        # Two callers at a time still leave each sentence a thread, and so a batch, of its own.
        with ThreadPoolExecutor(2) as pool:
            assert list(pool.map(translate, own)) == busy
        assert [translate(sentence, beam=4) for sentence in own[:12]] == beams.result()


def test_requests_of_unequal_length_share_steps_and_a_bad_one_fails_alone(running, client):
    def counters():
        time.sleep(1.2)  # they are reported twice a second
        text = request(running.ports.metrics, "/metrics")[1]
        return [float(re.search(rf"(?m)^postedit_mt_{name}_total (.+)", text)[1]) for name in ("rows", "steps")]

    sentences, before = tiny.sentences(64), counters()
    with ThreadPoolExecutor(64) as pool:
        calls = [
            pool.submit(client.translate, s, target_lang="xx" if i == 9 else "de") for i, s in enumerate(sentences)
        ]
    rows, steps = (after - earlier for after, earlier in zip(counters(), before, strict=True))
    assert rows > 1.5 * steps
    assert isinstance(calls.pop(9).exception(), InvalidInput)
    assert all(call.result().segments for call in calls)


def test_work_past_its_deadline_is_dropped(running, client):
    status, answer = generate(running, "translate", text=tiny.sentences(200), timeout_ms=1)
    assert (status, "deadline exceeded" in answer["error"]) == (400, True)
    with pytest.raises(Timeout):
        client.translate(tiny.sentences(200), timeout=0.01)


def test_memory_is_flat_over_thousands_of_requests(running, client):
    def load(first):
        with ThreadPoolExecutor(8) as pool:
            list(pool.map(lambda n: client.translate("Yes." if n % 20 == 0 else f"{n}"), range(first, first + 1500)))
        triton = psutil.Process(running.process.pid)
        sizes = [process.memory_info() for process in [triton, *triton.children()]]
        return sum(
            size.rss - size.shared for size in sizes
        )  # not USS, which grows when another process lets go of a library

    warm = load(0)
    assert load(1500) - warm < 10_000_000


def test_the_server_is_closed_by_default(running):
    listening = {c.laddr.ip for c in psutil.Process(running.process.pid).net_connections() if c.status == "LISTEN"}
    assert listening <= {"127.0.0.1", "::ffff:127.0.0.1"}
    assert request(running.ports.http, "/v2/repository/models/mt/unload", {})[0] == 403
