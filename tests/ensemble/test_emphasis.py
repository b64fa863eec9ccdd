"""Pairs in a plain text are taken out before a model reads it, and put back around the same words."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from postedit import Link
from postedit_ensemble import markup


@pytest.mark.parametrize(
    ("text", "read"),
    [
        ("Click **here** to *log in* or _go_.", ["Click here to log in or go."]),
        ('See <a href="x">the <b>new</b> page</a><br>now & then.', ["See the new page<br>now & then."]),
        ("Read [the **guide**](https://example.org/a_b) first.", ["Read the guide first."]),
        ("[X0X][X3X]Note:[X9X][X13X] [X20X] is lost.", ["Note: [X20X] is lost."]),
        ('[X0X]File "[X9X]" is lost[X20X]', ['File "[X9X]" is lost']),
        ("**Stop it. Go on.** Thanks, <b>{name}</b>.", ["Stop it.", "Go on.", "Thanks, <b>{name}</b>."]),
        ('Enter "**12**" now.', ['Enter "12" now.']),
        (
            f"The [tool](https://example.org/{'a' * 40}) needs\nroot rights on every machine.",
            ["The tool needs\nroot rights on every machine."],
        ),
        ("<b>one <i>two</b> three</i>", ["one <i>two three</i>"]),
    ],
)
def test_a_model_reads_the_words_without_their_pairs(text, read):
    assert [sentence.plain.text for sentence in markup.parse(text, "text", "en").sentences] == read


@pytest.mark.parametrize(
    "text",
    [
        "Use `a *b* c`, *args and **kwargs with 2 * 3 * 4.",
        "Call __init__ or my_own_name at https://example.org/_a_/b.",
        'Move "[X6X]" to "[X18X]", or ([X22X]) to [X30X].',
        "Sent [X9X]MB for order #[X27X], [X30X]km away, from $[X38X] at [X40X]x[X43X].",
        "Call callbacks[name](event), type \\*this\\* or /*that*/.",
        "*one\n\ntwo*",
        "```\n*code*\n```",
        "<p>A block</p> and <code>some code</code>",
    ],
)
def test_what_only_looks_like_a_pair_is_none(text):
    assert not markup.is_marked(text, "text")


def test_two_bold_words_that_become_one_compound_are_one_pair():
    marked = markup.parse("Open **server** **settings**.", "text", "en")
    links = [Link((0, 4), (0, 5), 1), Link((5, 11), (6, 25), 1), Link((12, 20), (6, 25), 1)]
    assert marked.write(["Öffne Servereinstellungen."], [links])[0] == "Öffne **Servereinstellungen**."


SIGNS = ["**", "*", "_", "<b>", "</b>", "[", "](u)", "[X1X]", "&", "<"]


@given(st.lists(st.sampled_from([*SIGNS, "pump", "Stop", " ", " ", ". ", "\n", "7"]), max_size=30).map("".join))
def test_every_tag_comes_back_once_and_unescaped(middle):
    text = f"**Go** {middle}"
    marked = markup.parse(text, "text", "en")
    written, _ = marked.write([f"Ja {own.plain.text}" for own in marked.sentences], [[]] * len(marked.sentences))
    assert sorted(re.sub(r"[Ja*_\s]", "", written)) == sorted(re.sub(r"[*_\s]", "", text))
    assert [(text.count(sign) - written.count(sign)) % 2 for sign in "*_"] == [0, 0]
    assert all(written.count(sign) <= text.count(sign) for sign in "*_")
