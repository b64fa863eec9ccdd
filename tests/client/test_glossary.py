import pytest
from hypothesis import given
from hypothesis import strategies as st

from postedit import InvalidInput
from postedit.glossary import indexed

ENTRIES = {
    "house": "Haus",
    "White House": "Weißes Haus",
    "house of cards": "Kartenhaus",
    "policy": "Richtlinie",
    "child": "Kind",
    "unit": "Einheit",
    "new": "neu",
    "stop": "anhalten",
    "write": "schreiben",
    "data center": "Rechenzentrum",
    "café": "Kaffeehaus",
    "C++": "C++",
    "IT": "EDV",
    "apple": "Apfel",
    "Apple": "Apple",
    "setting": "Rahmen",
    "settings": "Einstellungen",
}
GLOSSARY = indexed(ENTRIES, "en", "de")


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("Houses, a HOUSE, the house’s roof", {"Houses": "Haus", "HOUSE": "Haus", "house’s": "Haus"}),
        ("policies for children", {"policies": "Richtlinie", "children": "Kind"}),
        ("It stopped, and wrote.", {"stopped": "anhalten", "wrote": "schreiben"}),
        ("a warehouse, household, in-house news of united housing", {}),
        ("the White House of cards", {"House of cards": "Kartenhaus"}),
        ("data-center and data\n  centers", {"data-center": "Rechenzentrum", "data\n  centers": "Rechenzentrum"}),
        ("data, center; data - center", {}),
        ("a cafe\u0301 hou\u00adse", {"cafe\u0301": "Kaffeehaus", "hou\u00adse": "Haus"}),
        ("C or c++", {"c++": "c++"}),
        ("IT does it", {"IT": "EDV"}),
        ("Apple sells apples", {"Apple": "Apple", "apples": "Apfel"}),
        ("settings", {"settings": "Einstellungen"}),
    ],
)
def test_a_term_matches_its_forms_as_whole_words_and_the_longest_wins(text, found):
    assert {text[term.start : term.end]: term.target for term in GLOSSARY.find(text)} == found


def test_no_term_is_found_in_a_closed_span():
    assert [term.start for term in GLOSSARY.find("a.org/house house", [(0, 11)])] == [12]


@given(st.lists(st.sampled_from([*" ".join(ENTRIES).split(), "houses", "wrote", "s", "'s", "-", " ", " ", "\n"])))
def test_the_entries_that_are_sent_find_what_the_whole_glossary_finds(words):
    text = "".join(words)
    assert indexed(GLOSSARY.needed([text]), "en", "de").find(text) == GLOSSARY.find(text)


def test_only_entries_that_a_text_can_need_are_sent_though_markup_hides_them():
    large = indexed({f"term {number}": "Begriff" for number in range(5000)} | ENTRIES, "en", "de")
    needed = large.needed(["<td><b>H</b>ouses</td><td>caf&eacute; term 77</td>"])
    assert needed.keys() == {"house", "café", "term 77"}


def test_a_mapping_is_indexed_once_and_again_when_it_changes():
    entries = {"house": "Haus"}
    first = indexed(entries, "en", "de")
    assert indexed(dict(entries), "en", "de") is first
    entries["house"] = "Villa"
    assert indexed(entries, "en", "de").find("house")[0].target == "Villa"


@pytest.mark.parametrize(
    ("entries", "message"),
    [
        ([("house", "Haus")], "must map source terms to target terms"),
        ({"house": ["Haus"]}, "must be a string, not list"),
        ({"house": " "}, "target term of the glossary's entry 'house' is empty"),
        ({"": "Haus"}, "source term .* is empty"),
        ({"house": "a" * 201}, "201 characters; the limit is 200"),
        ({"house": "\ud800"}, "not valid Unicode"),
    ],
)
def test_a_bad_glossary_is_refused_with_the_cause(entries, message):
    with pytest.raises(InvalidInput, match=message):
        indexed(entries, "en", "de")
