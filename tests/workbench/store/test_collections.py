import contextlib
import io
import re
import sqlite3

import pytest

from postedit import InvalidInput
from postedit_workbench.documents import Target, Unit
from postedit_workbench.memory import pairs, tmx
from postedit_workbench.memory.entries import Entry
from postedit_workbench.store import NotFound, Store, schema
from postedit_workbench.store.records import Imported
from tests.workbench.memory.test_tmx import file, tu
from tests.workbench.store.test_store import Job

PUMP = "Please stop the <g1>big</g1> pump."


@pytest.fixture
def store(tmp_path):
    with contextlib.closing(Store(tmp_path)) as store:
        yield store


@pytest.fixture
def memory(store):
    return store.memories.create("Acme", "en", "de").id


def held(store, memory):
    return [(entry.source, entry.target) for entry in store.memories.entries(memory)]


def test_a_confirmed_segment_is_the_exact_match_of_its_clients_next_job_and_of_no_other(store, memory):
    first = Job(store, "Go <x1/>. Please stop the <g2>big</g2> pump.", memory=memory).translate()
    first.save(0, "Los <x1/>.")
    first.save(1, "Die <g2>große</g2> aus.", confirmed=True)
    assert held(store, memory) == [(PUMP, "Die <g1>große</g1> aus.")]

    second = Job(store, PUMP, f"Wait. {PUMP}", memory=memory)
    assert (second[0].origin, second[0].confirmed) == ("memory", False)
    assert second.translate().targets() == [
        Target("Die <g1>große</g1> aus.", recalled=True),
        Target("WAIT. Die <g1>große</g1> aus.", 0.5),
    ]
    assert second[2].draft == "PLEASE STOP THE <g1>BIG</g1> PUMP."
    for other in (None, store.memories.create("Other", "en", "de").id):
        assert Job(store, PUMP, memory=other).translate()[0].origin == "machine"
    assert store.memories.matches(other, PUMP, 3) == store.memories.concordance(other, "pump", 3) == []


def test_a_correction_replaces_what_its_segment_gave_and_outranks_the_rest(store, memory):
    store.memories.add(memory, [Entry("Stop.", "Stopp.")])
    job = Job(store, "Stop.", memory=memory)
    for target in ("Hlat.", "Halt."):
        job.save(0, target, confirmed=True)
    assert [match.target for match in store.memories.matches(memory, "Stop.", 3)] == ["Halt.", "Stopp."]
    job.save(0, "Stopp.", confirmed=True)
    job.save(0, "Stopp.", confirmed=False)
    assert held(store, memory) == [("Stop.", "Stopp.")]


def test_an_entry_leaves_with_the_last_segment_that_gave_it(store, memory):
    job, other = Job(store, "Stop.", "Stop.", memory=memory), store.memories.create("Other", "en", "de").id
    for index in (0, 1):
        job.save(index, "Hlat.", confirmed=True)
    job.save(0, "Halt.", confirmed=True)
    assert held(store, memory) == [("Stop.", "Hlat."), ("Stop.", "Halt.")]
    job.save(1, "Halt.", confirmed=True)
    assert held(store, memory) == [("Stop.", "Halt.")]
    store.attach(job.key, other, None)
    assert (held(store, memory), held(store, other)) == ([], [("Stop.", "Halt.")])
    assert [store.memories.get(one).size for one in (memory, other)] == [0, 1]


def test_no_later_segment_takes_back_what_a_deleted_document_gave(store, memory):
    store.delete(Job(store, Unit("Stop.", "Halt.", True), memory=memory).key)
    Job(store, Unit("Stop.", "Halt.", True), memory=memory).save(0, "Stopp.")
    assert held(store, memory) == [("Stop.", "Halt.")]


def test_a_join_or_a_split_takes_back_what_was_confirmed(store, memory):
    job = Job(store, "Stop. Go.", memory=memory).translate()
    job.save(0, "Halt.", confirmed=True)
    job.save(1, "Los.", confirmed=True)
    store.join(job.key, job[0].id, job[0].version)
    assert held(store, memory) == []
    job.save(0, "Halt. Los.", confirmed=True)
    assert held(store, memory) == [("Stop. Go.", "Halt. Los.")]
    store.split(job.key, job[0].id, job[0].version, 5, 5)
    assert held(store, memory) == []


@pytest.mark.parametrize("is_imported_first", [True, False])
def test_an_imported_unit_that_is_also_confirmed_stays_as_it_came(store, memory, is_imported_first):
    unit, job = "<tu><note>Checked</note></tu>", Job(store, "Stop.", memory=memory)
    steps = [
        lambda: store.memories.add(memory, [Entry("Stop.", "Halt.", 1.5, unit)]),
        lambda: job.save(0, "Halt.", confirmed=True),
    ]
    for step in steps if is_imported_first else steps[::-1]:
        step()
    job.save(0, "Halt.", confirmed=False)
    assert [entry.original for entry in store.memories.entries(memory)] == [unit]


