"""A translator's day, at a desk and on a phone. Emoji stand before the words that are edited, to test offsets."""

import contextlib
import re

import pytest
from playwright.sync_api import expect

from postedit import RED, YELLOW, Change, Segment, Translation, Word
from postedit_workbench import documents
from postedit_workbench.store import Store
from tests.workbench.documents.samples import docx, p, r, sources
from tests.workbench.web.driving import HAS_AXE

CHILDREN = (
    "🌱🌱 The children played in the garden with Anna until it got dark.",
    "🌱🌱 Die Kinder spielten mit Peter im Garten, bis es dunkel wurde.",
)
MUDDLED = (
    "🌱🌱 The children played in the garden until it got dark.",
    "🌱🌱 Die Hunde im Garten spielten, bis es zwar wurde.",
)
BUTTON = ('🌱 Press the <g id="1">red</g> button.', '🌱 Drücken Sie den <g id="1">roten</g> Knopf.')
_DROP = """([name, bytes]) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([new Uint8Array(bytes)], name));
    document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
}"""

at_a_desk = pytest.mark.parametrize("person", ["desk"], indirect=True)
on_a_phone = pytest.mark.parametrize("person", ["phone"], indirect=True)


def test_pasted_text_is_translated_listed_and_deleted_for_good(person):
    page = person.page
    page.goto(person.workbench.url)
    expect(page.get_by_role("button", name="Try a sample")).to_be_visible()
    page.get_by_label("Text to translate").fill("Good morning. I live in Austria 🌱\n\nThank you.")
    person.press("Translate")
    expect(person.target(2)).to_contain_text(re.compile("Österreich.*🌱"))
    expect(page.locator(".quality")).to_have_text([re.compile(r"\d+%")] * 3)
    person.command("confirm", "Control+Enter")
    person.saved()

    person.press(page.get_by_label("All documents"))
    expect(page.get_by_role("listitem")).to_contain_text("1 of 3 segments confirmed")
    person.press(page.get_by_role("link", name="Good morning"))
    expect(person.target(2)).to_be_focused()
    page.go_back()
    person.press(page.get_by_role("button", name="Delete Good morning"))
    person.press("Delete for good")
    expect(page.get_by_role("listitem")).to_have_count(0)
    assert person.workbench.http.get("/api/documents").json()["documents"] == []


def test_a_dropped_file_comes_back_in_its_format_after_its_faults_are_listed(person):
    page, name = person.page, "<img src=x> Übung 🌱.docx"
    page.goto(person.workbench.url)
    expect(page.get_by_label("Languages")).to_have_value("en-de")
    page.evaluate(_DROP, ["cut.docx", list(b"PK\x03\x04")])
    expect(page.get_by_role("alert")).to_contain_text("cut.docx: it is damaged")
    body = p("Press the ", r("red", "<w:b/>"), " button.") + p("Wait 30 minutes.") + p("Thank you.")
    page.evaluate(_DROP, [name, list(docx(body))])
    expect(page.get_by_role("heading", level=1)).to_have_text(name)
    expect(person.target(1).get_by_role("img", name="Start of tag 1: bold")).to_be_visible()
    person.estimated()
    person.write(1, "🌱 <b>Drücken</b> & halten")
    person.write(2, "Warten Sie 40 Minuten.")
    person.write(3, " ")

    person.command("export", "Control+e")
    findings = ["1Tag 1 is missing", "2The number 30 is missing", "2The number 40 is not", "3No translation"]
    expect(page.locator("#findings li")).to_contain_text(findings)
    person.press("Segment 3")
    page.keyboard.insert_text("Danke.")
    for button, ending in (("Download DOCX", ".de.docx"), ("Download as XLIFF", ".docx.de.xlf")):
        person.command("export", "Control+e")
        with page.expect_download() as download:
            person.press(button)
        assert download.value.suggested_filename.endswith(f"Übung 🌱{ending}")
        data = download.value.path().read_bytes()
        texts = sources(name, data) if "DOCX" in button else [u.target for u in documents.read(ending, data).units]
        assert texts[0].startswith("🌱 &lt;b&gt;Drücken&lt;/b&gt; &amp; halten")
        assert [text.strip() for text in texts[1:]] == ["Warten Sie 40 Minuten.", "Danke."]


