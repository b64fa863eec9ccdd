"""Document context, with the default models."""

import re

import pytest

from postedit import InvalidInput, batching
from postedit_workbench.evaluation import context

LAMP, COST = "We bought a lamp.", "It was expensive."


def texts(results):
    return [result.text for result in results]


def test_it_takes_the_gender_of_the_noun_before(client):
    results = client.translate([f"We bought a {noun}. {COST}" for noun in ("lamp", "table", "house")])
    assert [result.segments[1].target.split()[0] for result in results] == ["Sie", "Er", "Es"]


def test_a_person_takes_the_gender_that_the_sentence_before_gives(client):
    pair = client.translate([f"{who} moved to Bonn. Miller worked as a teacher." for who in ("She", "He")])
    assert [re.search(r"Lehrer\w*", result.text)[0] for result in pair] == ["Lehrerin", "Lehrer"]


def test_an_empty_it_stays_neuter(client):
    results = client.translate([f"{LAMP} It was raining.", f"{LAMP} It is important that you come."])
    assert [result.segments[1].target.split()[0] for result in results] == ["Es", "Es"]


def test_a_first_sentence_and_no_context_give_the_sentence_level_result(client):
    alone = texts(client.translate([COST, LAMP, COST]))
    assert texts(client.translate([COST, LAMP, COST], document=True, context=False)) == alone
    assert client.translate(COST, previous=[LAMP], context=False).text == alone[0]
    assert texts(client.translate([COST, LAMP, COST], document=True)) == [*alone[:2], "Sie war teuer."]
    assert alone[2] == "Es war teuer."


def test_context_can_be_given_by_hand(client):
    assert client.translate(COST, previous=[LAMP]).text == "Sie war teuer."
    assert client.translate(COST, previous=[(LAMP, "Wir kauften einen Leuchter.")]).text == "Er war teuer."
    assert texts(client.translate([COST, COST], previous=[[], [LAMP]])) == ["Es war teuer.", "Sie war teuer."]
    assert client.translate(f"<b>{COST}</b>", previous=[f"<i>{LAMP}"], format="xml").text == "<b>Sie war teuer.</b>"


def test_the_score_prefers_the_pronoun_that_the_context_asks_for(client):
    targets = ["Er war teuer.", "Sie war teuer.", "Es war teuer."]
    alone, after = (client.score([COST] * 3, targets, previous) for previous in (None, [[LAMP]] * 3))
    assert (alone.index(max(alone)), after.index(max(after))) == (2, 1)
    assert client.score(COST, "Sie war teuer.", [LAMP]) == after[1] < 0


@pytest.mark.parametrize(("format", "frame"), [("text", "{}\n\n"), ("html", "<p>{}</p>")])
def test_a_text_that_is_split_gives_the_result_of_the_whole(client, monkeypatch, format, frame):
    lines = [LAMP, "***", COST, "She found a key.", "Thanks.", "It was lying there.", "The doctor laughed."]
    lines = [frame.format(line) for line in lines]
    whole, listed = (
        client.translate("".join(lines), format=format),
        client.translate(lines, format=format, document=True),
    )
    monkeypatch.setattr(batching, "PART_CHARACTERS", 10)
    assert client.translate("".join(lines), format=format) == whole
    assert client.translate(lines, format=format, document=True) == listed
    assert "".join(texts(listed)) == whole.text
    assert "Sie war teuer." in whole.text


def test_a_model_with_no_context_layers_says_so(client):
    result = client.translate(f"{LAMP} {COST}", target_lang="fr")
    assert result.models["context"] == "none"
    assert result.segments[1].target == client.translate(COST, target_lang="fr").text


@pytest.mark.parametrize(
    ("text", "previous", "message"),
    [
        (COST, LAMP, "previous must be a list"),
        (COST, [("a", "b", "c")], r"previous\[0\] must be a string"),
        (COST, [("a" * 10_001, "b")], "10,001 characters"),
        ([COST, COST, COST], [LAMP], "a list for each of the 3 items"),
    ],
)
def test_bad_context_is_named(client, text, previous, message):
    with pytest.raises(InvalidInput, match=message):
        client.translate(text, previous=previous)


def test_most_everyday_things_get_their_pronoun(client):
    assert int(context.everyday(client, {"default": True})["default"].split()[0]) >= 70
