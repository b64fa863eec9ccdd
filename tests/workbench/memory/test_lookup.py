import random

import pytest
from rapidfuzz.distance import Levenshtein

from postedit import Segment, Translation
from postedit_workbench.memory import entries, fuzzy, recall
from postedit_workbench.memory.entries import Entry


def test_the_index_finds_just_what_a_full_scan_does():
    chance, index, found = random.Random(0), fuzzy.Index(), 0

    def sentence():
        return chance.choices("abcdefg", weights=[20, 9, 5, 3, 2, 1, 1], k=chance.randrange(13))

    sources = [sentence() for _ in range(600)]
    index.extend(enumerate(map(" ".join, sources)))
    for query in (sentence() + ["new"] * (number % 3 == 0) for number in range(200)):
        scores = [Levenshtein.normalized_similarity(query, source) if query else 0 for source in sources]
        wanted = sorted((n for n, score in enumerate(scores) if score >= 0.75), key=lambda n: (-scores[n], -n))
        assert index.search(" ".join(query)) == wanted
        found += len(wanted)
    assert found > 200


@pytest.mark.parametrize(
    ("other", "percent"),
    [("PRESS the <g1>red</g1> button!", 99), ("Press the blue button.", 75), ("Press the red button now.", 80)],
)
def test_the_percentage_counts_words(other, percent):
    assert fuzzy.percent("Press the red button.", other) == percent


def test_differences_are_whole_words_signs_and_tags():
    steps = fuzzy.differences("Stop the big red pump &amp; wait.", "Stop the small green <g1>pump</g1> &amp; wait!")
    assert [(step.old, step.new) for step in steps if step.old != step.new] == [
        ("big red ", "small green <g1>"),
        ("", "</g1>"),
        (".", "!"),
    ]


def test_only_layout_and_the_numbers_of_tags_leave_a_match_exact():
    key = entries.key("Café <g1>is</g1> open.")
    assert entries.key(" Cafe\u0301\n  <g7>is</g7> open.") == key
    assert key not in map(entries.key, ["café <g1>is</g1> open.", "Café is open.", "Café is <g1>open</g1>."])


@pytest.mark.parametrize(
    ("source", "target"),
    [
        (" <g4>a</g4> <x6/> b\n", " <x6/> c <g4>d</g4>\n"),
        ("a b", "c d"),
        ("a\nb <x1/>", "<x1/> c\nd"),
        ("a</g3> b", "</g3> c d"),
    ],
)
def test_a_target_takes_the_tags_and_layout_of_its_new_source(source, target):
    assert entries.fitted(Entry("<g1>a</g1> <x2/> b", "<x2/> c\n<g1>d</g1>"), source) == target


def test_matches_replace_sentences_and_runs_of_them_and_offsets_follow():
    source, text = "A & b. See Fig. Three. Go.", "X. Siehe Feige. Drei. Los."
    spans = [("A & b.", "X."), ("See Fig.", "Siehe Feige."), ("Three.", "Drei."), ("Go.", "Los.")]
    segments = [Segment(a, b, source_start=source.index(a), target_start=text.index(b)) for a, b in spans]
    memory = {"A &amp; b.": "A &amp; <g1>B</g1>.", "See Fig. Three.": "Siehe Abb. 3."}
    result = recall.applied(source, Translation(text, segments, {}), memory.get, is_tagged=False)
    assert result.text == "A & B. Siehe Abb. 3. Los."
    assert [s.models == recall.MEMORY for s in result.segments] == [True, True, False]
    assert all(result.text.startswith(s.target, s.target_start) for s in result.segments)
