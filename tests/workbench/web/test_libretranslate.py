"""LibreTranslate's clients work by changing a URL."""

import asyncio
import json
import re
import urllib.error

import pytest
from libretranslatepy import LibreTranslateAPI

from postedit_workbench.documents import read
from postedit_workbench.store import NotFound
from postedit_workbench.web.guard import COOKIE, Access
from postedit_workbench.web.libretranslate import detection
from postedit_workbench.web.libretranslate.downloads import Downloads, File
from tests.workbench.documents.samples import unit, xliff1
from tests.workbench.web.serving import KEY

CALL = {"q": "Good morning.", "source": "en", "target": "de", "api_key": KEY}
SPANISH = "La bomba se detuvo durante la noche y nadie se dio cuenta hasta la mañana siguiente."


def translate(guarded, **fields):
    body = json.dumps(CALL | fields)
    return guarded.http.post("/translate", content=body, headers={"Content-Type": "application/json"})


def test_a_third_party_client_translates_detects_and_lists(guarded):
    remote = LibreTranslateAPI(guarded.url, KEY)
    assert remote.translate("Good morning.", "auto", "de") == "Guten Morgen."
    assert remote.detect(SPANISH)[0]["language"] == "es"
    assert remote.languages() == [
        {"code": "de", "name": "German", "targets": []},
        {"code": "en", "name": "English", "targets": ["de", "fr"]},
        {"code": "fr", "name": "French", "targets": []},
    ]
    with pytest.raises(urllib.error.HTTPError, match="403"):
        LibreTranslateAPI(guarded.url, "wrong").translate("Good morning.", "en", "de")


def test_fields_come_in_any_form_and_so_does_the_key(guarded):
    call, post = CALL | {"q": "Thank you, Zoë.", "target": "DE-at"}, guarded.http.post
    unescaped = "&".join(f"{name}={value}" for name, value in call.items()).encode()
    answers = [
        post("/translate", json=call | {"format": None}),
        post("/translate", data=call | {"format": ""}),
        post("/translate", content=iter([unescaped])),
        post("/translate", files={name: (None, value) for name, value in call.items()}),
        post("/translate", json=call | {"api_key": ""}, headers={"Authorization": f"Bearer {KEY}"}),
        guarded.http.get("/translate", params=call),
    ]
    assert len({answer.text for answer in answers}) == 1
    assert "Zoë" in answers[0].json()["translatedText"]


def test_a_list_as_weblate_sends_it_keeps_its_order_and_placeholders(guarded):
    answer = translate(guarded, q=["Delete [X7X] files?", "", "Good morning."]).json()
    assert list(answer) == ["translatedText"]
    assert "[X7X]" in answer["translatedText"][0]
    assert answer["translatedText"][1:] == ["", "Guten Morgen."]


def test_a_short_word_after_one_of_weblates_tags_is_translated(guarded):
    text = translate(guarded, q="Please open [X12X]my account[X25X] now.").json()["translatedText"]
    assert re.search(r"\[X12X\]mein\w* Konto\[X25X\]", text), text


def test_a_url_may_end_in_a_slash(guarded):
    assert guarded.http.post(f"{guarded.url}//translate", json=CALL).json() == {"translatedText": "Guten Morgen."}
    assert guarded.http.get(f"{guarded.url}//api/documents").status_code == 401


def test_html_keeps_its_tags(guarded):
    answer = translate(guarded, q="<p>Salt &amp; <b>pepper</b></p>", format="html", alternatives=2).json()
    assert answer == {"translatedText": "<p>Salz und <b>Pfeffer</b></p>", "alternatives": []}


def test_alternatives_differ_in_one_sentence(guarded):
    answer = translate(guarded, q=["Good morning. The plan fell through.", "🌱"], source="auto", alternatives=3).json()
    (text, _), (others, none) = answer["translatedText"], answer["alternatives"]
    assert (len({text, *others}), none) == (4, [])
    assert all(other.startswith("Guten Morgen. ") for other in others)
    assert [found["language"] for found in answer["detectedLanguage"]] == ["en", "en"]


