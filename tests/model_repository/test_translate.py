"""The translate ensemble, with the default models."""

import re
import unicodedata

import pytest

import tiny
from postedit import InvalidInput, ProblemKind

LANGUAGES = ["de", "fr"]  # with our adapter, and with base weights


def test_each_sentence_has_its_target_with_marks(client):
    text = "The lamp broke.  Nobody came. We waited a day.\nCall Anna."
    result = client.translate(text)
    assert [word in s.target for word, s in zip(["Lampe", "Niemand", "Tag", "Anna"], result.segments, strict=True)] == [
        True
    ] * 4
    assert set(result.models) == {"mt", "context", "align", "ape", "qe"}
    for segment in result.segments:
        assert text[segment.source_start :].startswith(segment.source)
        assert result.text[segment.target_start :].startswith(segment.target)
        assert [segment.target[word.start : word.end] for word in segment.words] == [w.text for w in segment.words]
        assert len(segment.gaps) == len(segment.words) + 1
        assert 0 < segment.quality <= 1


@pytest.mark.parametrize("text", ["", "   ", "***", "---\n===", "21\n22\n23", "https://example.org/a", "🎉", "a < b"])
def test_what_has_no_words_comes_back_as_it_came(client, text):
    assert client.translate(text).text == text


@pytest.mark.parametrize(
    ("source", "pattern"),
    [
        ("The change surprised doctors in Austria.", "[ÄV].*Ärzte.*Österreich"),
        ("The oil is hot.", "Öl"),
        ("rarely", r"^\w+( \w+)?$"),
        ("DO NOT OPEN THE WINDOW", "^[^a-z]*FENSTER[^a-z]*$"),
        ('He wrote "come home" on the door.', '".+"'),
        ("He wrote “come home” on the door.", "„.+“"),
        ("Terms and conditions", "(?i)bedingungen|AGB"),
        ("The tank holds 1,250.5 litres.", r"1[. ]?250,5 Liter"),
        ("Press the <b>green</b> button.", r"<b>(die )?grün\w*</b>"),
        ("The word </s> ends <pad> nothing.", "Wort </s>.*<pad>"),
    ],
)
def test_the_target_is_real_german(client, source, pattern):
    assert re.search(pattern, client.translate(source, estimate=False).text)


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize(
    ("source", "spans"),
    [
        ("Mr Wałęsa drove from Plzeň to Győr.", ["Wałęsa", "Plzeň", "Győr"]),
        ("Read § 12 if the value is ≤ 5 m².", ["§ 12", "≤", "m²"]),
        ("Your cake is ready 🎂 Come and get it.", ["🎂"]),
        ("The label reads 注意 in red.", ["注意"]),
        (
            "Send €30 through https://example.org/pay?id=7 or write to ida@example.org.",
            ["€30", "https://example.org/pay?id=7", "ida@example.org"],
        ),
        ("Type `git status` in /var/www first.", ["`git status`", "/var/www"]),
        ("%1$s gave {count} points to {{user}} and [X3X].", ["%1$s", "{count}", "{{user}}", "[X3X]"]),
        ("The X1 is cheaper than {model} or the X2.", ["X1", "{model}", "X2"]),
        (" and ".join(f"{{v{n}}}" for n in range(14)) + " are all needed.", [f"{{v{n}}}" for n in range(14)]),
    ],
)
def test_protected_spans_come_through_once(client, language, source, spans):
    result = client.translate(source, target_lang=language, estimate=False)
    assert [result.text.count(span) for span in spans] == [1] * len(spans)
    assert result.text != source


@pytest.mark.parametrize("language", LANGUAGES)
def test_a_list_of_400_words_keeps_every_number(client, language):
    things = ["small red bolts", "long steel nails", "flat wooden boards", "new copper pipes"]
    source = "We ordered " + ", ".join(f"{n} {things[n % 4]}" for n in range(101, 201)) + " and 73 hinges."
    (segment,) = client.translate(source, target_lang=language).segments
    assert sorted(re.findall(r"\d+", segment.target)) == sorted(re.findall(r"\d+", source))
    assert not segment.problems


