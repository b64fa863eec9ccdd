import pytest

from postedit_ensemble.text.sentences import sentence_spans
from postedit_ensemble.text.words import word_spans

WRAPPED = (
    "The board met on Monday to go through the offer that had been drawn up in\n"
    "Hamburg over the summer, and after a long debate it decided to postpone\n"
    "the vote."
)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("It rained. We left! Why? Ask Ben.", ["It rained.", "We left!", "Why?", "Ask Ben."]),
        ("See Fig. 8. It lists valve No. 2 as open.", ["See Fig. 8.", "It lists valve No. 2 as open."]),
        ("Dr. Lee paid 3.50 for it, e.g. in cash.", ["Dr. Lee paid 3.50 for it, e.g. in cash."]),
        ('He said: "Stop. Wait." We did.', ['He said: "Stop.', 'Wait."', "We did."]),
        ('"Really?" she asked.', ['"Really?" she asked.']),
        (
            "Open https://a.org/x?Q=1.Go now. Then `a. B` runs.",
            ["Open https://a.org/x?Q=1.Go now.", "Then `a. B` runs."],
        ),
        ("Our order is here 🚚 Thanks for the help.", ["Our order is here 🚚", "Thanks for the help."]),
        ("", []),
        (" \n*** \n---\n", []),
        ("7\n8\r\n9", ["7", "8", "9"]),
        ("\ufeff  - One thing\n\t2. Another\n> • A third\n## Title", ["One thing", "Another", "A third", "Title"]),
        ("Name\tPrice\n| Red apple | cheap |", ["Name", "Price", "Red apple", "cheap"]),
        ("Saved.\\nClose the window.", ["Saved.", "Close the window."]),
        ("Run this:\n```sh\nmake clean\n\nmake all\n```\nDone.", ["Run this:", "Done."]),
        (WRAPPED + " So it goes.", [WRAPPED, "So it goes."]),
        (WRAPPED.replace("\n", "\r\n  "), [WRAPPED.replace("\n", "\r\n  ")]),
        ("\ufeff```\ncode here\n```\nProse.\n~~~\nmore code\n~~~\n", ["Prose."]),
        ("It broke.[1] Nobody came.² We left.", ["It broke.[1]", "Nobody came.²", "We left."]),
        ("<b>It broke.</b> Nobody came.<br>We left.", ["<b>It broke.</b>", "Nobody came.<br>", "We left."]),
        ("Those <12 ride free. Those >65 pay.", ["Those <12 ride free.", "Those >65 pay."]),
        ("2.5 GB are needed.\n2.6 Safety rules", ["2.5 GB are needed.", "Safety rules"]),
        (
            "It was written by Dr.\nLee in the U.S.\nand then sent.",
            ["It was written by Dr.\nLee in the U.S.\nand then sent."],
        ),
        ("Sign in with\nSort by\nCancel", ["Sign in with", "Sort by", "Cancel"]),
        ("Annual report\nThe year went well.", ["Annual report", "The year went well."]),
        ("milk\neggs\nbrown bread", ["milk", "eggs", "brown bread"]),
        ("Dear Anna,\nthank you for the letter.", ["Dear Anna,", "thank you for the letter."]),
    ],
)
def test_sentences_are_found(text, expected):
    assert [text[start:end] for start, end in sentence_spans(text, "en")] == expected


def test_long_lines_that_are_separate_items_stay_separate():
    items = ["check that the valve on the left side is closed", "remove the four screws that hold the cover"]
    for lines in (items, [item.capitalize() for item in items], [f"{item.capitalize()}." for item in items]):
        text = "\n".join(lines)
        assert [text[start:end] for start, end in sentence_spans(text, "en")] == lines


def test_words_keep_their_hyphens_digits_and_emoji_whole():
    text = "„E-Mail“ kostet 1.000,50 € 👩‍🔧, gibt's."
    words = ["„", "E-Mail", "“", "kostet", "1.000,50", "€", "👩‍🔧", ",", "gibt's", "."]
    assert [text[start:end] for start, end in word_spans(text)] == words