def test_doubts_and_alignment_follow_typing_and_a_suggestion_mends_the_word(person):
    page = person.page
    person.open(CHILDREN)
    person.estimated()
    peter = person.target().locator(".wrong, .doubtful").filter(has_text="Peter")
    expect(peter).to_have_text("Peter")
    assert person.saved() == [CHILDREN[1]]

    page.route("**/segments?*", lambda route: route.abort())  # so that no fresh estimate hides a mark that strays
    person.caret_after("Die")
    page.keyboard.type(" 🧒 <kleinen>")
    expect(peter).to_have_text("Peter")
    page.mouse.dblclick(**person.point("Garten"))
    expect(page.locator(".heat", has_text="garden")).to_have_text("garden")

    if person.phone:
        person.mode(marking=True)
        person.stroke(person.point("Peter"), hold=0.6)
    else:
        page.mouse.dblclick(**person.point("Peter"))
    expect(page.get_by_role("listbox").get_by_role("option")).to_have_count(5)
    person.press(page.get_by_role("option", name="Anna", exact=True))
    assert person.saved() == ["🌱🌱 Die 🧒 &lt;kleinen&gt; Kinder spielten mit Anna im Garten, bis es dunkel wurde."]


def test_a_row_shows_quality_doubts_and_what_post_editing_changed(seat, alone):
    person, target = seat(alone), "🌱 Sie läuft &amp; pumpt gut."
    words = [Word("läuft", 6, 11, YELLOW), Word("pumpt", 18, 23, RED), Word("gut", 24, 27, 0)]
    result = Segment("🌱 It runs.", target, 0.55, words, [0, 0, RED, 0], changes=[Change(2, 5, 2, 4, "Es")])
    path = alone.add("a.txt", result.source.encode())
    with contextlib.closing(Store(alone.store)) as store:
        document, _, (pending,) = store.contents(path.split("/")[-1])
        store.translated(document.id, [(pending, Translation(target, [result], {}))])
    person.visit(path)
    expect(person.row(1).locator(".quality, .changed")).to_have_text(["Auto-corrected: Es → Sie", "55%"])
    spans = person.target().locator("span")
    expect(spans).to_have_text(["Sie", "läuft", "pumpt", ""])
    expect(spans).to_have_class(["change", "doubtful", "wrong", "sign wrong"])
    shapes = spans.evaluate_all("(spans) => spans.map((span) => getComputedStyle(span).textDecorationStyle)")
    assert shapes[1:3] == ["dotted", "wavy"]


def test_a_gap_is_filled_by_a_suggestion_which_undo_and_redo_take_back_and_forth(person):
    page, gapped = person.page, CHILDREN[1].replace("Peter ", "")
    person.open((CHILDREN[0], gapped))
    person.estimated()
    if person.phone:
        person.stroke(person.point("mit", 0.9))
    else:
        person.caret_after("mit")
        person.keys("Alt+s")
    second = page.get_by_role("listbox").get_by_role("option").nth(1)
    words = second.locator("span").inner_text()
    person.press(second) if person.phone else person.keys("Alt+2")
    filled = person.saved()
    assert filled == [gapped.replace("mit", f"mit {words}")]
    person.command("undo", "Control+z")
    assert person.saved() == [gapped]
    person.command("redo", "Control+y")
    assert person.saved() == filled


