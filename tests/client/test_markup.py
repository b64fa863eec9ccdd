import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from postedit import InvalidInput, Segment, Translation
from postedit.markup import Kind, read, split


def texts(text, format="html"):
    """The text of each flow, with a sign for each element that is kept whole."""
    flows = read(text, format, "en").flows()
    return ["".join("#" if p.kind is Kind.KEPT else p.text for p in flow.pieces).strip() for flow in flows]


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("<p>Turn the\n\tvalve <b> off</b>.</p>", ["Turn the valve off."]),
        ("<ul><li>One<li>Two</ul>Three", ["One", "Two", "Three"]),
        ("<P CLASS=a>1 < 2 &amp 3 &copy; &#x41;&#66; &nosuch; AT&T</P>", ["1 < 2 & 3 © AB &nosuch; AT&T"]),
        ("<a href='a>b' title=\"It's > 1\">Go</a> on", ["Go on", "It's > 1"]),
        ("Run <code>make <b>all</b></code> now", ["Run # now"]),
        ("A<script>if (a<b) x('</p>no')</script><style>p{}</style><!-- <p>no -->B", ["AB"]),
        ("<script><!-- w('<script>no</script>'); no --></script>Yes", ["Yes"]),
        ("<title>A <b> c</title><textarea>no</textarea><pre>no</pre>", ["A <b> c"]),
        ("<p translate=no>no<p>Yes", ["Yes"]),
        ("<table><tr><td translate=no>no<td>Yes<tr translate=NO><td>no<tr><td>Too</table>", ["Yes", "Too"]),
        ("<ul><li class='a notranslate'>no<ul><li>no</ul>no<li>Yes</ul>", ["Yes"]),
        ("<div translate=no><div>no</div></p></span>no<img alt=no><b translate=yes>Yes</b>no</div>", ["Yes"]),
        ("<html lang=de><p>Say <i lang=fr>oui</i>.<p lang=fr>non <b lang=en-GB>Yes</b>", ["Say #.", "Yes"]),
        ("<p lang=x-none>One<p lang=und>Two<p lang='{{ code }}'>Three<p lang=zxx>no", ["One", "Two", "Three"]),
        ("<svg><title/><text>no</text></svg>Yes <math><mi>x</mi></math>", ["Yes #"]),
        ("<meta name=description content='About us'><meta name=robots content=all>", ["About us"]),
        ("<input type=submit value=Send><input type=submit name=do value=no><input value=no>", ["Send"]),
        ("<a href=/>Home</a> | <a href=/b>About <b>us</b></a>", ["Home", "About us"]),
        ("<a href=/>Home</a> or <a href=/b>away</a>", ["Home or away"]),
        ("<script src=a /><p>Yes<script src=b />no</script>", ["Yes"]),
        ("<img alt='a&copy=1 &notes &copy b'>", ["a&copy=1 &notes © b"]),
        ("Cut <b title='off", ["Cut"]),
        ("<font>" * 2000 + "Old", ["Old"]),
    ],
    ids=lambda value: str(value)[:30],
)
def test_html_is_read_as_browsers_read_it(html, expected):
    assert texts(html) == expected


@pytest.mark.parametrize(
    ("xml", "expected"),
    [
        ("<g1>Press the </g1><g2>red</g2>", ["Press the red"]),
        ("Click <uicontrol>Save &amp; go</uicontrol>&#46;", ["Click Save & go."]),
        ("<?xml version='1.0'?><!DOCTYPE r SYSTEM 'r.dtd'><r><n>One</n><d>A <k>b</k></d></r>", ["One", "A b"]),
        ("Two kinds:<ul><li>One</li><li>Two</li></ul>", ["Two kinds:", "One", "Two"]),
        ("Use <codeph>x</codeph> or <a:b its:translate='no'>y</a:b>", ["Use # or #"]),
        ("<r><![CDATA[1 < 2 &amp;]]></r>", ["1 < 2 &amp;"]),
        ("A form\x0cfeed", ["A form\x0cfeed"]),
    ],
)
def test_xml_elements_are_inline_among_words_and_blocks_elsewhere(xml, expected):
    assert texts(xml, "xml") == expected


