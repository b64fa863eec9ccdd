"""With a model that copies, text must come back as it was sent."""

import string

import pytest
from hypothesis import given
from hypothesis import strategies as st

from postedit_ensemble.text import protect
from postedit_ensemble.text.parts import parts_of, target_of
from postedit_ensemble.text.sentences import sentence_spans

ALPHABET = set(string.ascii_letters + string.digits + "!\"#$%&'()*+,-./:;=?@[]_äöü")
SPANS = [
    *("https://example.org/a_(b)?x=1&y=2", "www.example.org", "example.org/help", "ida.b+x@example.org"),
    *("/etc/hosts", "~/notes", "C:\\Temp\\new.txt", "docs/intro.md", "report.pdf"),
    *("`make  “all”`", "max_size", "os.getcwd()", "--dry-run", "@ida", "Ctrl+S", "\x1b[1;32m"),
    *("%s", "%1$s", "%(name)s", "%.2f", "%1", "%PATH%", "{0}", "{}", "{{name}}", "${HOME}", "$USER", "%{count}"),
    *("{n, plural, one {# file} other {# files}}", "[X7X]", ":name", "<br/>", "&amp;", "X1", "X25"),
    *("👩‍🔧", "🇩🇪", "1️⃣", "出口", "Привет", "Dvořák", "m²", "§ 4", "≤"),
]
WORDS = ["the", "Pump", "stops", "at", "12", "now,", "well."]
LAYOUT = [" ", "\n", "\r\n", "\n\n", "\t", "\n  - ", "    ", "\n1. ", "\n***\n"]


def copied(text, model=lambda text: text, longest=60):
    result, done = "", 0
    for start, end in sentence_spans(text, "en"):
        assert done <= start < end
        parts = parts_of(sentence := text[start:end], ALPHABET, lambda part: len(part) <= longest)
        assert all(len(part.text) <= longest and set(part.text) <= ALPHABET | {" "} for part in parts)
        target = target_of(sentence, parts, [model(part.text) for part in parts], "en") if parts else sentence
        result, done = result + text[done:start] + target, end
    return result + text[done:]


@given(st.lists(st.tuples(st.sampled_from(WORDS * 6 + SPANS), st.sampled_from([" "] * 20 + LAYOUT)), max_size=40))
def test_text_and_layout_come_back(pieces):
    text = "".join(word + space for word, space in pieces)
    assert copied(text) == text


@given(st.text(max_size=80))
def test_no_text_loses_a_letter_or_digit(text):
    def content(text):
        return [character for character in protect.plain_characters(text).upper() if character.isalnum()]

    assert content(copied(text, longest=20)) == content(text)


@pytest.mark.parametrize("span", SPANS)
def test_a_protected_span_travels_as_one_marker(span):
    masked, kept = protect.mask(f"Please use {span}, not more.", ALPHABET)
    assert (masked, [span.text for span in kept]) == ("Please use X1, not more.", [span])


@pytest.mark.parametrize("prose", ["It is 50% safer, e.g. at 5 p.m. in the U.S.", "Pick file(s) and/or 1/2 - or A-Z."])
def test_ordinary_prose_is_not_protected(prose):
    assert protect.mask(prose, ALPHABET) == (prose, [])


@given(st.lists(st.sampled_from(["X1", "X2", "X3", "X9", "und"]), max_size=8))
def test_each_span_comes_back_once_whatever_the_model_writes(written):
    target = copied("Send {a} to %s at %d.", lambda _: " ".join(written) + ".")
    assert [target.count(span) for span in ("{a}", "%s", "%d", "X")] == [1, 1, 1, 0]
    assert target.index("%s") < target.index("%d")


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("Use _really good_ words, not _private ones.", "Use X1 really good X2 words, not X3 ones."),
        ("If a<b, stop until a>b.", "If a X1 b, stop until a X2 b."),
        ("Don`t go, it`s hot.", "Don X1 t go, it X2 s hot."),
        ('See <a href="x y" hidden>this</a>.', "See X1 this X2."),
    ],
)
def test_words_between_signs_reach_the_model(text, masked):
    assert protect.mask(text, ALPHABET)[0] == masked


def test_a_number_stays_tied_to_its_unit():
    assert copied("It weighs 10\u00a0kg.") == "It weighs 10\u00a0kg."


def test_tags_stay_glued_to_the_word_between_them():
    assert copied("Press the <b>red</b> one.", lambda _: "Den X1 roten X2 drücken.") == "Den <b>roten</b> drücken."


def test_an_end_tag_gains_no_space_after_a_full_stop():
    assert copied("<p>Then wait.</p>", lambda _: "X1 Dann warten. X2") == "<p>Dann warten.</p>"


def test_capitals_reach_the_model_in_sentence_case():
    assert copied("I LOST {name} TODAY", {"I lost X1 today": "Ich verlor X1"}.get) == "ICH VERLOR {name}"


@pytest.mark.parametrize("text", ["Use %sX2 now", "BMW X\u00ad5 cars", "a 😀X3 b", "Line one\\nX5 cars"])
def test_what_only_looks_like_a_marker_is_protected(text):
    masked, kept = protect.mask(text, set(string.printable))
    assert [int(number) for number in protect.MARKER.findall(masked)] == list(range(1, len(kept) + 1))
