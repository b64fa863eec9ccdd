import contextlib
import re
import sqlite3

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from postedit import Change, Error, InvalidInput, Segment, Translation, Word
from postedit_workbench.documents import Target, Unit, tagged
from postedit_workbench.store import Conflict, Edit, NotFound, Store, cutting, schema
from postedit_workbench.store.records import Analysis

CROSSING = "  Stop <g1>the pump. Drain 🌱 it</g1> now.<br2/> Wait &amp; see <x3/>. "


@pytest.fixture
def store(tmp_path):
    with contextlib.closing(Store(tmp_path)) as store:
        yield store


class Job:
    def __init__(self, store, *units, **attached):
        self.store, self.units = store, [Unit(unit) if isinstance(unit, str) else unit for unit in units]
        self.key = store.create("a.txt", b"file", self.units, "en-GB", "de-AT", **attached).id

    def __getitem__(self, index):
        return self.store.contents(self.key)[2][index]

    def translate(self, limit=100):
        pending = self.store.to_translate(limit, 0)[1]
        self.store.translated(self.key, [(segment, shouted(segment.source)) for segment in pending])
        return self

    def save(self, index, target, confirmed=False):
        return self.store.save(self.key, [Edit(self[index].id, self[index].version, target, confirmed)])[0]

    def targets(self):
        return cutting.targets(self.units, self[:])


def shout(text):
    return re.sub(r"(<.*?>|&\w+;)|.", lambda match: match[1] or match[0].upper(), text)


def shouted(text):
    sentences = re.finditer(r"[A-Z][^.]*\.", text)
    segments = [
        Segment(s[0], shout(s[0]), 0.5, source_start=s.start(), target_start=s.start(), models={"mt": "loud"})
        for s in sentences
    ]
    return Translation(shout(text), segments, {})


def test_source_draft_and_final_text_outlive_the_process(store, tmp_path):
    job = Job(store, "Stop. Go.").translate()
    job.save(1, "Los.", confirmed=True)
    with contextlib.closing(Store(tmp_path)) as again:
        segments, (progress,) = again.contents(job.key)[2], again.documents()
    assert [(s.source, s.draft, s.target) for s in segments] == [("Stop.", "STOP.", "STOP."), ("Go.", "GO.", "Los.")]
    assert (progress.segments, progress.pending, progress.confirmed) == (2, 0, 1)
    assert store.path.stat().st_mode & 0o077 == 0


def test_an_edit_can_be_sent_again_but_never_overwrites_one_that_it_did_not_see(store):
    job = Job(store, "Stop.").translate()
    first, other = (Edit(job[0].id, job[0].version, target) for target in ("Halt.", "Stopp."))
    outcomes = store.save(job.key, [first, first, other, Edit(99, 0, "")])
    assert [outcome.status for outcome in outcomes] == ["saved", "saved", "conflict", "gone"]
    assert outcomes[2].segment.target == job[0].target == "Halt."


def test_one_document_cannot_reach_the_segments_of_another(store):
    one, other = Job(store, "Stop.").translate(), Job(store, "Go.")
    assert store.save(other.key, [Edit(one[0].id, one[0].version, "Halt.")])[0].status == "gone"
    assert store.details(other.key, [one[0].id]) == []


def test_late_answers_of_the_models_leave_newer_typing_alone(store):
    job = Job(store, "Stop. Go.")
    (pending,) = store.to_translate(1, 0)[1]
    job.save(0, "Halt")
    store.translated(job.key, [(pending, shouted(pending.source))])
    (seen,) = store.to_estimate(1, -1)[1]
    job.save(0, "Halt. Los.")
    store.estimated(job.key, [(seen, Analysis(0.1, [Word("Halt", 0, 4, 0.9)]))])
    assert [(s.target, s.quality, s.analysis) for s in job[:]] == [("Halt. Los.", None, None)]


def test_an_imported_target_is_estimated_at_once_and_a_typed_one_after_a_rest(store):
    key = store.create("a.xlf", b"", [Unit("Stop.", "Halt.")], "en", "de").id
    (segment,) = store.to_estimate(1, 60)[1]
    store.save(key, [Edit(segment.id, segment.version, "Stopp.")])
    assert store.to_estimate(1, 60) is None


