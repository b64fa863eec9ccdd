import pytest

from postedit_ensemble.context.guard import is_regendered


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Es war teuer.", "Sie war teuer."),
        ("Der junge Arzt kam.", "Die junge Ärztin kam."),
        ("Kim wurde Lehrer.", "Kim wurde Lehrerin."),
        ("Sie sind Lehrer.", "Sie sind Lehrerinnen."),
        ("Er ist kein Koch.", "Er ist keine Köchin."),
        ("Man kann es dort gut verwenden.", "Man kann ihn dort gut einsetzen."),
    ],
)
def test_a_change_of_gender_is_taken(first, second):
    assert is_regendered(first, second)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Es war teuer.", "Sie war nicht teuer."),
        ("Es ist ein Fehler.", "Er ist kein Fehler."),
        ("Es hat drei Beine.", "Er hat vier Beine."),
        ("Es kostet 5 Euro.", "Sie kostet 50 Euro."),
        ("Ich liebe es.", "Sie gefällt mir."),
        ("Der Belag ist neu.", "Der Fahrweg ist neu."),
    ],
)
def test_any_other_change_is_not(first, second):
    assert not is_regendered(first, second)
