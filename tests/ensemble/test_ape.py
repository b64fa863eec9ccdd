import pytest
from hypothesis import given
from hypothesis import strategies as st

from postedit_ensemble.ape import edits
from postedit_ensemble.text.words import word_spans


def allowed(word):
    return {
        edits.edited(word, edit) for edit in edits.EDITS if edit != edits.COMMA and edits.allows(["so", word], 1, edit)
    }


@pytest.mark.parametrize(
    "word", ["nicht", "zwei", "dreizehnten", "12", "Berlin", "Kinder", "sie", "ihn", "muss", "ohne", "%", '"']
)
def test_a_word_that_carries_a_fact_is_never_replaced_or_deleted(word):
    assert not allowed(word)


def test_no_edit_changes_a_negation_an_owner_or_a_tense():
    assert all(word.startswith("kein") for word in allowed("keine"))
    assert all(word.startswith("sein") for word in allowed("seine"))
    assert allowed("ist") == {"sind"}
    assert allowed("rote") == {"rotem", "roten", "roter", "rotes"}


def test_protected_spans_names_and_joined_words_are_closed():
    text = "Er ruft `make all now` mit Karl von Linde und/oder https://x.de/der an, dann"
    words = word_spans(text)
    found = [text[slice(*word)] for word, is_open in zip(words, edits.open_places(text, words), strict=True) if is_open]
    assert found == ["ruft", "Karl", "Linde", "an"]


@given(st.dictionaries(st.sampled_from([1, 4, 7]), st.sampled_from(["-", "=der", "+,"])))
def test_changes_undo_to_the_draft_and_spacing_stays_clean(chosen):
    text = "Er sagte es ihr heute am frühen Morgen 📦."
    words = word_spans(text)
    edited, changes = edits.applied(text, [(words[place], chosen[place]) for place in sorted(chosen)])
    assert "  " not in edited and " ," not in edited
    assert [text[change.old_start : change.old_end] for change in changes] == [change.old for change in changes]
    for change in reversed(changes):
        edited = edited[: change.start] + change.old + edited[change.end :]
    assert edited == text