def test_only_what_a_model_wrote_is_learned_from_as_a_draft(store, memory, tmp_path):
    store.memories.add(memory, [Entry("Stop.", "Halt.")])
    job = Job(store, Unit("Yes.", "Ja.", True), "Stop.", "Go.", memory=memory).translate()
    for index in (1, 2):
        job.save(index, job[index].target, confirmed=True)
    assert [pair.draft for pair in pairs.from_documents(tmp_path)] == [None, None, "GO."]


def test_sentences_that_a_person_joined_are_found_again_as_one(store, memory):
    job = Job(store, "See Fig. Three.", memory=memory).translate()
    store.join(job.key, job[0].id, job[0].version)
    job.save(0, "Siehe Abb. 3.", confirmed=True)
    again = Job(store, "Stop. See Fig. Three. Go.", memory=memory).translate()
    assert [segment.target for segment in again[:]] == ["STOP.", "Siehe Abb. 3.", "GO."]


def test_another_memory_takes_a_documents_work_along_and_leaves_none_of_the_old_ones_text(store, memory):
    other = store.memories.create("Other", "en-US", "de-DE").id
    store.memories.add(memory, [Entry("Stop.", "Geheim."), Entry("Go.", "Geheim.")])
    store.memories.add(other, [Entry("Wait.", "Warte."), Entry("Run.", "Lauf.")])
    job = Job(store, "Stop.", "Go. Wait. Run.", Unit("Yes.", "Ja.", True), memory=memory).translate()
    job.save(3, "Meins.")
    store.attach(job.key, other, None)
    assert [(s.target, s.draft) for s in job[:4]] == [("", ""), ("GO.", "GO."), ("Warte.", "WAIT."), ("Meins.", "RUN.")]
    assert [("Yes.", "Ja.") in held(store, one) for one in (memory, other)] == [False, True]


def test_half_a_pair_of_tags_that_leaves_a_memory_keeps_its_tag(store, memory):
    job = Job(store, "Stop <g1>it. Go</g1> on.", memory=memory).translate()
    job.save(0, "Geheim <g1>es.", confirmed=True)
    again = Job(store, "Stop <g1>it. Run</g1> on.", memory=memory).translate()
    assert again[0].target == "Geheim <g1>es."
    store.attach(again.key, None, None)
    assert [segment.target for segment in again[:]] == ["STOP <g1>IT.", "RUN</g1> ON."]


def test_fuzzy_matches_are_ranked_and_follow_what_another_process_adds_and_removes(store, memory, tmp_path):
    store.memories.add(memory, [Entry("Please stop the <g1>old</g1> pump.", "<g1>alt</g1>"), Entry("Stop it.", "aus")])
    assert len(store.memories.matches(memory, PUMP, 3)) == 1
    with contextlib.closing(Store(tmp_path)) as other:
        other.memories.add(memory, [Entry("please stop the big pump", "groß")])
    best, second = store.memories.matches(memory, PUMP.replace("g1", "g4"), 3)
    assert [(m.percent, m.target) for m in (best, second)] == [(99, "groß"), (80, "<g4>alt</g4>")]
    assert [(step.old, step.new) for step in second.differences if step.old != step.new] == [("old", "big")]
    store.memories.remove(memory, best.id)
    assert store.memories.matches(memory, PUMP.replace("g1", "g4"), 3) == [second]


def test_the_concordance_looks_inside_words_and_across_tags_on_both_sides(store, memory):
    store.memories.add(memory, [Entry(PUMP, "Die GROSSE Ölpumpe."), Entry("50% &lt;x1/&gt;", "b")])
    sought = ["BIG pump", "ölpump", "große", "%", "<x1/>", "g1", "_"]
    assert [len(store.memories.concordance(memory, text, 9)) for text in sought] == [1, 1, 1, 1, 1, 0, 0]


def test_an_import_says_what_it_did_and_a_second_changes_nothing(store, memory):
    content = tmx.Tmx(io.BytesIO(file(tu("a", "b") + tu("a", "c") + tu("a", "b") + tu("d", "")).encode()))
    assert [store.memories.load(memory, content) for _ in range(2)] == [Imported(2, 1, 1), Imported(0, 3, 1)]
    assert store.memories.get(memory).size == 2


