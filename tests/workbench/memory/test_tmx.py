import io
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import etree

from postedit import InvalidInput
from postedit_workbench.memory import entries, pairs, tmx


def file(body, header='srclang="en-US"', root='<tmx version="1.4">'):
    return f"{root}<header {header}/><body>{body}</body></tmx>"


def tu(source, target, attributes="", languages=("en-US", "de-DE")):
    variants = zip(languages, (source, target), strict=True)
    return f"<tu {attributes}>" + "".join(f'<tuv xml:lang="{a}"><seg>{b}</seg></tuv>' for a, b in variants) + "</tu>"


def read(content, *languages):
    parsed = tmx.Tmx(io.BytesIO(content.encode() if isinstance(content, str) else content))
    return list(parsed.entries(*parsed.languages(*languages)))


def written(found, languages=("en", "de")):
    return b"".join(tmx.write(found, *languages))


def texts(found):
    return [(entry.source, entry.target) for entry in found]


@pytest.mark.parametrize(
    ("source", "target", "expected"),
    [
        (  # Trados
            '<bpt i="1" type="7" x="1"/>a<ept i="1"/> <ph x="2" type="9"/>',
            '<ph x="2" type="9"/> <bpt i="1" type="7" x="1"/>b<ept i="1"/>',
            ("<g1>a</g1> <x2/>", "<x2/> <g1>b</g1>"),
        ),
        (  # memoQ, with no x
            '<bpt i="1" type="bold">{}</bpt>a<ept i="1">{}</ept><bpt i="2" type="italic">{}</bpt>b<ept i="2">{}</ept>',
            '<bpt i="1" type="italic">{}</bpt>c<ept i="1">{}</ept><bpt i="2" type="bold">{}</bpt>d<ept i="2">{}</ept>',
            ("<g1>a</g1><g2>b</g2>", "<g2>c</g2><g1>d</g1>"),
        ),
        ("<ph>{0}</ph> a <ph>{1}</ph>", "<ph>{x}</ph> b <ph>{0}</ph>", ("<x1/> a <x2/>", "<x2/> b <x1/>")),
        ("a<ph>&lt;br/></ph>b", 'c<ph x="4">&lt;img alt="<sub>no</sub>"></ph>', ("a<br1/>b", "c<x2/>")),
        ('a <it pos="begin" x="3"/>b', '<it pos="begin" x="3"/>c', ("a <g1>b", "<g1>c")),
        ("\n <hi>a <!-- c --><ut>\\b</ut></hi>\n", "<![CDATA[<b> & c]]>", ("<g1>a <x2/></g1>", "&lt;b&gt; &amp; c")),
    ],
)
def test_each_tools_codes_become_tags_that_the_two_sides_share(source, target, expected):
    assert texts(found := read(file(tu(source, target)))) == [expected]
    assert read(written(found)) == found


@pytest.mark.parametrize(("name", "count"), [("sample14b.tmx", 25), ("ImportTest2A.tmx", 7)])
def test_real_files_come_back_with_their_segments_codes_and_properties(data, name, count):
    def inside(content):
        units = etree.fromstring(content).iter("tu")
        return [sorted(etree.tostring(e, with_tail=False) for e in unit.iter("seg", "prop")) for unit in units]

    content = (data / "documents/tmx" / name).read_bytes()
    languages, found = tmx.Tmx(io.BytesIO(content)).languages(), read(content)
    assert len(found) == count
    assert read(exported := written(found, languages)) == found
    assert inside(exported) == inside(content)


_PIECES = st.sampled_from(["<g2>", "</g2>", "<g5>", "</g5>", "<x3/>", "<br4/>", " ", "&amp;", "&lt;", "\r\n", "🌱"])
_SIDE = st.lists(_PIECES, unique=True).map("".join).filter(lambda text: not re.search(r"(?s)</(g.)>.*<\1>", text))


@settings(max_examples=100)
@given(_SIDE, _SIDE)
def test_confirmed_segments_come_back_with_their_tags(source, target):
    entry = entries.numbered(f"a{source}b", f"c{target}d", 1_700_000_000)
    assert read(written([entry])) == [entry]


def test_old_namespaced_and_utf16_files_read_like_others():
    plain = file(tu("Door", "Tür", 'creationdate="20200101T000000Z" changedate="20210101T000000Z"'))
    forms = [
        plain.replace("xml:lang", "lang").replace("en-US", "EN_us"),
        plain.replace("<tmx ", '<tmx xmlns="http://www.lisa.org/tmx14" '),
        ('<?xml version="1.0" encoding="UTF-16"?><!DOCTYPE tmx SYSTEM "tmx14.dtd">' + plain).encode("utf-16"),
        plain.replace('srclang="en-US"', 'srclang="*all*"'),
    ]
    for found in map(read, forms):
        assert found == read(written(found)) == [entries.Entry("Door", "Tür", 1_609_459_200)]
        assert b"xmlns" not in written(found)


def test_languages_are_chosen_by_name_and_region_in_either_direction():
    swiss = '<tuv xml:lang="de-CH"><seg>Strasse</seg></tuv><tuv xml:lang="fr"><seg>rue</seg></tuv></tu>'
    content = file(tu("street", "Straße").replace("</tu>", swiss) + tu("empty", " ") + tu("a" * 10_001, "lang"))
    assert texts(read(content, "en", "de")) == [("street", "Straße")]
    assert texts(found := read(content, "de-ch", "en")) == [("Strasse", "street")]
    assert "rue" not in found[0].original
    with pytest.raises(InvalidInput, match="de-CH, de-DE, en-US, fr; name"):
        read(content)
    with pytest.raises(InvalidInput, match="no text in nl"):
        read(content, "en", "nl")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (file(tu("a", "b") * 2)[:-30], "not well-formed"),
        (file(tu("a", "b&#x1E;")), "line 1"),
        ("<xliff/>", "no TMX"),
        (file(""), "no translation"),
        ('<!DOCTYPE tmx [<!ENTITY e "x">]>' + file(tu("a", "&e;")), "entities"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(content, cause):
    with pytest.raises(InvalidInput, match=cause):
        read(content)


def test_a_file_teaches_its_newest_translations_last_and_without_its_tags(tmp_path):
    new = tu("A <hi>b</hi>\n &amp; c", "neu", 'changedate="20210101T000000Z"')
    (path := tmp_path / "a.tmx").write_text(file(new + tu("A b &amp; c", "alt")), encoding="utf-8")
    assert pairs.from_tmx(path) == [pairs.Pair("A b & c", "alt"), pairs.Pair("A b & c", "neu")]