def test_what_post_editing_changed_is_kept_with_the_draft(store):
    job, change = Job(store, "It runs."), Change(0, 3, 0, 2, "Es")
    result = Segment("It runs.", "Sie läuft.", 0.9, changes=[change], models={"mt": "t5"})
    store.translated(job.key, [(job[0], Translation(result.target, [result], {}))])
    assert (job[0].analysis.changes, job[0].models, job[0].quality) == ([change], {"mt": "t5"}, 0.9)


def test_a_long_paragraph_is_translated_in_parts_and_comes_back_whole(store):
    text = "The pump runs.\nIt is loud enough. " * 200 + "The end."
    job = Job(store, text).translate(limit=1)
    assert 0 < store.documents()[0].pending < store.documents()[0].segments
    assert [s.source for s in store.to_translate(1, 2)[2]] == [s.source for s in job[:] if s.target][-2:]
    assert job.translate().targets() == [Target(shout(text), 0.5)]


def test_a_unit_that_the_models_refuse_says_why_and_waits_no_longer(store):
    job = Job(store, "Stop.")
    store.translated(job.key, [(job[0], InvalidInput("no model"))])
    assert [(problem.kind, problem.text) for problem in job[0].problems] == [
        ("not_translated", "no model"),
        ("empty", ""),
    ]
    assert store.to_translate(1, 0) is None


@pytest.mark.parametrize(
    ("target", "cause"),
    [
        ("<g1>a", "pair"),
        ("</g1>a<g1>", "pair"),
        ("<g1>a<g2>b</g1></g2>", "pair"),
        ("<x3/><x3/>", "more often"),
        ("<x4/>", "more often"),
        ("<script>", "no part of a tag"),
        ("a & b", "no part of a tag"),
        ("\ud800", "Unicode"),
        pytest.param("a" * 100_001, "limit", id="long"),
    ],
)
def test_a_target_that_would_break_the_file_is_refused(store, target, cause):
    job = Job(store, "Press <g1>this</g1> <g2>key</g2><x3/>.").translate()
    outcome = job.save(0, target)
    assert (outcome.status, job[0].target) == ("refused", job[0].draft)
    assert cause in outcome.reason


@pytest.mark.parametrize(
    ("target", "problems"),
    [
        ("<g1>1.500</g1> Liter", []),
        ("1.500 Liter", [("missing_tag", "g1")]),
        ("<g1>1,500</g1> Liter", [("lost_number", "1,500")]),
        ("<g1>1.600</g1> Liter", [("lost_number", "1,500"), ("invented_number", "1.600")]),
        ("<g1> </g1>", [("empty", "")]),
    ],
)
def test_each_save_is_checked_for_tags_numbers_and_emptiness(store, target, problems):
    saved = Job(store, "Add <g1>1,500</g1> litres.").translate().save(0, target).segment
    assert [(problem.kind, problem.text) for problem in saved.problems] == problems


def test_a_confirmed_segment_fills_its_repetitions_but_spares_what_a_person_wrote(store):
    same = "Stop <g1>it</g1>."
    job = Job(store, same, "Go <x1/>. Stop <g2>it</g2>.", same, Unit(same, "Aus.", True), f"Wait. {same}")
    job.translate(limit=3).save(3, "Meins.")
    job.save(4, "Aus.", confirmed=False)
    job.save(4, "Ganz aus.")
    assert job.save(0, "<g1>Halt</g1>.", confirmed=True).filled == 1
    job.translate()
    assert [s.target for s in job[2:]] == ["<g2>Halt</g2>.", "Meins.", "Ganz aus.", "WAIT.", "<g1>Halt</g1>."]
    assert [s.confirmed for s in job[:]] == [True] + [False] * 6


def test_join_and_split_move_the_drafts_too_and_are_news_to_other_tabs(store):
    job = Job(store, "See Fig. Three now.", "Next.").translate()
    before, second = store.document(job.key).revision, job[1].id
    store.join(job.key, job[0].id, job[0].version)
    news = store.changes(job.key, before)
    assert ([s.source for s in news.segments], news.removed) == (["See Fig. Three now."], [second])
    job.save(0, "So SEE FIG. THREE NOW.")
    with pytest.raises(Conflict):
        store.split(job.key, job[0].id, 1, 4, 7)
    store.split(job.key, job[0].id, job[0].version, 4, 7)
    assert [(s.source, s.draft, s.target) for s in job[:2]] == [
        ("See", "SEE", "So SEE"),
        ("Fig. Three now.", "FIG. THREE NOW.", "FIG. THREE NOW."),
    ]
    with pytest.raises(InvalidInput, match="another paragraph"):
        store.join(job.key, job[1].id, job[1].version)


