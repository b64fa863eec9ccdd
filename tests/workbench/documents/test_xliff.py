import pytest
from lxml import etree

from postedit import InvalidInput
from postedit_workbench import documents
from postedit_workbench.documents import Target, Unit, tagged, translation
from tests.workbench.documents.samples import find, scramble, sources, unit, written, xliff1, xliff2


def read(data):
    return documents.read("a.xlf", data)


def segment(source, rest="", attributes=""):
    return f'<unit id="u"><segment {attributes}><source>{source}</source>{rest}</segment></unit>'


def marks(*texts):
    return " ".join(f'<mrk mtype="seg" mid="{mid}">{text}</mrk>' for mid, text in enumerate(texts, 1))


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        (xliff1(unit('a <g id="5">b</g> &amp; <x id="6"/>')), "a <g1>b</g1> &amp; <x2/>"),
        (xliff1(unit('<bpt id="1">&lt;b></bpt>a<ept id="1">&lt;/b></ept> b')), "<g1>a</g1> b"),
        (xliff1(unit('<bx id="1" rid="r"/>a<ex id="2" rid="r"/><it id="3" pos="open"/>')), "<g1>a</g1><x2/>"),
        (xliff1(unit('a <x id="START_LINK_1"/>b<x id="CLOSE_LINK"/><x id="PH"/>')), "a <g1>b</g1><x2/>"),
        (xliff1(unit('a<ph id="1">&lt;br/></ph>b<x id="2" ctype="lb"/>c')), "a<br1/>b<br2/>c"),
        (xliff1(unit('Use <mrk mtype="protected">Acme</mrk><!-- c --> <![CDATA[<b>]]>')), "Use <x1/> &lt;b&gt;"),
        (
            xliff2(segment('<pc id="1">a</pc><sc id="2"/>b<ec startRef="2"/><cp hex="1B"/>')),
            "<g1>a</g1><g2>b</g2><x3/>",
        ),
        (xliff2(segment('a <sm id="1" translate="no"/>Acme<em startRef="1"/>')), "a <x1/>"),
    ],
)
def test_inline_codes_become_tags_and_come_back(data, expected):
    assert sources("a.xlf", data) == [expected]
    result = written("a.xlf", data, Target(expected, confirmed=True))
    source, target = (
        [(e.tag, e.items()) for e in find(result, side)[0].iter("*")][1:] for side in ("source", "target")
    )
    assert source == target
    assert find(result, "target")[0].xpath("string()") == find(result, "source")[0].xpath("string()")


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        (xliff1(unit("Stop", "<target> </target>")), (None, False)),
        (xliff1(unit("Stop", '<target state="new">Stop</target>')), (None, False)),
        (xliff1(unit("Stop", '<target state="final">Stop</target>')), ("Stop", True)),
        (xliff1(unit("Stop", "<target>Halt</target>")), ("Halt", False)),
        (xliff1(unit("Stop", "<target>Halt</target>", 'approved="yes"')), ("Halt", True)),
        (xliff1(unit("Stop", "<target>Halt</target>", 'mq:status="ManuallyConfirmed"')), ("Halt", True)),
        (xliff1(unit("Stop", f"<seg-source>{marks('Stop')}</seg-source><target>Halt</target>")), ("Halt", False)),
        (xliff1(unit("Stop", "<target>Stop</target>", 'm:confirmed="1"')), ("Stop", True)),
        (xliff1(unit("Stop", "<target>Stop</target>", 'm:confirmed="0" m:locked="false"')), (None, False)),
        (xliff2(segment("Stop", "<target/>", 'state="final"')), (None, False)),
        (xliff2(segment("Stop", "<target>Halt</target>", 'state="reviewed"')), ("Halt", True)),
    ],
)
def test_an_existing_target_has_its_state_and_an_unconfirmed_copy_is_none(data, expected):
    assert [(found.target, found.confirmed) for found in read(data).units] == [expected]


@pytest.mark.parametrize(
    "data",
    [
        xliff1(unit("Stop", attributes='translate="no"')),
        xliff1(f'<group translate="no">{unit("Stop")}</group>'),
        xliff1(unit("Stop", attributes='mq:locked="locked"')),
        xliff1(unit("Stop", attributes='m:locked="true"')),
        xliff2(f'<group id="g" translate="no">{segment("Stop")}</group>'),
    ],
)
def test_a_locked_unit_is_left_out(data):
    assert read(data).units == []