def test_gestures_mark_and_refine_applies_the_marks(person):
    page, target = person.page, person.target()
    person.open(MUDDLED)
    person.estimated()
    person.mode(marking=True)
    person.stroke(person.point("zwar", 0.1), person.point("zwar", 0.9))
    expect(target.locator(".delete")).to_have_text("zwar")
    person.stroke(person.point("spielten"), person.point("Hunde", 0.9), hold=0.6)
    expect(target.locator(".move")).to_have_text("spielten")
    person.stroke(person.point("Hunde"), hold=0.6)
    expect(target.locator(".substitute")).to_have_text("Hunde")
    person.stroke(person.point("wurde", 0.1))
    expect(target.locator(".insert")).to_have_count(1)
    person.press("Refine")
    expect(page.locator(".changed", has_text="Hunde")).to_be_visible()
    assert person.saved() == ["🌱🌱 Die Kinder spielten im Garten, bis es dunkel wurde."]

    person.stroke(person.point("Kinder"), hold=0.6)
    with page.expect_request("**/refine") as request:
        person.press("Refine")
    assert request.value.post_data_json["rejected"] == ["Hunde"]
    expect(page.locator(".changed del")).to_have_text(["Kinder"])
    assert page.locator(".changed ins").inner_text() not in ("Hunde", "Kinder")


@at_a_desk
def test_keys_make_the_same_marks_and_a_late_answer_spares_newer_typing(person):
    page, held = person.page, []
    person.open(MUDDLED)
    person.estimated()
    for word, keys in (
        ("Hunde", "Alt+r"),
        ("zwar", "Alt+x"),
        ("zwar", "Alt+i"),
        ("spielten", "Alt+m"),
        ("Hunde", "Alt+m"),
    ):
        person.caret_after(word)
        person.keys(keys)
    person.caret_after("Die")
    page.keyboard.type(" 🧒")
    page.route("**/refine", lambda route: held.append(route))
    with page.expect_request("**/refine") as request:
        person.keys("Alt+Enter")
    assert request.value.post_data_json["actions"] == [
        {"action": "substitute", "start": 9, "end": 14},
        {"action": "delete", "start": 42, "end": 46},
        {"action": "insert", "at": 46},
        {"action": "move", "start": 25, "end": 33, "to": 14},
    ]
    page.keyboard.type(" da")
    held[0].continue_()
    expect(page.locator("#toast")).to_contain_text("changed meanwhile")
    assert person.saved() == [MUDDLED[1].replace("Die", "Die 🧒 da")]
    expect(person.target().locator(".substitute")).to_have_text("Hunde")


@on_a_phone
def test_scrolling_makes_no_mark(person):
    person.open(*[MUDDLED] * 8)
    person.estimated()
    start = person.point("Hunde")
    person.stroke(start, {"x": start["x"] + 20, "y": start["y"] - 120}, steps=8)
    person.page.wait_for_function("() => document.querySelector('main').scrollTop > 50")
    expect(person.page.locator(".target :is(.insert, .delete, .substitute, .move)")).to_have_count(0)


def test_tags_move_but_do_not_break(person):
    page = person.page
    person.open(BUTTON)
    person.estimated()
    person.stroke(person.point(".chip.close"), person.point("Knopf", 0.9))
    assert person.saved() == ["🌱 Drücken Sie den <g1>roten Knopf</g1>."]
    person.stroke(person.point(".chip.close"), person.point("Sie", 0.9))
    expect(page.locator("#toast")).to_contain_text("would break a pair")

    person.caret_after("roten")
    person.keys("Alt+,")
    assert person.saved() == ["🌱 Drücken Sie <g1>den roten Knopf</g1>."]
    person.keys("Control+End", *["Shift+ArrowLeft"] * 8, "Backspace")
    assert person.saved() == ["🌱 Drücken Sie <g1>den roten</g1>"]
    person.keys("Control+End", "Backspace")
    assert person.saved() == ["🌱 Drücken Sie den roten"]
    expect(page.locator(".problem")).to_have_text("Tag 1 is missing")
    person.press(page.locator(".source .chip").first) if person.phone else person.keys("Alt+t")
    assert person.saved() == ["🌱 Drücken Sie den <g1>roten</g1>"]


