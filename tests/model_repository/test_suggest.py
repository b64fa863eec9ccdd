"""The suggest ensemble, with the default models."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from postedit import InvalidInput
from postedit_workbench.evaluation.suggest import Table

SOURCE = "The children played in the garden until it got dark."
RIGHT = "Die Kinder spielten im Garten, bis es dunkel wurde."


def offers(client, target, word, k=5):
    start = target.index(word)
    return client.suggest(SOURCE, target, start, start + len(word), k)


@pytest.mark.parametrize(
    ("target", "word"),
    [
        (RIGHT.replace("Garten", "Kühlschrank"), "Kühlschrank"),
        (RIGHT.replace("Garten", "Kühlschrank"), "schra"),
        (RIGHT.replace("im Garten", "auf dem Dach"), "auf dem Dach"),
        (RIGHT.replace("Die", "Der"), "Der"),
        (RIGHT.replace("bis es", "bis es es"), "es"),
    ],
)
def test_the_right_sentence_is_among_the_suggestions(client, target, word):
    assert RIGHT in [suggestion.applied(target) for suggestion in offers(client, target, word)]


def test_an_empty_span_inserts(client):
    target = RIGHT.replace(" im", "")
    at = target.index("Garten")
    assert client.suggest(SOURCE, target, at, at)[0].applied(target) == RIGHT


@pytest.mark.parametrize("k", [1, 5, 20])
def test_suggestions_are_distinct_new_and_ranked(client, k):
    found = offers(client, RIGHT, "spielten", k)
    assert len({suggestion.applied(RIGHT) for suggestion in found} - {RIGHT}) == k
    assert [s.score for s in found] == sorted((s.score for s in found), reverse=True)
    assert found[0].models["suggest"].startswith("xlm-roberta-base@")


def test_tags_and_placeholders_in_the_selection_survive(client):
    target = "Die Kinder von {name} spielten im <b>Keller</b>."
    found = offers(client, target, "von {name} spielten im <b>Keller</b>", 20)
    assert all([s.applied(target).count(span) for span in ("{name}", "<b>", "</b>")] == [1, 1, 1] for s in found)
    assert target.replace("Keller", "Garten") in [suggestion.applied(target) for suggestion in found]
    assert offers(client, target, "{name}") == []


def test_a_pair_longer_than_the_window_gets_suggestions_at_its_end(client):
    source = "The house is old. " * 300 + SOURCE
    target = "Das Haus ist alt. " * 300 + RIGHT.replace("Garten", "Keller")
    at = target.index("Keller")
    assert "Garten" in [suggestion.text for suggestion in client.suggest(source, target, at, at + 6)]


def test_a_result_does_not_depend_on_other_requests(client):
    words = RIGHT.split()
    with ThreadPoolExecutor(len(words)) as pool:
        assert list(pool.map(lambda w: offers(client, RIGHT, w), words)) == [offers(client, RIGHT, w) for w in words]


@pytest.mark.parametrize(
    ("arguments", "options", "message"),
    [
        ((0, 99), {}, "from 0 to 99 is outside the target"),
        ((-1, 2), {}, "outside the target"),
        ((5, 2), {}, "reversed"),
        ((0, 3, 21), {}, "k is 21; it must be from 1 to the limit of 20"),
        ((0.5, 3), {}, "Expected `int`"),
        ((0, 3), {"target_lang": "fr"}, "trained for en-de only"),
    ],
)
def test_a_bad_request_is_named(client, arguments, options, message):
    with pytest.raises(InvalidInput, match=message):
        client.suggest(SOURCE, RIGHT, *arguments, **options)


def test_the_untouched_drafts_score_as_in_the_paper(data):
    table = Table(data, "dev")
    assert table.scores(table.drafts) == "TER 31.37  BLEU 50.37"