@pytest.mark.parametrize(
    "data",
    [
        xliff1(unit("Stop", '<target state="final"> </target>')),
        xliff1(unit("Stop", f'<seg-source>{marks("Stop")}</seg-source><target state="final"> </target>')),
        xliff1(unit("Stop", "<target/>", 'mq:status="ManuallyConfirmed"')),
        xliff1(
            unit(
                "Stop",
                f"<seg-source>{marks('Stop')}</seg-source><target>{marks('')}</target>"
                '<sdl:seg-defs><sdl:seg id="1" conf="Translated"/></sdl:seg-defs>',
            )
        ),
        xliff2(segment('Stop <ph id="1"/>', '<target><ph id="1"/></target>', 'state="reviewed"')),
    ],
)
def test_a_target_that_a_person_confirmed_with_no_words_is_not_filled(data):
    assert read(data).units == []


def test_a_target_has_its_own_copy_of_what_trados_locked():
    locked = "".join(unit("Acme", attributes='translate="no"', id=f"lockTU_{side}") for side in "ab")
    source, segmented = (f'Use <x id="locked{side}" xid="lockTU_{side}"/>' for side in "ab")
    result = written("a.xlf", xliff1(locked + unit(source, f"<seg-source>{marks(segmented)}</seg-source>")), "<x1/> da")
    result = result.replace(b'"lockedb"', b'"lockedc"', 1)
    assert read(result).units[0].target == "<x1/> da"
    result = written("a.xlf", result, "Nimm <x1/>")
    held = {found.get("id"): found[0].text for found in find(result, "trans-unit")[:-1]}
    assert [held.pop(code.get("xid")) for code in find(result, "x")] == ["Acme"] * 3
    assert not held


def test_the_lines_of_a_pretty_printed_source_are_one():
    wrapped = "\n    Turn the\n    valve off.\n  "
    data = xliff1(unit(wrapped) + unit(wrapped, attributes='xml:space="preserve"') + unit("Kinds:\n  one"))
    assert sources("a.xlf", data) == ["\n    Turn the valve off.\n  ", wrapped, "Kinds:\n  one"]


def test_a_source_in_cdata_stays_so():
    assert b"<![CDATA[a < b]]></source>" in written("a.xlf", xliff1(unit("<![CDATA[a < b]]>")), "c")


def test_a_draft_needs_review_and_has_one_score_in_version_1():
    first = written("a.xlf", xliff1(unit("Stop", "<note/>", 'mq:status="NotStarted"')), Target("Stopp", 0.5))
    (element,) = find(result := written("a.xlf", first, Target("Halt", 0.87)), "trans-unit")
    assert [etree.QName(child).localname for child in element] == ["source", "target", "alt-trans", "note"]
    assert dict(element[1].attrib) == {"state": "needs-review-translation", "state-qualifier": "mt-suggestion"}
    assert (element[2].get("match-quality"), element.get("{MQXliff}status")) == ("87%", "MachineTranslated")
    assert read(result).units[0].confirmed is False
    assert read(written("a.xlf", result, Target("Halt", confirmed=True))).units[0].confirmed is True


def test_a_draft_needs_review_and_has_one_score_in_version_2():
    result = written("a.xlf", written("a.xlf", xliff2(segment("Stop")), Target("Stopp", 0.5)), Target("Halt", 0.87))
    (match,), (element,) = find(result, "unit/matches/match"), find(result, "segment")
    assert (match.get("ref"), match.get("type"), match.get("matchQuality")) == ("#" + element.get("id"), "mt", "87")
    assert (element.get("state"), read(result).target_lang) == ("initial", "de")
    assert not find(written("a.xlf", result, Target("Halt", confirmed=True)), "matches")


@pytest.mark.parametrize("data", [xliff1(unit("Zermatt")), xliff2(segment("Zermatt"))])
def test_our_own_draft_counts_even_if_it_equals_its_source(data):
    assert read(written("a.xlf", data, Target("Zermatt", 0.9))).units[0].target == "Zermatt"


def test_each_trados_segment_has_its_own_state_and_lock():
    states = '<sdl:seg id="1" conf="Translated"/><sdl:seg id="2" percent="70"/><sdl:seg id="3" locked="true"/>'
    rest = f"<seg-source>{marks('One.', 'Two.', 'Three.')}</seg-source><target>{marks('Eins.', '', '')}</target>"
    data = xliff1(unit("One. Two. Three.", f"{rest}<sdl:seg-defs>{states}</sdl:seg-defs>"))
    assert [(found.source, found.confirmed) for found in read(data).units] == [("One.", True), ("Two.", False)]
    result = written("a.xlf", data, None, Target("Zwei.", 0.9))
    assert [mark.text for mark in find(result, "target/mrk")] == ["Eins.", "Zwei.", None]
    assert [dict(seg.attrib) for seg in find(result, "seg")[:2]] == [
        {"id": "1", "conf": "Translated"},
        {"id": "2", "conf": "Draft", "origin": "mt", "origin-system": "postedit"},
    ]


