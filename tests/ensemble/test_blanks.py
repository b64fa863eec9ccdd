"""From a selection to blanks, and from a filling to the finished sentence. No model is run."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from postedit_ensemble.suggest.blanks import LONGEST_BLANK, blanks
from postedit_ensemble.suggest.fitting import Place
from postedit_ensemble.suggest.pieces import Pieces
from postedit_ensemble.text.protect import protected_spans
from postedit_export.bases import XLMR, XLMR_PIECES


@pytest.fixture(scope="module")
def pieces():
    return Pieces(XLMR.file(XLMR_PIECES), "das ein es dann")


def selection(marked):
    """The target and the span, from text with the selection between ⟦ and ⟧."""
    return re.sub("[⟦⟧]", "", marked), marked.index("⟦"), marked.index("⟧") - 1


def finished(pieces, target, span, filling):
    fitted = Place(pieces, "It has 12.", target, span).fitted(filling)
    return fitted and target[: fitted[1][0]] + fitted[0] + target[fitted[1][1] :]


@pytest.mark.parametrize(
    ("marked", "stretches"),
    [
        ("Das Ha⟦u⟧s steht.", ["Haus"]),
        ("Das Ha⟦⟧us steht.", ["Haus"]),
        ("Das⟦ E-⟧Mail-Konto steht.", ["E-Mail-Konto"]),
        ("Das⟦ ⟧Haus steht.", [""]),
        ("⟦Drücken Sie <b>Start</b> für {name}⟧", ["Drücken Sie", "Start", "für"]),
        ("Siehe https://exa⟦mple⟧.org/a hier.", []),
        ("Siehe {na⟦⟧me} hier.", []),
        ("Siehe <⟦⟧b>das</b> hier.", []),
        ("⟦Erste Zeile\nzweite⟧", ["Erste Zeile", "zweite"]),
    ],
)
def test_a_selection_widens_to_words_and_spares_protected_spans(pieces, marked, stretches):
    target, start, end = selection(marked)
    assert [target[slice(*blank.span)] for blank in blanks(pieces, "", target, start, end)] == stretches


def test_a_long_pair_is_read_near_the_selection(pieces):
    source, target = "One two three. " * 600 + "The end.", "Eins zwei drei. " * 600 + "Das Ende."
    found = blanks(pieces, source, target, len(target) - 5, len(target) - 1) + blanks(pieces, source, target, 0, 9000)
    assert pieces.decode(found[0].source).endswith("The end.")
    assert all(len(b.opening + b.target(b.old)) < 400 and len(b.old) <= LONGEST_BLANK for b in found)


def test_spacing_and_tags_change_nothing_that_the_model_reads(pieces):
    targets = ["Ja, das Haus steht.", "Ja , das  Haus steht .", "<i>Ja</i>, das <b>Haus</b> steht."]
    found = [blanks(pieces, "", target, at := target.index("Haus"), at + 4)[0] for target in targets]
    assert len({tuple(blank.target(blank.old)) for blank in found}) == 1


@pytest.mark.parametrize(
    ("marked", "filling", "expected"),
    [
        ("Das ⟦Haus⟧ steht.", " alte Heim", "Das alte Heim steht."),
        ("Das⟦⟧ Haus steht.", " alte", "Das alte Haus steht."),
        ("Das ⟦⟧Haus steht.", " alte", "Das alte Haus steht."),
        ("Es steht⟦⟧.", " noch", "Es steht noch."),
        ("Es steht⟦⟧", " noch", "Es steht noch"),
        ("Er sagt ⟦⟧es steht.", ",", "Er sagt, es steht."),
        ("Er kam ⟦und⟧ ging.", ", dann", "Er kam, dann ging."),
        ("Er kam⟦,⟧ ging.", " und", "Er kam und ging."),
        ("Er kam⟦,⟧ und ging.", "", "Er kam und ging."),
        ("Das ⟦alte⟧ Haus.", "", "Das Haus."),
        ("Es steht ⟦noch⟧.", "", "Es steht."),
        ("Es steht ⟦noch⟧  \nda.", "", "Es steht  \nda."),
        ("Es (⟦sehr⟧ alt) steht.", "", "Es (alt) steht."),
        ("Es heißt „⟦⟧Haus“ hier.", " altes", "Es heißt „altes Haus“ hier."),
        ('Es heißt "Haus⟦⟧" hier.', " Nord", 'Es heißt "Haus Nord" hier.'),
        ("Es heißt ⟦Haus⟧ hier.", ' " Heim"', 'Es heißt "Heim" hier.'),
        ("Das <b>⟦Haus⟧</b> steht.", " Heim", "Das <b>Heim</b> steht."),
        ("Das <b>⟦⟧Haus</b> steht.", " alte", "Das <b>alte Haus</b> steht."),
        ("Das <b>Haus</b>⟦⟧ steht.", " dort", "Das <b>Haus</b> dort steht."),
        ("⟦Das⟧ Haus steht.", " ein", "Ein Haus steht."),
        ("  ⟦Und⟧ dann kam er.", "", "  Dann kam er."),
        ("Gut. ⟦⟧Das Haus steht.", " aber", "Gut. Aber das Haus steht."),
        ("Gut.⟦⟧ Das Haus steht.", " Aber", "Gut. Aber das Haus steht."),
        ("⟦⟧Häuser stehen.", " die", "Die Häuser stehen."),
        ("⟦das⟧ Haus", " Ein", "ein Haus"),
        ("Am 3. ⟦Tag⟧ kam er.", " freien Tag", "Am 3. freien Tag kam er."),
        ("TÜR ⟦ZU⟧ HALTEN", " geschlossen", "TÜR GESCHLOSSEN HALTEN"),
        ("⟦⟧Software ist teuer.", " Die", "Die Software ist teuer."),
        ("Er kam⟦,⟧ sie ging.", ".", "Er kam. Sie ging."),
        ("Er kam⟦.⟧ Dann ging er.", ",", "Er kam, dann ging er."),
        ("Er sagte: „⟦Nun⟧ geht es.“", "", "Er sagte: „Geht es.“"),
        ("⟦iPhone⟧ ist da.", " das Telefon", "Das Telefon ist da."),
        ("⟦Es⟧ ist da.", " iPhone", "iPhone ist da."),
        ("Ist **⟦⟧gut** so.", " sehr", "Ist **sehr gut** so."),
        ("Ist **gut⟦⟧** so.", " genug", "Ist **gut genug** so."),
        ("Er ging, ⟦ja⟧, weg.", "", None),
        ("⟦Heute⟧, sagte er.", "", None),
        ("Er ging ⟦schnell⟧.", " rasch.", None),
        ("Es hat ⟦1000⟧ Teile.", " 1.000", "Es hat 1.000 Teile."),
        ("Es hat ⟦21⟧.", " 12", "Es hat 12."),
        ("Es hat ⟦21⟧.", " 13", None),
        ("Das ⟦Haus⟧ steht.", " Haus", None),
        ("⟦Das⟧ Haus steht.", " das", None),
        ("Das ⟦Haus⟧ steht.", "ses", None),
        ("Das ⟦Haus⟧ steht.", " haus.de", None),
    ],
)
def test_a_filling_is_spaced_and_cased_to_fit(pieces, marked, filling, expected):
    target, start, end = selection(marked)
    assert finished(pieces, target, (start, end), filling) == expected


UNITS = ["Das", "haus", "é", " ", "  ", "\n", ",", ".", '"', "(", "<b>", "</b>", "{n}", "%s", "📦", "7", "\u200b", "-"]


@given(st.lists(st.sampled_from(UNITS)).map("".join), st.sampled_from(["", " neu", ",", ' "', " und dann"]), st.data())
def test_no_suggestion_touches_a_protected_span_a_line_break_or_another_word(pieces, target, filling, data):
    start, end = sorted(data.draw(st.integers(0, len(target))) for _ in range(2))
    for blank in blanks(pieces, "", target, start, end):
        if result := finished(pieces, target, blank.span, filling):
            kept = [[text[slice(*span)] for span in protected_spans(text)] for text in (target, result)]
            assert kept[0] == kept[1]
            assert result.count("\n") == target.count("\n")
            before, after = target[: blank.span[0]], target[blank.span[1] :]
            assert result.startswith(before.rstrip(" "))
            assert result.lower().endswith(after.lstrip(" ").lower())
