"""Nothing is lost."""

import contextlib
import itertools
import random
import re
import time
from concurrent.futures import ThreadPoolExecutor

import httpx
from playwright.sync_api import expect

from loadtest.bench.page import long_document
from postedit_workbench.store import Store
from tests.workbench.web.serving import Workbench, bilingual, until

PAIRS = ("Stop.", "Halt."), ("Go.", "Los.")


def test_twenty_kills_during_saves_lose_no_acknowledged_edit(alone):
    path, chance = alone.add("job.xlf", bilingual(*PAIRS * 2)), random.Random(0)

    def keep_saving(segment, acknowledged):
        with contextlib.suppress(httpx.TransportError):
            for number in itertools.count(segment["version"] + 1):
                segment = alone.save(path, segment, f"🌱 {number} " + "x" * 5000)["segment"]
                acknowledged.append(segment["version"])

    for _ in range(20):
        segments = alone.segments(path)
        versions = [[] for _ in segments]
        with ThreadPoolExecutor(len(segments)) as pool:
            writers = pool.map(keep_saving, segments, versions)
            try:
                until(lambda versions=versions: all(versions))
                time.sleep(chance.uniform(0, 0.05))
            finally:
                alone.kill()
            list(writers)
        alone.start()
        for segment, acknowledged in zip(alone.segments(path), versions, strict=True):
            assert segment["version"] - acknowledged[-1] in (0, 1)  # the last may be saved but not yet acknowledged
            assert segment["target"] == f"🌱 {segment['version']} " + "x" * 5000


def test_without_triton_work_goes_on_and_the_import_resumes_with_it(seat, running, tmp_path):
    with Workbench(tmp_path) as workbench:
        person = seat(workbench)
        page = person.page
        person.visit(workbench.add("a.txt", b"Stop here.\n\nGood morning. I live in Austria.\n"))
        expect(page.locator("#notices")).to_contain_text("The models are not answering")
        person.write(1, "🛑 Halt.")
        person.keys("Alt+s")
        expect(page.locator("#suggestions")).to_contain_text("The models are not answering")
        person.saved()
        assert workbench.http.get(f"/api{person.path}/export").text == "🛑 Halt.\n\nGood morning. I live in Austria.\n"

        workbench.kill()
        page.keyboard.type(" Sofort.")
        expect(page.locator("#saving")).to_have_text("Not saved yet")
        workbench.start(running.grpc_url)
        expect(person.target(3)).to_contain_text("Österreich")
        assert person.saved()[:2] == ["🛑 Halt. Sofort.", "Guten Morgen."]
        expect(person.target(1)).to_be_focused()


def test_typing_survives_lost_answers_and_a_reload(seat, alone):
    person = seat(alone)
    page = person.page
    page.on("dialog", lambda dialog: dialog.accept())
    person.open(*PAIRS)
    page.route("**/segments", lambda route: (route.fetch(), route.abort()))
    person.write(1, "🛑")
    expect(page.locator("#saving")).to_have_text("Not saved yet")
    page.keyboard.type(" Stopp")
    page.reload()
    expect(person.target(1)).to_have_text("🛑 Stopp")
    page.unroute_all(behavior="wait")
    assert person.saved() == ["🛑 Stopp", "Los."]
    assert page.evaluate("localStorage.length") == 0


def test_undo_brings_back_a_target_that_was_emptied_and_saved(seat, alone):
    person = seat(alone)
    person.open(*PAIRS)
    person.keys("Control+a", "Backspace")
    assert person.saved() == ["", "Los."]
    person.keys("Control+z")
    assert person.saved() == ["Halt.", "Los."]


def test_an_edit_too_large_to_send_holds_up_no_other(seat, alone):
    person = seat(alone)
    person.open(*PAIRS)
    person.page.route("**/segments", lambda route: route.fulfill(status=413, json={"detail": "too large"}), times=1)
    person.write(1, "A whole book")
    expect(person.row(1)).to_contain_text("Not saved: too large")
    person.write(2, "Weiter.")
    person.press("Take theirs")
    assert person.saved() == ["Halt.", "Weiter."]


def test_two_tabs_on_one_segment_get_a_conflict_to_resolve(seat, alone):
    one, other = seat(alone), seat(alone, "phone")
    one.open(*PAIRS)
    other.visit(one.path)
    other.page.context.set_offline(True)
    for number in (1, 2):
        one.write(number, f"Eins {'!' * number}")
        other.write(number, f"Zwei {'!' * number}")
    one.saved()
    other.page.context.set_offline(False)
    expect(other.page.locator(".conflict .text")).to_have_text(["Eins !", "Eins !!"])
    assert one.saved() == ["Eins !", "Eins !!"]
    other.press(other.row(1).get_by_text("Keep mine"))
    other.press(other.row(2).get_by_text("Take theirs"))
    assert other.saved() == ["Zwei !", "Eins !!"]
    for person in (one, other):
        expect(person.page.locator(".target")).to_have_text(["Zwei !", "Eins !!"])


def test_a_long_document_keeps_few_rows_and_the_one_being_typed_in(seat, alone):
    person = seat(alone)
    with contextlib.closing(Store(alone.store)) as store:
        person.visit(f"/documents/{long_document(store, 500)}")
    person.page.locator("main").evaluate("(main) => (main.scrollTop = main.scrollHeight)")
    expect(person.row(500)).to_be_attached()
    assert person.page.locator(".row").count() < 50
    requests = person.page.evaluate("performance.getEntriesByType('resource').map((it) => [it.name, it.initiatorType])")
    assert [initiator for url, initiator in requests if url.endswith("since=0")] == ["link"]  # early, and only once
    person.page.keyboard.type("Oben ")
    expect(person.target(1)).to_have_text(re.compile("^Oben "))
    expect(person.target(1)).to_be_in_viewport()


def test_a_key_is_asked_for_once_and_then_opens_the_page(seat, tmp_path):
    key = "a-key-of-twenty-signs"
    with Workbench(tmp_path, None, f"--api-key={key}") as workbench:
        page = seat(workbench).page
        page.goto(workbench.url)
        page.get_by_label("API key").fill("wrong")
        page.keyboard.press("Enter")
        expect(page.get_by_role("alert")).to_have_text("That is not the key.")
        page.get_by_label("API key").fill(key)
        page.keyboard.press("Enter")
        page.get_by_role("button", name="Try a sample").click()
        expect(page.locator(".source").first).to_have_text("Your new garden pump")
        assert page.evaluate("document.cookie") == ""
        assert key not in str(page.context.cookies())