@pytest.mark.parametrize(
    ("xml", "message"),
    [
        ("One\nA <b>c", "line 2, column 3: <b> is never closed"),
        ("é</b>", "line 1, column 2: </b> closes nothing"),
        ("<a><b></a></b>", "column 7: </a> comes where </b> is due"),
        ("é & b", "column 4: .* write & as &amp;"),
        ("a&nbsp;b", "column 2: XML does not define &nbsp;"),
        ("<a b='1' b='2'/>", "duplicate attribute"),
        ("a <!-- b", "column 3: unclosed token"),
        ("</_><_>", "not well formed"),
        ("<!DOCTYPE a [<!ENTITY b SYSTEM 'c'>]><a>&b;</a>", "may declare nothing"),
        ("<a>" * 257 + "</a>" * 257, "257 deep .* the limit is 256"),
    ],
    ids=lambda value: value[:20],
)
def test_malformed_xml_is_refused_with_the_cause_and_place(xml, message):
    with pytest.raises(InvalidInput, match=message):
        read(xml, "xml", "en")


def test_html_that_is_nested_past_the_limit_is_refused():
    with pytest.raises(InvalidInput, match="513 deep"):
        read("<div>" * 600, "html", "en")


TAGS = [f"<{end}{name}>" for end in ("", "/") for name in ("p", "div", "li", "td", "table", "b", "a", "code", "script")]
ODD = ["<br>", "<p translate=no>", "<i translate=yes>", "<img alt='A b'>", "<!--", "-->", "<", "&amp;", "&"]
SOUP = st.lists(st.sampled_from([*TAGS, *ODD, "One two", "three. ", " ", "\n"]), max_size=30).map("".join)


@given(SOUP)
@settings(max_examples=100)
def test_any_html_is_covered_by_its_pieces_and_reads_the_same_in_parts(html):
    assert "".join(html[piece.start : piece.end] for piece in read(html, "html", "en").pieces) == html
    parts = split(html, "html", "en", 1, 1000)
    assert "".join(part.text for part in parts) == html
    assert [text for part in parts for text in texts(part.request)] == texts(html)


def test_a_part_of_xml_travels_inside_its_ancestors_and_comes_back_without_them():
    xml = "<doc id='1'><list>" + "<item>One <k>red</k> door</item>" * 9 + "</list></doc>"
    parts = split(xml, "xml", "en", 70, 200)
    assert [text for part in parts for text in texts(part.request, "xml")] == ["One red door"] * 9
    part = parts[1]
    at = part.request.index("One")
    result = part.result(Translation(part.request.replace("One", "Eine"), [Segment("", "", source_start=at)], {}))
    assert result.text == part.text.replace("One", "Eine")
    assert result.segments[0].source_start == part.text.index("One")


def test_a_script_past_the_limit_is_not_sent():
    html = f"<title>One</title><script>{'x' * 500}</script><p>Two</p>"
    parts = split(html, "html", "en", 50, 100)
    assert "".join(part.result(Translation(part.request, [], {})).text for part in parts) == html


@pytest.mark.parametrize(
    ("format", "item"),
    [("html", "This <b>ends. Not</b> here. "), ("html", "This <b>a<br>b</b><br>"), ("xml", "This &amp; that\n")],
)
def test_a_long_block_is_cut_after_sentences_or_lines_outside_its_pairs(format, item):
    parts = split(f"<p>{item * 20}</p>", format, "en", 60, 100)
    assert "".join(part.text for part in parts) == f"<p>{item * 20}</p>"
    assert {part.request[:7] for part in parts if part.has_text} == {"<p>This"}


def test_a_block_with_no_place_to_cut_is_refused():
    with pytest.raises(InvalidInput, match=r"from character 13 on .* no end of a block.* the limit is 100"):
        split("<p>One</p><p>" + "word " * 30, "html", "en", 50, 100)
