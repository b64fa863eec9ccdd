import pytest

from postedit_ensemble.mt.checks import Brief, problems


def found(source, draft, **options):
    brief = Brief(source, "en", "de", **options)
    return [str(problem) for problem in problems(brief, brief.respelt(draft))]


@pytest.mark.parametrize(
    ("source", "draft"),
    [
        ("It holds 1.5 litres and 1,000 seeds.", "Es fasst 1,5 Liter und 1.000 Samen."),
        ("We sold 25,000.", "Wir verkauften 25 000."),
        ("Come at 5:30 pm or 9 a.m.", "Komm um 17.30 Uhr oder 9:00 Uhr."),
        ("Due on 3/14/2021.", "Fällig am 14.03.2021."),
        ("Due on May 4, 2020.", "Fällig am 04.05.2020."),
        ("Install version 2.10.3 today.", "Heute Version 2.10.3 installieren."),
        ("Twenty came.", "Es kamen 20."),
        ("Angela Merkel", "Angela Merkel"),
        ("Obama in Berlin", "Obama in Berlin"),
        ("Those who know the answer stay.", "Die, die die Antwort kennen, bleiben."),
        ("Call them now.", "Rufen Sie sie jetzt an."),
        ("Add .5 ml at -5 degrees.", "Gib bei minus 5 Grad 0,5 ml zu."),
        ("We close at 11 pm.", "Wir schließen um 11 Uhr abends."),
        ("10 cm x 20 cm", "10 cm x 20 cm"),
        ('Say "yes" now.', "Sag jetzt „ja“."),
        ("The council announced new rules against pollution in large cities.", "政府宣布了减少大城市污染的新措施。"),
        ("No, no, no!", "Nein, nein, nein!"),
    ],
)
def test_a_sound_draft_has_no_problem(source, draft):
    assert found(source, draft) == []


@pytest.mark.parametrize(
    ("source", "draft", "expected"),
    [
        ("Hello there", "...", ["empty"]),
        ("seldom", "selten selten", ["loop"]),
        ("We will wait here for now.", "Wir warten hier und warten hier und warten hier.", ["loop"]),
        ("Terms of sale", "Terms of sale", ["copied"]),
        ("The shop is closed today because all of the staff are ill.", "Geschlossen.", ["too short"]),
        ("Take 15 mg.", "Nimm 1,5 mg.", ["lost number: 15", "invented number: 1,5"]),
        ("Take 1.5 mg.", "Nimm 15 mg.", ["lost number: 1.5", "invented number: 15"]),
        ("Order 5 now.", "Bestelle 5.000 jetzt.", ["lost number: 5", "invented number: 5.000"]),
        ("Add .5 ml.", "Gib 5 ml zu.", ["lost number: .5", "invented number: 5"]),
        ("It is -5 outside.", "Draußen sind es 5.", ["lost number: -5", "invented number: 5"]),
        ("We close at 11:30 pm.", "Wir schließen um 11:30 Uhr.", ["lost number: 11:30", "invented number: 11:30"]),
        ("No one in Marketing waits.", "Niemand im Marketing wartet 2019.", ["invented number: 2019"]),
        ("Cut 4 by 4.", "Schneide 4 zu.", ["lost number: 4"]),
        ("Pay €45 now.", "Zahle 45 Dollar.", ["lost number: €45", "invented number: 45"]),
        ("Send X1 to X2.", "Sende X1 an X1.", ["misplaced span: X2", "misplaced span: X1"]),
        ('Say "yes" now.', "Sag jetzt ja.", ["lost quotes"]),
    ],
)
def test_each_fault_is_named(source, draft, expected):
    assert found(source, draft) == expected


def test_spans_filled_by_position_may_not_change_places():
    assert found("Copy X1 to X2.", "Nach X2 X1 kopieren.") == []
    assert found("Copy X1 to X2.", "Nach X2 X1 kopieren.", ordered=("X1", "X2")) == ["misplaced span: X1"]


def test_the_wrong_form_of_address_is_a_problem_but_she_is_not():
    assert found("You can go.", "Sie können gehen.", formality="informal") == ["formality"]
    assert found("You can go.", "Du kannst gehen.", formality="formal") == ["formality"]
    assert (
        found("If you need the file, load a copy.", "Wenn du die Datei brauchst, lade sie.", formality="informal") == []
    )
    assert found("You can go.", "Jetzt könnt ihr gehen.", formality="informal") == ["formality"]
    assert found("See the Cirque du Soleil.", "Sehen Sie den Cirque du Soleil.", formality="formal") == []
    assert found("She likes you.", "Sie mag dich.", formality="informal") == []


def test_a_copied_number_gets_german_spelling_and_an_amount_stays():
    brief = Brief("Pay €45 for 1,250.50 kg.", "en", "de")
    assert brief.respelt("Zahle 45 Euro für 1,250.50 kg.") == "Zahle €45 für 1.250,50 kg."
    assert Brief("Take 1.250 mg in 3.5.", "en", "de").respelt("Nimm 1.250 mg in 3.5.") == "Nimm 1,250 mg in 3.5."