@at_a_desk
def test_an_input_method_and_the_clipboard_write_text_and_carry_tags(person):
    person.open(BUTTON)
    person.estimated()
    person.caret_after("Sie")
    method = person.page.context.new_cdp_session(person.page)
    for text in (" f", " f¨"):
        method.send("Input.imeSetComposition", {"text": text, "selectionStart": len(text), "selectionEnd": len(text)})
    method.send("Input.insertText", {"text": " fünfmal"})
    person.keys("Control+End", *["ArrowLeft"] * 7, *["Shift+ArrowLeft"] * 8, "Control+x", "Control+End", "Control+v")
    assert person.saved() == ["🌱 Drücken Sie fünfmal den Knopf. <g1>roten</g1>"]


def test_confirming_fills_repetitions_and_filters_and_find_lead_through_the_rest(person):
    page, numbers = person.page, person.page.locator(".number")
    person.open(("Stop.", "Halt."), ("Good morning.", "Guten Morgen."), CHILDREN, ("Stop.", "Halt."))
    person.estimated()
    person.write(1, "🛑 Stopp.")
    person.command("confirm", "Control+Enter")
    expect(person.target(2)).to_be_focused()
    expect(person.row(4)).to_contain_text(re.compile("🛑 Stopp.*Repetition"))
    person.command("doubtful", "Alt+n")
    expect(person.target(3)).to_be_focused()

    page.get_by_label("Show").select_option("Not confirmed")
    expect(numbers).to_have_text(["2", "3", "4"])
    page.get_by_label("Show").select_option("All segments")
    person.estimated()
    expect(person.row(4).locator(".quality")).to_be_visible()
    page.get_by_label("Order").select_option("Worst first")
    shown = [int(text[:-1]) for text in page.locator(".quality").all_inner_texts()]
    assert shown == sorted(shown)
    page.get_by_label("Order").select_option("By state")
    expect(numbers).to_have_text(["2", "3", "4", "1"])

    person.command("find", "Control+f")
    page.get_by_label("Find", exact=True).fill("stopp")
    page.get_by_label("Replace with").fill("$& <aus>")
    expect(numbers).to_have_text(["4", "1"])
    person.press("Replace all")
    assert person.saved()[::3] == ["🛑 $&amp; &lt;aus&gt;."] * 2
    person.press(page.locator("#toast button"))
    person.press("Next")
    person.press("Replace")
    assert sorted(person.saved()[::3]) == ["🛑 $&amp; &lt;aus&gt;.", "🛑 Stopp."]


def test_a_segment_is_split_and_joined_again(person):
    page, pair = person.page, ("🌱🌱 Stop now. Go home.", "🌱🌱 Jetzt anhalten. Geh heim.")
    person.open(pair)
    person.command("split", "Alt+k")
    person.press(page.get_by_role("radio", name="now."))
    person.press(page.get_by_role("radio", name="anhalten."))
    person.press("Split")
    expect(page.locator(".source")).to_have_text(["🌱🌱 Stop now.", "Go home."])
    assert person.saved() == ["🌱🌱 Jetzt anhalten.", "Geh heim."]
    person.command("join", "Alt+j")
    expect(page.locator(".source, .target")).to_have_text(list(pair))


@pytest.mark.skipif(not HAS_AXE, reason="axe-core was not fetched")
def test_axe_finds_nothing_serious_in_any_state(person):
    page = person.page
    person.open(CHILDREN, BUTTON, ("Wait 30 seconds.", "Warte."))
    person.estimated()
    person.caret_after("Kinder")
    person.keys("Alt+x", "Alt+i", "Alt+w")
    expect(page.get_by_role("listbox")).to_be_visible()
    person.keys("ArrowDown")
    person.audit()
    person.keys("Escape", "Escape", "?")
    expect(page.get_by_role("dialog")).to_contain_text("Confirm, and go to the nextCtrl+Enter")
    person.audit()
    for keys, shown in (("Control+e", "#export"), ("Alt+k", "#split"), ("Control+f", "#finder")):
        person.keys("Escape", keys)
        expect(page.locator(shown)).to_be_visible()
        person.audit()
    page.goto(person.workbench.url)
    expect(page.get_by_role("listitem")).to_be_visible()
    person.audit()
