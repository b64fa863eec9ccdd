"""The estimate ensemble, with the default models."""

import pytest

from postedit import RED, InvalidInput
from postedit_workbench.evaluation import qe

SOURCE = "The children played in the garden with Anna until it got dark."
RIGHT = "Die Kinder spielten mit Anna im Garten, bis es dunkel wurde."
WRONG = RIGHT.replace("Anna", "Peter")


def test_a_changed_name_is_the_most_doubtful(client):
    right, wrong = client.estimate([SOURCE] * 2, [RIGHT, WRONG])
    worst = max(wrong.words, key=lambda word: word.error)
    assert (worst.text, worst.error >= RED) == ("Peter", True)
    assert wrong.quality < right.quality


def test_offsets_count_code_points_in_the_text_as_sent(client):
    target = "  👩‍🔧 Gru\u0308ße </s> \u200b aus 𝕂öln"
    segment = client.estimate("Greetings from Cologne", target)
    assert segment.target == target
    assert [target[word.start : word.end] for word in segment.words] == ["👩‍🔧", "Gru\u0308ße", *"</s>", "aus", "𝕂öln"]


def test_an_empty_target_is_all_gap(client):
    segment = client.estimate(SOURCE, "")
    assert (segment.quality, segment.words, segment.gaps) == (0, [], [1])


def test_a_pair_longer_than_the_window_is_scored_to_its_end(client):
    targets = [f"Haus {n} ist alt." for n in range(150)]
    source = " ".join(f"House {n} is old." for n in range(150)) + " " + SOURCE
    segment = client.estimate(source, " ".join([*targets, WRONG]))
    assert len(segment.words) == 150 * 5 + 13
    assert max(segment.words[-13:], key=lambda word: word.error).text == "Peter"


def test_a_pair_that_was_not_trained_is_refused(client):
    with pytest.raises(InvalidInput, match="trained for en-de only, not for en-fr"):
        client.estimate("Hello", "Bonjour", target_lang="fr")


def test_the_served_model_meets_its_floor_on_dev(client, data):
    figures = qe.label_sets(client, data, "dev")["en-de-wmt20"]
    assert float(figures["Pearson"]) >= 0.50
    assert float(figures["MCC"].split()[0]) >= 0.42


def test_a_target_of_tags_alone_has_no_quality(client):
    assert client.estimate("<b>Save all files</b>", "<b></b>").quality == 0


def test_signs_that_stand_together_are_not_marked(client):
    assert max(word.error for word in client.estimate("It rose by 5%.", "Es stieg um 5%.").words[-2:]) < 0.3
