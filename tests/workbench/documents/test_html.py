import re

import pytest
from lxml import html

from postedit import InvalidInput
from postedit_workbench import documents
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


def test_elements_side_by_side_hold_two_words_unless_they_are_formatting():
    page = b"<p>Press <button>Go</button><button>Stop</button> on a <b>Mac</b><i>Book</i>"
    assert Html(page).units[0].source == "Press <g1>Go</g1> <g2>Stop</g2> on a <g3>Mac</g3><g4>Book</g4>"


def test_badly_nested_tags_keep_their_order():
    assert written("a <b>b <i>c</b> d</i> e", "v <x4/>w <x3/>x<x2/> y<x1/> z") == "v <b>w <i>x</b> y</i> z"


@pytest.mark.parametrize(
    ("page", "language", "expected"),
    [
        ("<html>Go", None, '<html lang="de">Los'),
        ('<html lang="">Go', None, '<html lang="de">Los'),
        ("<body lang=x-none><p lang=x-none>Go", None, "<body lang=de><p lang=x-none>Los"),
        ("<HTML LANG=en-US xml:lang='en'>Go", "en-US", "<HTML LANG=de xml:lang='de'>Los"),
        ("<meta http-equiv=Content-Language content=en>Go", "en", "<meta http-equiv=Content-Language content=de>Los"),
        ("<p lang=en>Go<p lang=fr>Va<pre lang=en>go", None, "<p lang=de>Los<p lang=fr>Va<pre lang=en>go"),
    ],
)
def test_language_marks_follow_the_text(page, language, expected):
    assert Html(page.encode()).source_lang == language
    assert written(page, "Los") == expected


def test_the_source_language_that_is_asked_for_overrules_the_pages():
    page = b"<body lang=DE><p><span lang=EN-US>Go on</span>"  # as a German Word saves English
    assert [unit.source for unit in documents.read("a.htm", page, "en").units] == ["Go on"]


def test_an_ascii_page_that_declares_no_encoding_stays_ascii():
    assert written("<p>Door", "Tür") == "<p>T&#252;r"
    assert written("\ufeff<p>Door", "Tür") == "\ufeff<p>Tür"


@pytest.mark.parametrize(
    ("head", "encoding"),
    [
        ('<meta http-equiv=Content-Type content="text/html; charset=windows-1252">', "cp1252"),
        ("<!-- <meta charset=utf-8> --><META CHARSET='ISO-8859-1'>", "cp1252"),
        ('<?xml version="1.0" encoding="windows-1250"?>', "cp1250"),
        ("<meta charset=macintosh>", "mac-roman"),
        ("\ufeff<meta charset=unicode>", "utf-16-le"),
        ("\ufeff<meta charset=windows-1252>", "utf-8"),
        ("<meta charset=utf-16>", "utf-8"),
        ("<meta charset=none>", "utf-8"),
    ],
)
def test_a_page_is_read_and_written_in_the_encoding_that_it_declares(head, encoding):
    document = Html(f"{head}<p>The “café”".encode(encoding))
    assert [unit.source for unit in document.units] == ["The “café”"]
    result = document.write([Target("„Tür“ 出")], "de")
    assert result.decode(encoding) == f"{head}<p>„Tür“ " + ("出" if "utf" in encoding else "&#20986;")


@pytest.mark.parametrize(("head", "name"), [(b"<p>", "UTF-8"), (b"<meta charset=windows-1252>", "CP1252")])
def test_a_page_that_is_not_in_its_encoding_is_refused(head, name):
    with pytest.raises(InvalidInput, match=f"not valid {name}, in line 2"):
        Html(head + b"\ncaf\x81")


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
