import pytest

from postedit.glossary import Term
from postedit_ensemble.text import numbers, terms


def has(term, target, language="de"):
    return not terms.missing([Term(0, 1, term)], target, language)


@pytest.mark.parametrize(
    ("term", "right", "wrong"),
    [
        ("Haus", ["den Häusern", "des Hauses", "DAS HAUS", "die Haustür", "ein Gartenhaus"], ["Gehäuse", "Maus"]),
        ("Zentrum", ["die Zentren"], ["zentral"]),
        ("Straße", ["STRASSEN"], ["Strahl"]),
        ("Arzt", ["die Ärztinnen"], ["Arznei"]),
        ("Rat", ["die Räte"], ["die Ratte", "privat"]),
        ("Tat", ["die Taten", "der Tatort"], ["Tatsächlich"]),
        ("Partner", ["des Partners"], ["die Partnerschaft"]),
        ("Projekt", ["die Projektverantwortliche"], ["Produkt"]),
        ("Beispiel", ["ein Beispielsatz"], ["Beispielsweise"]),
        ("Übersee", ["der Überseehafen"], ["Übersehen"]),
        ("Schule", ["das Schulbuch"], ["die Schulung"]),
        ("schätzen", ["geschätzt"], ["Schätzungen"]),
        ("rote Karte", ["mit roten <b>Karten</b>"], ["die Karte ist rot"]),
        ("roter Faden", ["die roten Fäden"], ["ein Faden"]),
        ("dunkel", ["ein dunkler Wald"], ["Dünger"]),
        ("anmelden", ["Melden Sie sich an.", "angemeldet", "anzumelden"], ["Melden Sie es.", "abmelden"]),
        ("übernehmen", ["sie übernahm", "übernommen"], ["nehmen"]),
        ("in Kraft treten", ["Es tritt morgen in Kraft.", "in Kraft getreten"], ["Er tritt zurück."]),
        ("iPhone", ["zwei iPhones", "IPHONE"], ["Iphone"]),
        ("E-Mail", ["E-Mails", "die E-Mail-Adresse"], ["Email"]),
        ("C++", ["in C++."], ["in C."]),
        ("z. B.", ["etwa z. B. so"], ["zum Beispiel"]),
    ],
)
def test_a_german_term_is_known_in_its_forms(term, right, wrong):
    assert [target for target in right + wrong if has(term, target)] == right


def test_other_languages_may_change_a_terms_ending():
    assert (
        has("cheval", "les chevaux", "fr") and has("supprimer", "Supprimez-le", "fr") and has("房子", "这房子大", "zh")
    )
    assert not has("maison", "mais oui", "fr")


def test_each_place_in_the_source_needs_words_of_its_own():
    wanted = [Term(0, 1, "Karte"), Term(2, 3, "rote Karte"), Term(4, 5, "Karte")]
    assert terms.places(wanted, "rote Karte und Karten", "de") == [(15, 21), (0, 10), None]


def test_seconds_explain_no_number():
    assert numbers.compare("Wait some seconds.", "Warte 2 Sekunden.", "de") == ([], ["2"])
    assert numbers.compare("The second try.", "Der 2. Versuch.", "de") == ([], [])
