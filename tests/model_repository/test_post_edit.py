"""Automatic post-editing, with the default models."""

import pytest

from postedit import InvalidInput, batching

SLIPS = ["Die Kinder spielen heute in die Küche.", "Ich fahre mit das Auto nach Hause.", "Er weiß dass wir kommen."]
RIGHT = ["Die Kinder spielen heute in der Küche.", "Ich fahre mit dem Auto nach Hause.", "Er weiß, dass wir kommen."]


def targets(segments):
    return [segment.target for segment in segments]


def test_slips_of_grammar_are_mended_with_no_source_and_shown(client):
    results = client.post_edit(SLIPS)
    assert targets(results) == RIGHT
    assert [[(s.target[c.start : c.end], c.old) for c in s.changes] for s in results] == [
        [("der", "die")],
        [("dem", "das")],
        [(",", "")],
    ]
    assert all(segment.quality is None for segment in results)


def test_right_text_and_odd_items_come_back_as_they_came(client):
    texts = [
        *RIGHT,
        "Ihre neue Gartenpumpe",
        "",
        " 📦\n",
        "Rufen Sie `in die Küche` unter https://example.org/die auf.",
    ]
    assert targets(client.post_edit(texts)) == texts
    assert client.post_edit([]) == client.post_edit([], []) == []


def test_with_its_source_a_wrong_word_is_replaced_and_a_right_sentence_left(client):
    sources = ["The children played in the garden with Anna.", "The door is red.", ""]
    drafts = ["Die Kinder spielten im Keller mit Anna.", "Die Tür ist rot.", "Ja."]
    results = client.post_edit(drafts, sources)
    assert targets(results) == [drafts[0].replace("Keller", "Garten"), *drafts[1:]]
    assert [change.old for change in results[0].changes] == ["Keller"]
    assert results[0].quality > client.estimate(sources[0], drafts[0]).quality


def test_a_term_does_not_give_way_to_a_word_that_qe_doubts_too(client):
    sources = ["Choose a warp style for the text.", "Each field has a default state."]
    drafts = ["Wählen Sie einen Verkrümmungsstil für den Text.", "Jedes Feld hat einen Ausgangsstatus."]
    assert targets(client.post_edit(drafts, sources)) == drafts


def test_tags_and_references_are_kept(client):
    (result,) = client.post_edit(["<g1>Tom &amp; Ann</g1> spielen heute in die Küche."], format="xml")
    assert result.target == "<g1>Tom &amp; Ann</g1> spielen heute in der Küche."
    assert [result.target[change.start : change.end] for change in result.changes] == ["der"]


def test_a_list_that_is_split_gives_the_result_of_the_whole(client, monkeypatch):
    whole = client.post_edit(SLIPS + RIGHT)
    monkeypatch.setattr(batching, "PART_CHARACTERS", 10)
    assert client.post_edit(SLIPS + RIGHT) == whole


def test_what_cannot_be_post_edited_is_refused_with_the_reason(client):
    with pytest.raises(InvalidInput, match="trained for en-de only"):
        client.post_edit(["Oui."], target_lang="fr")
    with pytest.raises(InvalidInput, match="2 sources but 1 targets"):
        client.post_edit(["Ja."], ["Yes.", "No."])
    with pytest.raises(InvalidInput, match="not a string"):
        client.post_edit("Ja.")
