import re

import pytest
from lxml import html

from postedit import InvalidInput
from postedit_workbench.documents import Target
from postedit_workbench.documents.html import Html


def written(page, *targets):
    return Html(page.encode()).write([target and Target(target) for target in targets], "de").decode()


def test_units_are_the_blocks_and_the_attributes_that_people_read():
    document = Html(
        b"<title>A &amp; B</title>\n<p> <b>Press the\n <a href=x title='Our page'>red</a> <code>key</code></b>\n"
        b"<p>12<p>One<br>two <img alt=Door>"
    )
    assert [(unit.source, unit.place) for unit in document.units] == [
        ("A &amp; B", "line 1"),
        ("Press the <g1>red</g1> <x2/>", "line 2"),
        ("Our page", "line 3"),
        ("One<br1/>two <x2/>", "line 4"),
        ("Door", "line 4"),
    ]
    assert document.units[1].tags == {"g1": "link", "x2": "code"}


def test_targets_are_written_as_text_with_their_tags_wherever_they_went():
    page = '<meta charset=utf-8><p> See <a title="A page">it</a>&nbsp;<img src=a>. </p><p>Stay  so</p>'
    assert written(page, "<x2/>\xa0<g1>Tür</g1> &lt;b&gt;", 'Die "Seite"', None) == (
        '<meta charset=utf-8><p> <img src=a>&nbsp;<a title="Die &quot;Seite&quot;">Tür</a> &lt;b&gt; </p>'
        "<p>Stay  so</p>"
    )


def test_a_tag_that_a_target_lacks_is_not_lost():
    assert written("<p>A <img src=a> door</p>", "Eine") == "<p>Eine<img src=a></p>"


def test_badly_nested_tags_keep_their_order():
    assert written("a <b>b <i>c</b> d</i> e", "v <x4/>w <x3/>x<x2/> y<x1/> z") == "v <b>w <i>x</b> y</i> z"


@pytest.mark.parametrize(
    ("page", "language", "expected"),
    [
        ("<html>Go", None, '<html lang="de">Los'),
        ("<HTML LANG=en-US xml:lang='en'>Go", "en-US", "<HTML LANG=de xml:lang='de'>Los"),
        ("<meta http-equiv=Content-Language content=en>Go", "en", "<meta http-equiv=Content-Language content=de>Los"),
        ("<p lang=en>Go<p lang=fr>Va<pre lang=en>go", None, "<p lang=de>Los<p lang=fr>Va<pre lang=en>go"),
    ],
)
def test_language_marks_follow_the_text(page, language, expected):
    assert Html(page.encode()).source_lang == language
    assert written(page, "Los") == expected


def test_an_ascii_page_that_does_not_name_utf_8_stays_ascii():
    assert written("<meta charset=iso-8859-1>Door", "Tür") == "<meta charset=iso-8859-1>T&#252;r"
    assert written("\ufeff<p>Door", "Tür") == "\ufeff<p>Tür"


def test_another_encoding_is_refused():
    with pytest.raises(InvalidInput, match="not valid UTF-8, in line 2"):
        Html(b"<p>\ncaf\xe9")


def test_real_pages_keep_all_but_their_text(data):
    paths = list((data / "documents/html").iterdir())
    assert paths
    for path in paths:
        document = Html(page := path.read_bytes())
        assert document.write([None] * len(document.units), "de") == page
        targets = [Target(re.sub(r"(?<![\w<&/])\w", r"Q\g<0>", unit.source)) for unit in document.units]
        result = document.write(targets, "de")
        assert [unit.source for unit in Html(result).units] == [target.text for target in targets]
        before, after = (
            [(node.tag, node.get("href")) for node in html.fromstring(side).iter()] for side in (page, result)
        )
        assert after == before
