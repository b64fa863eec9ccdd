import json
import re
from urllib.request import urlopen

import pytest

from postedit import SURE, InvalidInput, Problem, ProblemKind, Substitute

SOURCE, OWN = "The old car stands in the garden.", "Das alte Auto steht im Garten."
CAR, WITH_TERM = {"car": "Limousine"}, "Die alte Limousine steht im Garten."


def missing(term):
    return [Problem(ProblemKind.MISSING_TERM, term)]


@pytest.mark.parametrize("options", [{}, {"beam": 4}, {"formality": "informal"}])
def test_a_term_is_inflected_in_the_place_of_the_models_word(client, options):
    glossary = {"house": "Gebäude", "tree": "Obstbaum", "tree house": "Baumhütte"}
    text = "You see the roofs of the Houses, two trees and a tree house."
    (segment,) = client.translate(text, glossary=glossary, **options).segments
    assert re.search("Gebäude.*zwei Obstbäume und eine Baumhütte", segment.target) and not segment.problems
    assert "Häuser" not in segment.target


@pytest.mark.parametrize("language", ["de", "fr"])
def test_kept_terms_and_those_that_the_model_cannot_spell_come_through(client, language):
    glossary = {"Save the Children": "Save the Children", "city": "Łódź", "report": "Rapport"}
    texts = ["She works for Save the Children in the city.", "City", "See example.org/report for the report."]
    first, second, third = client.translate(texts, glossary=glossary, target_lang=language)
    assert re.search("Save the Children.*Łódź", first.text) and not first.segments[0].problems
    assert second.text == "Łódź"
    assert "example.org/report" in third.text and "rapport" in third.text.lower()


def test_a_model_that_was_not_taught_terms_uses_them_too(client):
    text = client.translate("We sold the car yesterday.", glossary={"car": "bagnole"}, target_lang="fr").text
    assert "bagnole" in text and "voiture" not in text


def test_tags_and_links_follow_a_term(client):
    result = client.translate("The old <b>car</b> stands in the garden.", format="html", glossary=CAR)
    assert "ie alte <b>Limousine</b>" in result.text
    (segment,) = client.translate(SOURCE, glossary=CAR).segments
    sure = (link for link in segment.alignment if link.weight >= SURE)
    pairs = {(SOURCE[slice(*link.source)], segment.target[slice(*link.target)]) for link in sure}
    assert {("old", "alte"), ("car", "Limousine"), ("garden", "Garten")} <= pairs


def test_a_pronoun_takes_the_terms_gender(client):
    before, text = "We bought a car.", "It was expensive."
    assert client.translate(text, previous=[before], glossary=CAR).text == "Sie war teuer."


def test_suggestions_bring_a_term_and_never_lose_one(client):
    assert client.suggest(SOURCE, OWN, 0, 13, glossary=CAR)[0].applied(OWN) == WITH_TERM
    for glossary in (None, CAR):
        found = client.suggest(SOURCE, WITH_TERM, 4, 18, glossary=glossary)
        assert all("imousine" in suggestion.text for suggestion in found) == bool(glossary)


def test_refinement_writes_a_term_and_reports_one_that_is_missing(client):
    refined = client.refine("The cars were sold.", "Die Autos wurden verkauft.", [Substitute(4, 9)], glossary=CAR)
    assert (refined.target, refined.problems) == ("Die Limousinen wurden verkauft.", [])
    elsewhere = client.refine(SOURCE, OWN.replace("Garten", "Keller"), [Substitute(23, 29)], glossary=CAR)
    assert (elsewhere.target, elsewhere.problems) == (OWN, missing("Limousine"))


def test_post_editing_puts_a_term_in_or_reports_it(client):
    mended, lacking = client.post_edit([OWN, ""], [SOURCE, SOURCE], glossary=CAR)
    assert (mended.target, mended.problems) == (WITH_TERM, [])
    assert lacking.problems == missing("Limousine")
    assert mended.quality == client.estimate(SOURCE, WITH_TERM).quality


def test_post_editing_leaves_a_term_alone(client):
    target = "Es spielt in die Küche."
    assert client.post_edit([target])[0].target != target
    assert client.post_edit([target], glossary={"indoors": "in die Küche"})[0].target == target


def test_plain_http_takes_a_large_glossary(running):
    glossary = {f"term {number}": "Begriff" for number in range(10_000)} | CAR
    body = json.dumps({"text": SOURCE, "glossary": json.dumps(glossary)}).encode()
    with urlopen(f"http://127.0.0.1:{running.ports.http}/v2/models/translate/generate", body) as answer:
        assert "ie alte Limousine" in json.load(answer)["translation"]


def test_a_call_that_writes_no_words_takes_no_glossary(client):
    with pytest.raises(InvalidInput, match="unknown option 'glossary'"):
        client.estimate(SOURCE, OWN, glossary=CAR)