def test_a_new_target_has_the_sources_segments_and_what_lies_around_them():
    data = xliff1(unit("One. Two.", f'<seg-source><g id="1">{marks("One.", "Two.")}</g></seg-source>'))
    expected = f'><g id="1">{marks("Eins.", "Zwei.")}</g></target>'
    result = written("a.xlf", data, "Eins.", Target("Zwei.", 0.5))
    assert expected in result.decode()
    assert [score.get("mid") for score in find(result, "alt-trans")] == [None]  # or the schema's key would fail


def test_a_targets_own_codes_survive_an_edit():
    data = xliff1(unit('a <x id="1"/> <ph id="2">en</ph>', '<target><ph id="2">de</ph> b <x id="9"/></target>'))
    assert read(data).units[0].target == "<x2/> b <x3/>"
    (target,) = find(written("a.xlf", data, "<x3/> c <x2/><x1/>"), "target")
    assert [(code.get("id"), code.text) for code in target] == [("9", None), ("2", "de"), ("1", None)]


def test_codes_that_may_not_be_reordered_are_not():
    data = xliff2(segment('<ph id="a" canReorder="firstNo"/> of <ph id="b" canReorder="no"/>'))
    assert [code.get("id") for code in find(written("a.xlf", data, "<x2/> von <x1/>"), "target/ph")] == ["a", "b"]


@pytest.mark.parametrize("encoding", ["UTF-16", "ISO-8859-1", "UTF-8"])
def test_a_file_keeps_its_encoding(encoding):
    text = f'<?xml version="1.0" encoding="{encoding}"?>\r\n{xliff1(unit("Café")).decode()}\r\n'
    result = written("a.xlf", text.encode(encoding), "Café für 5 €")
    assert "Café für" in result.decode(encoding)
    assert read(result).units[0].target == "Café für 5 €"


def test_languages_come_from_the_file_and_only_an_untranslated_one_takes_another():
    french = 'source-language="en-GB" target-language="fr"'
    empty, begun = (read(xliff1(unit("Stop", rest), french)) for rest in ("", "<target>Arrêt</target>"))
    assert translation.languages(empty) == ("en-GB", "fr")
    assert translation.languages(empty, target="de") == ("en-GB", "de")
    with pytest.raises(InvalidInput, match="already holds translations into fr"):
        translation.languages(begun, target="de")
    assert read(written("a.xlf", xliff1(unit("Stop")), "Halt")).target_lang == "de-DE"


def test_any_units_can_be_written_as_a_new_file():
    units = [Unit("a <g1>b<x2/></g1><br3/>&lt;"), Unit("One", "Eins", True), Unit("Two")]
    data = documents.as_xliff('"a".docx', units, [Target("<br3/><g1><x2/>c</g1>&amp;", 0.5), None, None], "en", "de")
    assert [(found.source, found.target, found.confirmed) for found in read(data).units] == [
        (units[0].source, "<br3/><g1><x2/>c</g1>&amp;", False),
        ("One", "Eins", True),
        ("Two", None, False),
    ]
    assert [score.get("match-quality") for score in find(data, "alt-trans")] == ["50%"]


def test_real_files_come_back_the_same_and_take_new_targets(data):
    paths = sorted((data / "documents/xliff").iterdir())
    assert paths
    for path in paths:
        document = documents.read(path.name, original := path.read_bytes())
        own = [found.target and Target(found.target, confirmed=found.confirmed) for found in document.units]
        same = document.write(own, document.target_lang)
        assert etree.canonicalize(same.decode("utf-8-sig")) == etree.canonicalize(original.decode("utf-8-sig"))
        drafts = [None if found.target else Target(scramble(found.source), 0.5) for found in document.units]
        for old, draft, new in zip(document.units, drafts, read(document.write(drafts, "de")).units, strict=True):
            assert (new.source, new.confirmed) == (old.source, old.confirmed)
            assert tagged.plain(new.target) == tagged.plain(draft.text if draft else old.target)
