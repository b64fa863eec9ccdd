"""Nobody is let in, and bad requests are told their cause."""

import contextlib
import http.client
import re
import subprocess
import time
from urllib.parse import unquote

import pytest

from postedit import InvalidInput
from postedit_workbench.documents import Unit, read
from postedit_workbench.store import Store
from postedit_workbench.web.guard import Access
from tests.workbench.documents.samples import unit, xliff1
from tests.workbench.web.serving import KEY, bilingual, command, environment, until


@pytest.fixture(scope="module")
def path(workbench):
    return workbench.add("job.xlf", bilingual(("A red door.", "Eine blaue Tür.")))


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "example.org"},
        {"Host": "localhost.example.org"},
        {"Host": "localhost@example.org"},
        {"Origin": "https://example.org"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
    ],
)
def test_foreign_hosts_and_origins_are_refused(workbench, path, headers):
    assert workbench.http.delete(f"/api{path}", headers=headers).status_code == 403
    assert workbench.http.get(f"/api{path}", headers={"Origin": workbench.url}).status_code == 200


def test_every_answer_carries_the_strict_policy(workbench, path):
    for url in ("/", path, "/static/main.js", f"/api{path}/export", "/absent"):
        policy = workbench.http.get(url).headers["Content-Security-Policy"]
        assert policy.startswith("default-src 'none'; script-src 'self';")
        assert "unsafe" not in policy


def test_another_address_needs_a_key(tmp_path):
    refused = subprocess.run(command(tmp_path, None, "--host=0.0.0.0"), capture_output=True, env=environment())
    assert refused.returncode == 2
    assert b"needs a key" in refused.stderr
    for settings in ({"names": ("example.org",)}, {"address": ""}, {"key": ""}, {"key": "short"}):
        with pytest.raises(InvalidInput, match="key"):
            Access(**settings)


def test_an_open_address_answers_to_addresses_and_to_its_own_names():
    hosts = ["localhost:8080", "[::1]", "192.0.2.1:8080", "CAT.example.org", "other.example.org", ""]
    assert list(map(Access().answers_to, hosts)) == [True, True, False, False, False, False]
    assert list(map(Access("0.0.0.0", KEY, ("cat.example.org",)).answers_to, hosts)) == [True] * 4 + [False] * 2


def test_a_key_guards_the_page_and_every_documented_call(workbench, guarded):
    paths = workbench.http.get("/api/openapi.json").json()["paths"]
    calls = [(method, re.sub("{.*?}", "1", url)) for url, methods in paths.items() for method in methods]
    assert all(operation["description"] for methods in paths.values() for operation in methods.values())
    for headers in ({}, {"Authorization": "Bearer wrong"}, {"Cookie": f"postedit={KEY}"}):
        let_in = {
            call[1] for call in calls if guarded.http.request(*call, headers=headers).status_code not in (401, 403)
        }
        assert let_in == {"/health", "/languages", "/frontend/settings", "/download_file/1"}
    for url in ("/", "/documents/a", "/static/main.js"):
        assert guarded.http.get(url).headers["Location"] == "/login"
    assert guarded.http.get("/api/documents", headers={"Authorization": f"Bearer {KEY}"}).status_code == 200


def test_a_sign_in_ends_on_the_server_and_cannot_be_prolonged(guarded):
    def status(token):
        return guarded.http.get("/api/documents", headers={"Cookie": f"postedit={token}"}).status_code

    fresh = guarded.http.post("/login", data={"key": KEY}).cookies["postedit"]
    guarded.http.cookies.clear()
    now = int(time.time())
    assert int(fresh.partition(".")[0]) <= now + 30 * 24 * 3600
    stale, foreign = Access(key=KEY).token(now - 1), Access(key=KEY * 2).token(now + 60)
    prolonged = f"{now + 60}.{stale.partition('.')[2]}"
    assert list(map(status, [fresh, stale, prolonged, foreign])) == [200, 401, 401, 401]


def test_a_file_name_stays_text_in_the_header(workbench):
    path = workbench.add("../x/a'; b=<é>\u202e 🌱.xlf", bilingual(("Stop.", "Halt.")))
    header = workbench.http.get(f"/api{path}/export").headers["Content-Disposition"]
    assert header.count(";") == 1
    assert unquote(header) == "attachment; filename*=UTF-8''a'; b=<é> 🌱.de-DE.xlf"


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.txt", b"", "no text to translate"),
        ("a.txt", b"caf\xe9", "not valid UTF-8"),
        ("a.xlf", xliff1(unit("Stop."), 'source-language="en" target-language="ja-JP"'), "en-ja"),
        ("a" * 300, b"Stop.", "the limit is 255"),
    ],
    ids=["empty", "latin-1", "unserved", "long name"],
)
def test_a_bad_file_is_refused_with_its_cause(workbench, name, data, cause):
    answer = workbench.upload(name, data)
    assert answer.status_code == 400
    assert cause in answer.json()["detail"]