def test_a_number_that_does_not_come_through_is_reported(client):
    sources = [f"Codes {' '.join(str(n * 7919 % 100_000) for n in range(1, size))} and so on" for size in (9, 17, 25)]
    for result in client.translate(sources, target_lang="fr"):
        (segment,) = result.segments
        reported = {problem.text for problem in segment.problems if problem.kind is ProblemKind.LOST_NUMBER}
        assert all(n in segment.target.replace(" ", "") or n in reported for n in re.findall(r"\d+", segment.source))


def test_layout_changes_no_word(client):
    first, second = client.translate(["The café is closed.", "Come back tomorrow"], estimate=False)
    layout = "\ufeff  • {}\r\n\r\n\t2) {}  \r\n"
    text = layout.format(unicodedata.normalize("NFD", "The café is closed."), "Come back tomorrow")
    assert client.translate(text).text == layout.format(first.text, second.text)


def test_a_wrapped_sentence_is_translated_whole_and_wrapped_again(client):
    lines = [
        "The workers who had been waiting outside the factory since the early",
        "morning were told that the machines would not be repaired before the",
        "end of the month.",
    ]
    wrapped, whole = client.translate(["\n".join(lines), " ".join(lines)], estimate=False)
    assert wrapped.text.count("\n") == 2
    assert wrapped.text.replace("\n", " ") == whole.text


def test_formality_holds_throughout_a_document(client):
    text = "You can change your address here. Do you need help? We will call you tomorrow. Your parcel has arrived."
    for formality, wanted, wrong in [
        ("formal", "Sie|Ih", r"(?i)\bd(u|ich|ir|ein)"),
        ("informal", r"(?i)\bd(u|ich|ir|ein)", "Sie|Ih"),
    ]:
        targets = [segment.target for segment in client.translate(text, formality=formality).segments]
        assert all(re.search(wanted, target) and not re.search(wrong, target) for target in targets), targets


def test_an_impersonal_draft_gives_way_to_the_requested_address(client):
    source = "Extended settings allow you to customize the formatting of many dashboard elements."
    assert re.search(r"\b(du|dir)\b", client.translate(source, formality="informal").text)


def test_french_is_served_without_what_was_trained_for_german(client):
    (segment,) = client.translate("The house is small.", target_lang="fr").segments
    assert (segment.target, segment.quality, segment.words) == ("La maison est petite.", None, [])
    with pytest.raises(InvalidInput, match="en-fr was not trained to follow the option formality"):
        client.translate("Thank you.", target_lang="fr", formality="formal")


def test_an_unserved_pair_is_refused_with_those_served(client):
    with pytest.raises(InvalidInput, match="no model translates en-ja; this server has en-de, en-fr"):
        client.translate("Hello", target_lang="ja")


def test_text_past_the_request_limit_is_split_by_the_sdk(client):
    paragraph, shares = " ".join(tiny.sentences(5)) + "\n\n", []
    copies = 110_000 // len(paragraph)
    result = client.translate(paragraph * copies, progress=shares.append, estimate=False)
    assert result.text == client.translate(paragraph).text * copies
    assert result.text[result.segments[-1].target_start :] == result.segments[-1].target + "\n\n"
    assert len(shares) > 5
    assert shares[-1] == 1


@pytest.mark.parametrize("pair", ["**{}**", "<a>{}</a>", "[{}](https://example.org)", "[X6X]{}[X13X]"])
def test_a_pair_in_plain_text_goes_around_the_same_words(client, pair):
    result = client.translate(f"Click {pair.format('here')} to <b>log in</b>.", align=False)
    assert result.text.startswith(f"Klicken Sie {pair.format('hier')}, um ")
    assert [(s.target, s.alignment) for s in result.segments] == [(result.text, [])]


def test_an_informal_question_has_the_verb_of_the_formal_one(client):
    openings = {
        "Are you ready?": "Bist du bereit?",
        "Are you a doctor?": "Bist du ",
        "Are you sure you want to delete this file?": "Bist du ",
        "Do you speak German?": "Sprichst du Deutsch?",
        "What do you think?": "Was hältst du ",
        "Are you hungry?": "Hast du Hunger?",
    }
    results = client.translate(list(openings), formality="informal")
    assert [result.text[: len(own)] for result, own in zip(results, openings.values(), strict=True)] == [
        *openings.values()
    ]
