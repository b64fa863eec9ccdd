"""Memories and glossaries on the page, at a desk and on a phone."""

import pytest
from playwright.sync_api import expect

from postedit_workbench import glossary_files
from tests.workbench.memory.test_tmx import file, read, texts, tu
from tests.workbench.web.serving import bilingual

OLD = tu("Press the <hi>green</hi> button &amp; wait.", "Drücken Sie den <hi>grünen</hi> Knopf &amp; warten Sie.")


@pytest.fixture(autouse=True)
def no_collections(workbench):
    yield
    for collection in workbench.http.get("/api/collections").json():
        workbench.http.delete(f"/api/collections/{collection['id']}")


def upload(person, button, name, content):
    with person.page.expect_file_chooser() as chooser:
        person.press(button)
    chooser.value.set_files({"name": name, "mimeType": "application/octet-stream", "buffer": content})


def download(person, button):
    with person.page.expect_download() as download:
        person.press(button)
    return download.value.path().read_bytes()


def test_a_memory_is_made_filled_matched_searched_and_exported(person):
    page, name = person.page, "<b>Acme</b>"
    page.goto(person.workbench.url)
    page.locator("#memory").select_option("New…")
    page.get_by_label("Name").fill(name)
    person.press("Create")
    upload(person, f"Import memory {name}", "cut.tmx", file(OLD).encode()[:-9])
    expect(page.locator("#collections .error")).to_contain_text("cut.tmx: not well-formed")
    upload(person, f"Import memory {name}", "old.tmx", file(OLD + tu("Stop.", "Aus.")).encode("utf-16"))
    expect(page.locator("#collections")).to_contain_text(f"{name}: 2 added.")
    html = b"<p>Stop.<p>Press the <b>red</b> button &amp; wait.<p>Press the <b>red</b> button &amp; go."
    upload(person, "Choose a file", "a.html", html)

    expect(page.locator("#attached")).to_have_text(f"With memory {name}")
    expect(person.target(1)).to_have_text("Aus.")
    expect(person.row(1).locator(".state")).to_have_text("Memory")
    expect(person.target(3)).to_contain_text("Sie")
    person.command("confirm", "Control+Enter")
    expect(page.locator(".match :is(.percent, del, ins)")).to_have_text(["80%", "green", "red"])
    person.audit()
    person.press("Use match 1") if person.phone else person.keys("Alt+7")
    assert person.saved()[1] == "Drücken Sie den <g1>grünen</g1> Knopf &amp; warten Sie."
    person.command("confirm", "Control+Enter")
    expect(page.locator(".match :is(del, ins)")).to_have_text(["wait", "go"])

    person.command("concordance", "Control+k")
    page.get_by_label("Search the memory").last.fill("KNOPF &")
    expect(page.locator("#concordance .found")).to_have_text(["Knopf &"] * 2)
    person.audit()
    person.press("Remove Press the green button & wait.")
    person.press("Sure? Remove it")
    expect(page.locator("#concordance li")).to_have_count(1)

    page.goto(person.workbench.url)
    assert [source for source, _ in texts(read(download(person, f"Export memory {name}")))] == [
        "Stop.",
        "Press the <g1>red</g1> button &amp; wait.",
    ]
    person.press(f"Delete memory {name}")
    person.press("Delete for good")
    expect(page.locator("#collections li")).to_have_count(0)


def test_a_term_from_a_selection_is_checked_offered_and_used_in_new_drafts(person):
    page, workbench = person.page, person.workbench
    path = workbench.add("job.xlf", bilingual(("🌱 The car is red.", "🌱 Das Auto ist rot."), ("I sold my cars.", "")))
    person.visit(path)
    person.estimated()
    person.command("attach", "Alt+y")
    page.locator("#attach [name=glossary]").select_option("New…")
    page.get_by_label("Name").fill("Acme")
    person.press("Create")
    expect(page.locator("#attach [name=glossary] :checked")).to_have_text("Acme")
    person.audit()
    person.press("Use these")
    expect(page.locator("#attach")).to_be_hidden()

    person.stroke(person.point("Auto"), hold=0.6) if person.phone else page.mouse.dblclick(**person.point("Auto"))
    expect(page.locator(".heat", has_text="car")).to_be_visible()
    person.command("term", "Alt+q")
    expect(page.get_by_label("Source term")).to_have_value("car")
    expect(page.get_by_label("Target term")).to_have_value("Auto")
    person.audit()
    page.get_by_label("Target term").fill("Fahrzeug")
    person.press("Add")
    expect(page.locator(".problem")).to_have_text(["The term Fahrzeug is missing"] * 2)
    person.press("Translate again") if person.phone else person.keys("Alt+h")
    expect(person.target(2)).to_contain_text("Fahrzeug")
    person.keys("Escape")
    person.press("car → Fahrzeug")
    assert person.saved()[0] == "🌱 Das Fahrzeug ist rot."
    expect(page.locator(".problem")).to_have_count(0)

    page.goto(workbench.url)
    upload(person, "Import glossary Acme", "a.csv", b"Deutsch;English\r\n=Summe;=sum\r\nhalb;\r\n")
    expect(page.locator("#collections")).to_contain_text("1 added, 1 left out")
    person.audit()
    exported = download(person, "Export glossary Acme")
    assert glossary_files.read(exported, "en", "de").terms == {"=sum": "=Summe", "car": "Fahrzeug"}


def test_suggestions_and_refinement_get_the_documents_glossary(workbench):
    http = workbench.http
    glossary = http.post("/api/collections", json={"kind": "glossary", "name": "Acme"}).json()["id"]
    http.put(f"/api/collections/{glossary}/terms", json={"source": "car", "target": "Kraftwagen"}).raise_for_status()
    document = workbench.upload("a.xlf", bilingual(("My car is red.", "Mein Hund ist rot.")), glossary=glossary).json()
    path, span = f"/documents/{document['id']}", {"start": 5, "end": 9}
    url, body = f"/api{path}/segments/{workbench.segments(path)[0]['id']}", {"target": "Mein Hund ist rot."}
    assert http.post(f"{url}/suggest", json=body | span).json()[0]["text"] == "Kraftwagen"
    refined = http.post(f"{url}/refine", json=body | {"actions": [{"action": "substitute", **span}]}).json()
    assert refined["target"] == "Mein Kraftwagen ist rot."
