"""Word alignment and inline tags, with the default models."""

import re

import pytest

from postedit import SURE, InvalidInput, Substitute
from postedit_export.corpora import alignments
from postedit_workbench.evaluation import align

SOURCE = "Yesterday the 📦 driver opened the red door at https://example.org/a."
TARGET = "Der 📦 Fahrer hat gestern auf https://example.org/a die rote Tür geöffnet."


def linked(source, target, links):
    return {(source[slice(*link.source)], target[slice(*link.target)]) for link in links if link.weight >= SURE}


def test_anyones_translation_is_aligned_at_its_own_offsets(client):
    found = linked(SOURCE, TARGET, client.align(SOURCE, TARGET))
    pairs = {("Yesterday", "gestern"), ("driver", "Fahrer"), ("red", "rote"), ("opened", "geöffnet"), ("📦", "📦")}
    assert pairs | {("https://example.org/a",) * 2} <= found
    assert ("red", "Tür") not in found


def test_a_translation_comes_with_its_links_which_do_not_change_it(client):
    result, bare = (client.translate("KEEP THE GREEN DOOR CLOSED", align=switch) for switch in (True, False))
    (segment,) = result.segments
    assert {("GREEN", "GRÜNE"), ("DOOR", "TÜR")} <= linked(segment.source, segment.target, segment.alignment)
    assert (bare.text, bare.segments[0].alignment) == (result.text, [])


def test_a_model_with_no_trained_head_uses_one_of_its_own_and_says_so(client):
    (segment,) = client.translate("She opened the red door.", target_lang="fr").segments
    assert segment.models["align"].startswith("untrained head")
    assert {("red", "rouge"), ("door", "porte")} <= linked(segment.source, segment.target, segment.alignment)


@pytest.mark.parametrize("pair", [("", ""), ("Yes.", ""), ("", "Ja."), ("a" * 3000, "😀" * 900)])
def test_odd_pairs_are_read(client, pair):
    assert all(link.source[1] <= len(pair[0]) and link.target[1] <= len(pair[1]) for link in client.align(*pair))
    assert client.score(*pair) <= 0


def test_a_long_pair_is_aligned_to_its_end(client):
    source, target = "the dog and the cat, " * 40 + "one horse", "der Hund und die Katze, " * 40 + "ein Pferd"
    assert ("horse", "Pferd") in linked(source, target, client.align(source, target))


@pytest.mark.parametrize(
    ("format", "source", "pattern"),
    [
        (
            "html",
            "<p>Press the <b>red</b>\n\tbutton.</p>",
            r"^<p>.* die <b>rote</b> Taste.*</p>$|den <b>roten</b> Knopf",
        ),
        (
            "html",
            'He <a href="/x?a&amp;b">read the book</a>. <code>x < y</code>',
            r'<a href="/x\?a&amp;b">.*Buch.*</a>.*x < y',
        ),
        (
            "xml",
            "<g1>Tom &amp; Ann have <g2>sold</g2> the old house.</g1>",
            r"^<g1>Tom &amp; Ann.*<g2>verkauft\w*</g2>.*</g1>$",
        ),
    ],
)
def test_tags_come_back_on_their_words(client, format, source, pattern):
    result = client.translate(source, format=format)
    assert re.search(pattern, result.text)
    for segment in result.segments:
        assert result.text[segment.target_start :].startswith(segment.target)
        assert all(
            segment.target[word.start : word.end] == word.text and "<" not in word.text for word in segment.words
        )
        assert len(segment.gaps) == len(segment.words) + 1


def test_every_call_takes_a_tagged_pair(client):
    source, target = "<g1>Anna</g1> &amp; Ben sold 3 chairs.", "<g1>Peter</g1> &amp; Ben verkauften 3 Stühle."
    words = client.estimate(source, target, format="xml").words
    assert [word.text for word in words[:3]] == ["Peter", "&amp;", "Ben"]
    assert ("chairs", "Stühle") in linked(source, target, client.align(source, target, format="xml"))
    mended = target.replace("Peter", "Anna")
    assert mended in [s.applied(target) for s in client.suggest(source, target, 4, 9, format="xml")]
    result = client.refine(source, target, [Substitute(4, 9, "A<b")], format="xml")
    assert result.target == target.replace("Peter", "A&lt;b")
    assert [(result.target[c.start : c.end], c.old) for c in result.changes] == [("A&lt;b", "Peter")]


def test_xml_that_is_not_well_formed_is_named_with_its_item(client):
    with pytest.raises(InvalidInput, match=r"text\[1\]"):
        client.translate(["<a>Fine.</a>", "<a>Broken.</b>"], format="xml")


def test_the_error_rate_on_the_tuning_set_is_low(client, data):
    assert float(align.evaluate(client, alignments.read(data, "dev"))["AER"].rstrip("%")) < 22