def test_a_text_that_is_in_the_target_language_comes_back(guarded):
    german = "Die Pumpe ist in der Nacht stehen geblieben, und niemand hat es bemerkt."
    answer = translate(guarded, q=german, source="auto").json()
    assert (answer["translatedText"], answer["detectedLanguage"]["language"]) == (german, "de")
    english = "The pump stopped during the night, and nobody noticed it."
    assert translate(guarded, q=english, source="auto", target="en").json()["translatedText"] == english


def test_a_label_too_short_to_be_sure_of_is_taken_for_the_served_language():
    assert {detection.source(text, ["en", "de"]).language for text in ("OK", "Menu", "42", "\0\ufffe")} == {"en"}


@pytest.mark.parametrize(
    ("fields", "status", "cause"),
    [
        ({"q": ""}, 400, "q is missing"),
        ({"q": ["a", 1]}, 400, "q: "),
        ({"q": "\ud800"}, 400, "nicode"),
        ({"q": "a" * 100_001}, 400, "the limit is 100,000"),
        ({"target": "ja"}, 400, "en-ja"),
        ({"q": SPANISH, "source": "auto"}, 400, "es-de"),
        ({"q": "Guten Morgen", "source": "auto", "target": "en"}, 400, "into English"),
        ({"format": "pdf"}, 400, "format: "),
        ({"alternatives": "many"}, 400, "alternatives: "),
        ({"glossary": "{"}, 400, "glossary: "),
        ({"api_key": None}, 403, "api_key"),
    ],
)
def test_a_bad_call_is_refused_in_libretranslates_shape(guarded, fields, status, cause):
    answer = translate(guarded, **fields)
    assert answer.status_code == status
    assert cause in answer.json()["error"]


def test_another_site_is_refused_even_without_a_key(workbench):
    for headers in ({"Origin": "https://example.org"}, {"Sec-Fetch-Site": "cross-site"}, {"Host": "example.org"}):
        assert workbench.http.get("/translate", params=CALL, headers=headers).status_code == 403


def test_another_site_may_call_with_the_key_but_not_with_a_sign_in(guarded):
    site = {"Origin": "moz-extension://1234", "Sec-Fetch-Site": "cross-site"}
    for answer in (
        guarded.http.options("/translate", headers=site),
        guarded.http.post("/detect", json=CALL, headers=site),
    ):
        assert (answer.is_success, answer.headers["Access-Control-Allow-Origin"]) == (True, "*")
    signed_in = site | {"Cookie": f"{COOKIE}={Access(key=KEY).token(2**35)}"}
    assert guarded.http.post("/detect", json={"q": "a"}, headers=signed_in).status_code == 403
    assert guarded.http.get("/api/documents", headers=site | {"Authorization": f"Bearer {KEY}"}).status_code == 403


def test_a_file_is_fetched_from_a_secret_address_and_not_stored(guarded):
    files, form = {"file": ("job é.xlf", xliff1(unit("Good morning.")))}, CALL | {"source": "auto"}
    url = guarded.http.post("/translate_file", files=files, data=form).json()["translatedFileUrl"]
    answer = guarded.http.get(url)
    assert read("job.xlf", answer.content).units[0].target == "Guten Morgen."
    assert answer.headers["Content-Disposition"].endswith("job%20%C3%A9.de.xlf")
    assert guarded.http.get(url[:-1]).status_code == 404
    assert guarded.http.get("/api/documents", headers={"Authorization": f"Bearer {KEY}"}).json()["documents"] == []


@pytest.mark.parametrize(("padding", "key_first", "status"), [(0, False, 200), (5, True, 200), (5, False, 403)])
def test_a_large_upload_must_give_its_key_first(guarded, padding, key_first, status):
    page = b"<p>Thank you.</p><!--" + b" " * padding * 10**6 + b"-->"
    parts = [("file", ("a.html", page)), *((name, (None, value)) for name, value in CALL.items())]
    assert guarded.http.post("/translate_file", files=parts[:: -1 if key_first else 1]).status_code == status


def test_files_go_when_their_time_is_up_or_their_room_is_needed():
    async def check():
        downloads = Downloads(seconds=0, room=4)
        first, second, third = (downloads.add(File(name, b"12")) for name in "abc")
        assert [downloads.get(token).name for token in (second, third)] == ["b", "c"]
        with pytest.raises(NotFound):
            downloads.get(first)
        await asyncio.sleep(0.01)
        with pytest.raises(NotFound):
            downloads.get(third)

    asyncio.run(check())