def test_names_and_languages_are_checked(store, memory):
    for name, cause in ((" ACME", "already"), (" ", "1 to 100"), ("a\x1b", "printable")):
        with pytest.raises(InvalidInput, match=cause):
            store.memories.create(name, "en", "de")
    with pytest.raises(InvalidInput, match="is for en to fr, not en-GB to de-AT"):
        Job(store, "Stop.", memory=store.memories.create("French", "en", "fr").id)
    with pytest.raises(NotFound):
        Job(store, "Stop.", glossary=memory)
    assert store.documents() == []


def test_a_memory_outlives_its_documents_and_leaves_no_text_when_it_goes(store, memory, tmp_path):
    job, kept = Job(store, "Secret plan.", memory=memory), Job(store, "Public.", memory=memory)
    job.save(0, "Geheimer Plan.", confirmed=True)
    store.delete(job.key)
    assert pairs.from_memory("acme", tmp_path) == [pairs.Pair("Secret plan.", "Geheimer Plan.")]
    store.delete_collection(memory)
    assert not re.search(rb"(?i)secret|geheim", b"".join(path.read_bytes() for path in tmp_path.iterdir()))
    assert store.document(kept.key).memory is None


def test_a_missing_term_is_a_problem_until_it_is_written_and_only_untouched_drafts_are_redone(store):
    glossary = store.glossaries.create("Acme", "en", "de").id
    job = Job(store, "Paint <g1>the houses</g1>. Sell a house. Stop.", glossary=glossary).translate()

    def lacking():
        return [[problem.text for problem in s.problems if problem.kind == "missing_term"] for s in job[:]]

    job.save(1, "Verkauf ein Heim.")
    store.set_terms(glossary, {"house": "Haus"})
    with pytest.raises(InvalidInput, match="empty"):
        store.set_terms(glossary, {"house": "Heim", "-": "Strich"})
    assert lacking() == [["Haus"], ["Haus"], []]
    assert store.redo(job.key) == 1
    assert [segment.origin for segment in job[:]] == ["pending", "person", "machine"]
    job.translate().save(1, "Verkauf Häuser.")
    assert lacking() == [["Haus"], [], []]
    store.delete_collection(glossary)
    assert lacking() == [[], [], []]


def test_a_store_from_before_memories_opens_with_its_work_which_a_memory_then_takes(tmp_path):
    with contextlib.closing(sqlite3.connect(tmp_path / "workbench.sqlite3")) as old:
        old.executescript(f"""{schema.MIGRATIONS[0]}
            INSERT INTO documents VALUES ('a', 'a.txt', 'en', 'de', 'formal', 1.5, 3);
            INSERT INTO files VALUES ('a', CAST('Stop.' AS BLOB));
            INSERT INTO units VALUES ('a', 0, 'line 1', '{{}}', 'Stop.');
            INSERT INTO segments VALUES (7, 'a', 0, 0, 'person', 1, 2, 3, 1.5, 0.5, 0, x'00', 'Stop.', 'Halt.', '[]',
                'Stopp.', '', '', '{{"mt": "t5"}}', '{{"quality": 0.5}}');
            PRAGMA user_version = 1""")
    assert pairs.from_documents(tmp_path) == [pairs.Pair("Stop.", "Halt.", "Stopp.")]
    with contextlib.closing(Store(tmp_path)) as store:
        document, data, (segment,) = store.contents("a")
        assert (document.formality, document.memory, data, segment.version) == ("formal", None, b"Stop.", 2)
        store.attach("a", memory := store.memories.create("Acme", "en", "de").id, None)
        assert Job(store, "Stop.", memory=memory)[0].target == "Halt."


def test_a_download_that_waits_keeps_no_deleted_text_on_the_disk(store, memory, tmp_path):
    store.memories.add(memory, [Entry(f"Stop {n}.", f"Halt {n}.") for n in range(1500)])
    job, download = Job(store, "Zwiebelfisch."), store.memories.entries(memory)
    next(download)
    store.delete(job.key)
    assert not [path for path in tmp_path.iterdir() if b"Zwiebelfisch" in path.read_bytes()]
    assert len(list(download)) == 1499


def test_a_date_in_the_future_does_not_outrank_a_correction(store, memory):
    content = file(tu("Stop.", "Stopp.", 'changedate="29990101T000000Z"'))
    store.memories.load(memory, tmx.Tmx(io.BytesIO(content.encode())))
    Job(store, "Stop.", memory=memory).save(0, "Halt.", confirmed=True)
    assert store.memories.exact(memory, "Stop.") == "Halt."


def test_the_newest_correction_of_an_old_segment_comes_last_to_be_learned(store, memory, tmp_path):
    store.memories.add(memory, [Entry("Stop.", "Stopp.", 1), Entry("Go.", "Los.", 2), Entry("Stop.", "Halt.", 3)])
    assert [pair.target for pair in pairs.from_memory("Acme", tmp_path)][-2:] == ["Los.", "Halt."]
