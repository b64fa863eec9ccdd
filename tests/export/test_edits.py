import random

from hypothesis import given
from hypothesis import strategies as st
from rapidfuzz.distance import Levenshtein
from sacrebleu.metrics.lib_ter import translation_edit_rate

from postedit import Delete, Insert, Move, Substitute
from postedit_ensemble.refine import marking, units
from postedit_ensemble.refine.template import Mark
from postedit_ensemble.text.words import words_of
from postedit_export.corpora import edits, mlqe
from postedit_export.corpora.touches import touches


def edit_count(draft, reference):
    order, shifts = edits.reordered(draft, reference)
    return shifts + Levenshtein.distance([draft[index] for index in order], reference)


def test_a_draft_is_marked_as_a_person_would():
    found = touches("heute wir gehen ja oft in Wald und Park", "wir gehen oft heute in den Wald oder Park")
    assert [t.action for t in found] == [Delete(16, 18), Move(0, 5, to=23), Insert(26), Substitute(31, 34)]


def shuffled(rng):
    reference = rng.sample("abcdefghijklmnopqrstuvwxyz", 14)
    draft, start = [w if rng.random() < 0.8 else w.upper() for w in reference if rng.random() < 0.9], rng.randrange(8)
    return draft[:start] + draft[start + 3 :] + draft[start : start + 3], reference


def assert_counts_differ_only_by_ties(pairs):
    counts = [(edit_count(*pair), translation_edit_rate(*pair)[0]) for pair in pairs]
    ours, theirs = map(sum, zip(*counts, strict=True))
    assert sum(own == other for own, other in counts) > 0.95 * len(counts)
    assert abs(ours - theirs) < 0.01 * theirs


def test_edit_counts_are_those_of_sacrebleus_ter():
    assert_counts_differ_only_by_ties([shuffled(random.Random(seed)) for seed in range(300)])


def test_edit_counts_on_real_post_edits_are_too(data):
    items = mlqe.read(data, "en-de-wmt20", "dev")
    assert_counts_differ_only_by_ties([(words_of(item.target), words_of(item.post_edit)) for item in items])


SENTENCES = st.lists(st.sampled_from(["der", "die", "Hund", "Katze", "sieht", "nie", ",", "."]), max_size=14)


@given(SENTENCES, SENTENCES, st.booleans())
def test_the_actions_with_the_references_words_give_the_reference(draft, reference, by_run):
    draft, actions = " ".join(draft), []
    for touch in touches(draft, " ".join(reference), by_run):
        action, words = touch.action, " ".join(reference[index] for index in touch.wanted)
        if isinstance(action, Insert | Substitute):
            action = (
                Insert(action.at, words) if isinstance(action, Insert) else Substitute(action.start, action.end, words)
            )
        actions.append(action)
    result = marking.marked(units.read(draft), actions, "", draft)
    assert [word for unit in result if unit.mark is not Mark.DELETE for word in unit.text.split()] == reference