def test_a_file_past_the_limit_is_refused_before_it_is_sent(workbench):
    with contextlib.closing(http.client.HTTPConnection(workbench.url.removeprefix("http://"))) as connection:
        connection.request("POST", "/api/documents", headers={"Content-Length": str(10**9)})
        assert b"1,000,000,000 bytes; the limit is 100 MB" in connection.getresponse().read()


def test_a_body_of_unknown_length_is_read_up_to_the_limit(workbench, path):
    url, headers = f"/api{path}/segments", {"Content-Type": "application/json"}
    assert workbench.http.patch(url, content=iter([b"[", b"]"]), headers=headers).json() == []
    answer = workbench.http.patch(url, content=iter([b" " * 10**6] * 5), headers=headers)
    assert (answer.status_code, answer.json()["detail"][-17:]) == (413, "the limit is 4 MB")


@pytest.mark.parametrize(
    ("verb", "body", "status", "cause"),
    [
        ("suggest", '{"target": "Tür", "start": 0, "end": 9}', 400, "outside the target"),
        ("suggest", '{"target": "\\ud800", "start": 0, "end": 0}', 400, "Unicode"),
        ("suggest", '{"target": "<b>", "start": 0, "end": 0}', 400, "no part of a tag"),
        ("refine", '{"target": "Tür", "actions": [{"action": "move", "start": 0, "end": 1}]}', 400, "`to`"),
        ("split", '{"version": 0, "source_at": 0, "target_at": 0}', 400, "on each side"),
        ("split", '{"version": 7, "source_at": 2, "target_at": 5}', 409, "changed elsewhere"),
        ("join", '{"version": 0}', 400, "last segment"),
        ("join", '{"version": 100000000000000000000}', 422, "body.version"),
        ("join", "{", 422, "JSON"),
    ],
)
def test_a_bad_call_is_refused_with_its_cause(workbench, path, verb, body, status, cause):
    url = f"/api{path}/segments/{workbench.segments(path)[0]['id']}/{verb}"
    answer = workbench.http.post(url, content=body, headers={"Content-Type": "application/json"})
    assert answer.status_code == status
    assert cause in answer.json()["detail"]


def test_the_chosen_language_overrules_a_pages_own_in_import_and_export(alone):
    page = b'<html lang="fr"><body><p>Stop.</p><p lang="en">Go.</p><p lang="es">Vamos.</p></body></html>'
    document = alone.upload("a.html", page, source_lang="en").json()
    path = f"/documents/{document['id']}"
    segments = alone.segments(path)
    assert (document["source_lang"], [segment["source"] for segment in segments]) == ("en", ["Stop.", "Go."])
    alone.save(path, segments[1], "Los.")
    assert '<p>Stop.</p><p lang="de">Los.</p>' in alone.http.get(f"/api{path}/export").text


def test_a_file_that_is_now_read_differently_gets_no_misplaced_target(alone):
    with contextlib.closing(Store(alone.store)) as store:
        path = f"/documents/{store.create('a.txt', b'Stop.\n\nGo.', [Unit('Go.')], 'en', 'de').id}"
    alone.save(path, alone.segments(path)[0], "Los.")
    refused = alone.http.get(f"/api{path}/export")
    assert refused.status_code == 409
    assert "export it as XLIFF" in refused.json()["detail"]
    (exported,) = read("a.xlf", alone.http.get(f"/api{path}/export?format=xliff").content).units
    assert (exported.source, exported.target) == ("Go.", "Los.")


def test_an_xliffs_targets_are_estimated_and_only_its_gaps_translated(workbench):
    units = unit("A red door.", "<target>Eine blaue Tür.</target>") + unit("Good morning.", id=2)
    path = workbench.add("job.xlf", xliff1(units))
    until(lambda: all(segment["quality"] for segment in workbench.segments(path)))
    found = [(segment["origin"], segment["target"]) for segment in workbench.segments(path)]
    assert found == [("file", "Eine blaue Tür."), ("machine", "Guten Morgen.")]


def test_a_pair_with_no_estimate_is_translated_and_gets_no_score(workbench):
    path = f"/documents/{workbench.upload('a.txt', b'Thank you.', target_lang='fr').json()['id']}"
    segment = until(lambda: next((segment for segment in workbench.segments(path) if segment["target"]), None))
    workbench.save(path, segment, "Merci bien.")
    url = f"/api{path}/segments?id={segment['id']}"
    analysis = until(lambda: workbench.http.get(url).json()[0]["segment"]["analysis"])
    assert analysis["quality"] is None
    assert analysis["alignment"]