def test_a_half_with_no_target_is_translated_afresh(store):
    job = Job(store, Unit("Stop. Go.", "Halt."))
    store.split(job.key, job[0].id, 0, 6, 5)
    assert job.translate().targets()[0].text == "Halt. GO."


def test_no_joins_splits_or_edits_make_a_unit_ill_formed(store):
    offset = st.integers(0, 45)

    @settings(max_examples=60)
    @given(st.lists(st.tuples(st.sampled_from(["join", "split", "cut", "draft"]), offset, offset, offset), max_size=8))
    def check(steps):
        job = Job(store, CROSSING).translate()
        for verb, index, one, other in steps:
            segment = job[index := index % len(job[:])]
            with contextlib.suppress(InvalidInput):
                if verb == "join":
                    store.join(job.key, segment.id, segment.version)
                elif verb == "split":
                    store.split(job.key, segment.id, segment.version, one, other)
                else:
                    job.save(index, segment.target[:one] + segment.target[other:] if verb == "cut" else segment.draft)
        assert all(CROSSING.startswith(segment.source, segment.start) for segment in job[:])
        tagged.complete(job.targets()[0].text, CROSSING)

    check()


def test_export_leaves_untouched_units_alone_and_drops_no_sentence(store):
    job = Job(store, "Stop. Go. Wait.", Unit("Yes.", "Ja."), Unit("No.", "Nein."), "Later.").translate(limit=1)
    job.save(1, "")
    job.save(2, "", confirmed=True)
    job.save(4, "Nein.", confirmed=True)
    assert [target and (target.text, target.confirmed) for target in job.targets()] == [
        ("STOP. Go. ", False),
        None,
        ("Nein.", True),
        None,
    ]


def test_a_space_left_in_an_unconfirmed_target_drops_no_sentence(store):
    job = Job(store, "Stop. Go.", "Wait.").translate()
    job.save(1, " ")
    job.save(2, "\u00a0")
    assert [target and target.text for target in job.targets()] == ["STOP. Go.", None]


def test_an_unconfirmed_target_of_only_tags_drops_no_sentence(store):
    job = Job(store, "Stop. Go <g1>on</g1> <x2/>.").translate()
    job.save(1, "<g1></g1> <x2/>")
    assert job.targets()[0].text == "STOP. Go <g1>on</g1> <x2/>."


def test_a_deleted_document_leaves_no_text_on_the_disk(store, tmp_path):
    kept, job = Job(store, "Public.").translate(), Job(store, "Secret plan. " * 500).translate()
    job.save(0, "Geheimer Plan.", confirmed=True)
    store.delete(job.key)
    assert not re.search(rb"(?i)secret|geheim", b"".join(path.read_bytes() for path in tmp_path.iterdir()))
    assert [document.id for document in store.documents()] == [kept.key]
    with pytest.raises(NotFound):
        store.changes(job.key)


def test_a_migration_runs_once_and_wholly_or_not_at_all(store, tmp_path, monkeypatch):
    released, step = schema.MIGRATIONS, "CREATE TABLE later (name TEXT);"
    Job(store, "Stop.")
    monkeypatch.setattr(schema, "MIGRATIONS", [*released, step, "nonsense;"])
    with pytest.raises(Error, match="cannot open the store"):
        Store(tmp_path)
    monkeypatch.setattr(schema, "MIGRATIONS", [*released, step])
    for _ in range(2):
        with contextlib.closing(Store(tmp_path)) as migrated:
            assert len(migrated.documents()) == 1
    monkeypatch.setattr(schema, "MIGRATIONS", released)
    with pytest.raises(Error, match="a newer postedit"):
        Store(tmp_path)
    with contextlib.closing(sqlite3.connect(store.path)) as database:
        assert database.execute("PRAGMA user_version").fetchone() == (len(released) + 1,)


def test_a_file_that_is_no_store_is_refused_and_left_as_it_is(tmp_path):
    (path := tmp_path / "workbench.sqlite3").write_bytes(b"notes" * 100)
    with pytest.raises(Error, match="not a database"):
        Store(tmp_path)
    assert path.read_bytes() == b"notes" * 100
