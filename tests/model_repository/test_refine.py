"""The refine ensemble, with the default models."""

import random
from concurrent.futures import ThreadPoolExecutor

import pytest

import tiny
from postedit import Change, Delete, Insert, InvalidInput, Move, Substitute
from postedit_ensemble.text.words import word_spans
from postedit_workbench.evaluation import refine

SOURCE = "The children played in the garden until it got dark."
RIGHT = "Die Kinder spielten im Garten, bis es dunkel wurde."


def span(text, words):
    return text.index(words), text.index(words) + len(words)


@pytest.mark.parametrize(
    ("right", "wrong"),
    [("Garten", "Kühlschrank"), ("im Garten", "auf dem Dach"), ("Die", "Der"), ("dunkel", "hell"), (",", ";")],
)
def test_a_substitution_finds_the_right_words(client, right, wrong):
    target = RIGHT.replace(right, wrong)
    assert client.refine(SOURCE, target, [Substitute(*span(target, wrong))]).target == RIGHT


@pytest.mark.parametrize("missing", [" im", " im Garten", ","])
def test_one_insertion_finds_all_that_is_missing(client, missing):
    assert client.refine(SOURCE, RIGHT.replace(missing, ""), [Insert(RIGHT.index(missing))]).target == RIGHT


def test_all_kinds_of_action_work_together_and_the_result_is_estimated(client):
    target = "Die Hunde im Garten spielten, bis es es wurde."
    marks = [Substitute(4, 9), Move(20, 28, to=10), Delete(37, 39), Insert(40)]
    result = client.refine(SOURCE, target, marks)
    assert result.target == RIGHT
    assert result.quality == client.estimate(SOURCE, RIGHT).quality
    assert len(result.gaps) == len(result.words) + 1
    assert set(result.models) == {"refine", "qe"}


def test_no_actions_give_the_target_back(client):
    result = client.refine(SOURCE, target := " die  Kinder\u00a0📦 <b>spielten\r\n", [], estimate=False)
    assert (result.target, result.changes, result.quality) == (target, [], None)


def test_marking_a_word_again_gives_a_new_one(client):
    offers, (start, end) = [], span(RIGHT, "spielten")
    for _ in range(8):
        result = client.refine(SOURCE, RIGHT, [Substitute(start, end)], rejected=offers, estimate=False)
        offers.append(result.target[start : len(result.target) - len(RIGHT) + end])
    assert len({"spielten", *offers}) == 9


def test_typed_text_is_used_as_typed_while_the_model_fills_the_rest(client):
    target = RIGHT.replace("Kinder", "Hunde").replace("dunkel", "hell")
    result = client.refine(SOURCE, target, [Substitute(4, 9, "kleinen Łódźer"), Substitute(*span(target, "hell"))])
    assert result.target == RIGHT.replace("Kinder", "kleinen Łódźer")
    assert result.changes[0] == Change(4, 18, 4, 9, "Hunde")


def test_agreement_is_mended_only_on_request(client):
    source, target = "The old bridge is closed.", "Der alte Tunnel ist geschlossen."
    marks = [Substitute(*span(target, "Tunnel"), "Brücke")]
    assert client.refine(source, target, marks).target == "Der alte Brücke ist geschlossen."
    adjusted = client.refine(source, target, marks, adjust=True)
    assert adjusted.target == "Die alte Brücke ist geschlossen."
    assert [adjusted.target[change.start : change.end] for change in adjusted.changes] == ["Die", "Brücke"]


def test_tags_and_placeholders_under_a_mark_survive(client):
    target = "Die Kinder von {name} spielten im <b>Keller</b>."
    source = "The children of {name} played in the <b>garden</b>."
    result = client.refine(source, target, [Substitute(0, len(target))])
    assert [result.target.count(kept) for kept in ("{name}", "<b>", "</b>.")] == [1, 1, 1]
    mended = client.refine(source, target, [Substitute(*span(target, "<b>Keller</b>."))])
    assert mended.target == target.replace("Keller", "Garten")


def test_a_mark_deep_in_a_long_pair_is_filled_from_its_own_sentence(client):
    source = " ".join([*tiny.sentences(90), SOURCE, *tiny.sentences(20)])
    target = " ".join([*["Der Bericht über die alte Brücke kam spät an."] * 90, RIGHT, *["Es regnet."] * 20])
    wrong = target.replace("Garten", "Keller")
    assert client.refine(source, wrong, [Substitute(*span(wrong, "Keller"))], estimate=False).target == target


def test_unmarked_words_never_change_and_a_result_does_not_depend_on_its_batch(client):
    rng, queries = random.Random(0), []
    for draft in client.translate(tiny.sentences(40), estimate=False):
        (segment,) = draft.segments
        spans = rng.sample(word_spans(segment.target), 4)
        marks = [rng.choice([Substitute(*own), Delete(*own), Insert(own[0]), Move(*own, to=0)]) for own in spans]
        queries.append((segment.source, segment.target, marks))
    with ThreadPoolExecutor(20) as pool:
        together = list(pool.map(lambda query: client.refine(*query, estimate=False), queries))
    assert together == [client.refine(*query, estimate=False) for query in queries]
    assert not any(refine.unmarked_changes(*q[1:], r.target) for q, r in zip(queries, together, strict=True))


@pytest.mark.parametrize(
    ("marks", "options", "message"),
    [
        ([Move(0, 10, to=30), Move(4, 19, to=40)], {}, r"actions\[1\] = Move\(4, 19, 40\) crosses"),
        ([Insert(0)], {"rejected": ["a"] * 21}, "the limit is 20"),
        ([Insert(0)], {"target_lang": "fr"}, "trained for en-de only"),
    ],
)
def test_bad_input_is_refused_with_its_cause(client, marks, options, message):
    with pytest.raises(InvalidInput, match=message):
        client.refine(SOURCE, RIGHT, marks, **options)


def test_marks_from_the_reference_bring_a_draft_much_closer_to_it(client, data):
    figures = refine.Experiment(client, refine.triplets(client, data, "newstest2013", every=60)).main()
    draft, refined = (float(figures[name].split()[1]) for name in ("the draft", "all marks"))
    assert refined > draft + 17
    assert figures["unmarked words changed"] == "0"
