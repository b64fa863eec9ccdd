from collections import Counter

import pytest
from lxml import etree

from postedit import InvalidInput
from postedit_workbench import documents
from postedit_workbench.documents import Target, tagged
from tests.workbench.documents.samples import WORD, docx, find, p, r, scramble, sources, swap_case, unpack, written

W = f"{{{WORD}}}"
BOLD = "<w:b/>"
CODE = '<w:rStyle w:val="HTMLCode"/>'
DROP_CAP = '<w:p><w:pPr><w:framePr w:dropCap="drop"/></w:pPr>{}</w:p>'
EQUATION = "<m:oMath><m:r><m:t>speed</m:t></m:r></m:oMath>"
DELETED = '<w:del w:id="2" w:author="Ida"><w:r><w:delText>old </w:delText></w:r></w:del>'


def mark(kind):
    return r(f'<w:fldChar w:fldCharType="{kind}"/>')


def field_start(code):
    return mark("begin") + r(f"<w:instrText>{code}</w:instrText>") + mark("separate")


def field(code, result):
    return field_start(code) + r(result) + mark("end")


def inserted(text):
    return f'<w:ins w:id="1" w:author="Ida">{r(text)}</w:ins>'


def control(content, properties=""):
    return f"<w:sdt><w:sdtPr>{properties}</w:sdtPr><w:sdtContent>{content}</w:sdtContent></w:sdt>"


def text_box(text):
    box = f"<w:txbxContent>{p(text)}</w:txbxContent>"
    both = f"<mc:Choice><w:drawing>{box}</w:drawing></mc:Choice><mc:Fallback><w:pict>{box}</w:pict></mc:Fallback>"
    return r(f"<mc:AlternateContent>{both}</mc:AlternateContent>")


def bookmark(edge, number):
    return f'<w:bookmark{edge} w:id="{number}"/>'


def body(data, *targets):
    return unpack(written("a.docx", data, *targets))["word/document.xml"]


CASES = [
    (p("Press the ", r("red", BOLD), " button."), ["Press the <g1>red</g1> button."]),
    (
        p("main", '<w:proofErr w:type="spellStart"/>', r("ten", '<w:lang w:val="en-GB"/><w:noProof/>'), "ance"),
        ["maintenance"],
    ),
    (p("A word ", r("sp", BOLD), r("lit", f'<w:rFonts w:hint="cs"/>{BOLD}'), " up"), ["A word <g1>split</g1> up"]),
    (p("main", r("ten", '<w:bCs/><w:szCs w:val="20"/>'), "ance"), ["maintenance"]),
    (p("Run ", r("ma", CODE), r("ke", CODE), DELETED, DELETED, " now"), ["Run <x1/><x2/> now"]),
    (
        p("See ", field(r"REF _Ref1 \r \h", "3.2"), " on ", field(r"REF _Ref1 \h", "Fees")),
        ["See <x1/> on <g2>Fees</g2>"],
    ),
    (p("As in ", field_start("ADDIN"), "Lee") + p("1990", mark("end"), " it works"), ["As in", "it works"]),
    (DROP_CAP.format(r("T")) + p("he pump"), ["The pump"]),
    (DROP_CAP.format(r("A")) + p(" pump"), ["A pump"]),
    (p("One", r(" ", BOLD), "space"), ["One space"]),
    (p(" ", bookmark("Start", 1), r("All bold", BOLD), bookmark("End", 1), r("<w:tab/>")), ["All bold"]),
    (p("Name", r("<w:tab/>"), "Age", r("<w:br/>"), "a &lt; b"), ["Name<br1/>Age<br2/>a &lt; b"]),
    (p("See ", f"<w:hyperlink>{r('the site', '<w:u/>')}</w:hyperlink>", "."), ["See <g1>the site</g1>."]),
    (p("See ", field('HYPERLINK "https://example.org"', "the site"), "."), ["See <g1>the site</g1>."]),
    (p("Page ", field("PAGE", "iv"), " of ", field("AUTHOR", "Ida Smith")), ["Page <x1/> of <x2/>"]),
    (p("On ", f'<w:fldSimple w:instr="DATE">{r("May 1")}</w:fldSimple>'), ["On <x1/>"]),
    (p(field_start("TOC"), "First") + p("Second", mark("end")), ["First", "Second"]),
    (p(field_start("BIBLIOGRAPHY"), "A title") + p("Another", mark("end")) + p("After"), ["After"]),
    (p("So ", EQUATION, " grows", r("<w:footnoteReference/>")), ["So <x1/> grows<x2/>"]),
    (p("Use the ", DELETED, inserted("new "), "valve"), ["Use the <x1/><g2>new </g2>valve"]),
    (p(inserted("All "), inserted("new")), ["All new"]),
    (p("Run ", r("make", '<w:rStyle w:val="HTMLCode"/>'), r(" secret", "<w:vanish/>")), ["Run <x1/>"]),
    (f"<w:tbl><w:tr><w:tc>{p('A cell')}</w:tc><w:tc>{p('42')}</w:tc></w:tr></w:tbl>", ["A cell"]),
    (control(p("Block")) + p("In ", control(r("line"))), ["Block", "In <g1>line</g1>"]),
    (control(p("May 1"), "<w:date/>") + p("Due ", control(r("May 2"), "<w:date/>")), ["Due <x1/>"]),
    (p("Outside", text_box("Inside")), ["Outside<x1/>", "Inside"]),
    (p(r('<w:drawing><wp:docPr id="1" name="Picture" descr="A pump"/></w:drawing>')), ["A pump"]),
]


@pytest.mark.parametrize(("content", "expected"), CASES)
def test_a_paragraph_has_only_the_tags_that_it_needs(content, expected):
    assert sources("a.docx", docx(content)) == expected


@pytest.mark.parametrize(("content", "expected"), CASES)
def test_a_target_is_read_back_as_it_was_written(content, expected):
    targets = list(map(swap_case, expected))
    assert sources("a.docx", written("a.docx", docx(content), *targets)) == targets


def test_bold_follows_its_word_and_all_is_marked_as_german():
    data = docx(p("Press the ", r("red", f"{BOLD}<w:rPrChange/>"), " button."))
    runs = find(body(data, "Den <g1>roten</g1> Knopf &lt;drücken&gt;."), "r")
    assert [(run.findtext(f"{W}t"), [etree.QName(part).localname for part in run[0]]) for run in runs] == [
        ("Den ", ["lang"]),
        ("roten", ["b", "lang", "rPrChange"]),
        (" Knopf <drücken>.", ["lang"]),
    ]
    assert {run.find(f".//{W}lang").get(f"{W}val") for run in runs} == {"de"}


def test_text_outside_the_body_is_translated():
    chart = '<a:p><a:r><a:rPr lang="en-US"/><a:t>Sales</a:t></a:r><a:endParaRPr/></a:p>'
    stories = {name: p(name) for name in ("footnotes", "endnotes", "header", "footer", "comments")}
    data = docx(p("body"), **stories, numbering='<w:lvlText w:val="Part %1"/><w:lvlText w:val="o"/>', chart=chart)
    expected = ["body", *stories, "Part %1", "Sales"]
    assert sources("a.docx", data) == expected
    result = written("a.docx", data, *map(str.upper, expected))
    assert sources("a.docx", result) == list(map(str.upper, expected))
    assert b'<a:rPr lang="de"/><a:t>SALES</a:t></a:r><a:endParaRPr/>' in unpack(result)["word/chart.xml"]


def test_a_drop_cap_takes_the_targets_first_letter():
    xml = body(docx(DROP_CAP.format(r("A")) + p(" very old ", r("pump", BOLD))), "<g1>Pumpen</g1>, sehr alt")
    assert [[text.text for text in paragraph.iter(f"{W}t")] for paragraph in find(xml, "p")] == [
        ["P"],
        ["umpen", ", sehr alt"],
    ]


def test_both_copies_of_a_text_box_are_translated():
    xml = body(docx(p("Outside", text_box("Inside"))), "<x1/>Außen", "Innen")
    assert [text.text for text in find(xml, "t")] == ["Innen", "Innen", "Außen"]


def test_tracked_changes_stay_tracked_each_with_its_own_number():
    data = docx(p("Use only the ", DELETED, inserted("new"), " valve"))
    xml = body(data, "Nimm das <g2>neue<x1/> gute</g2> Ventil")
    assert ["".join(change.itertext()) for change in find(xml, "ins")] == ["neue", " gute"]
    assert [text.text for text in find(xml, "del/r/delText")] == ["old "]
    assert len({change.get(f"{W}id") for change in find(xml, "ins") + find(xml, "del")}) == 3


def test_ranges_that_cross_still_start_before_they_end():
    edges = bookmark("Start", 1), bookmark("Start", 2), bookmark("End", 1), bookmark("End", 2)
    data = docx(p("a ", edges[0], "b ", edges[1], "c ", edges[2], "d ", edges[3], "e"))
    (source,) = sources("a.docx", data)
    xml = body(data, scramble(source)).decode()
    assert all(xml.index(bookmark("Start", number)) < xml.index(bookmark("End", number)) for number in (1, 2))


def test_a_bound_control_changes_its_data_too():
    binding = """<w:dataBinding w:prefixMappings="xmlns:d='urn:d' " w:xpath="/d:data[1]/d:title[1]"/><w:text/>"""
    store = {"customXml/item1.xml": '<data xmlns="urn:d"><title>Report</title></data>'}
    result = written("a.docx", docx(control(p("Report"), binding), store), "Bericht")
    assert b"<title>Bericht</title>" in unpack(result)["customXml/item1.xml"]


def test_a_target_that_lacks_a_tag_loses_no_object():
    assert len(find(body(docx(p("So ", EQUATION, " grows")), "Es wächst"), "oMath")) == 1


@pytest.mark.parametrize(
    ("target", "cause"),
    [("<x1/><x1/>", "more often"), ("<g7>a</g7>", "more often"), ("<g1>a", "never closed"), ("\x1b", "U.001B")],
)
def test_a_target_that_cannot_be_written_is_refused_by_its_place(target, cause):
    with pytest.raises(InvalidInput, match=f"paragraph 1: .*{cause}"):
        body(docx(p("So ", EQUATION, " grows")), target)


def test_none_leaves_a_unit_and_writing_leaves_the_document():
    document = documents.read("a.docx", data := docx(p("One") + p("Two")))
    assert sources("a.docx", document.write([None, Target("Zwei")], "de")) == ["One", "Zwei"]
    assert unpack(document.write([None, None], "de")) == unpack(data)


UNSEEN = {"lang", "noProof", "bCs", "iCs", "szCs"}


def looks(xml):
    """Each letter, with its formatting and what holds it."""
    return [
        (
            letter.upper(),
            sorted(
                (part.tag, sorted(item for item in part.items() if item[0] != f"{W}hint"))
                for part in text.getparent().iterfind(f"{W}rPr/*")
                if part.tag.removeprefix(W) not in UNSEEN and set(part.keys()) != {f"{W}hint"}
            ),
            [outer.tag for outer in text.iterancestors()],
        )
        for text in etree.fromstring(xml).iter(f"{W}t")
        for letter in "".join((text.text or "").upper().split())
    ]


def objects(xml):
    root = etree.fromstring(xml)
    etree.strip_elements(root, *(W + name for name in ("rPr", "t", "proofErr", "lastRenderedPageBreak")))
    return Counter(element.tag for element in root.iter() if element.tag not in (f"{W}r", f"{W}ins", f"{W}moveTo"))


def test_real_files_keep_their_formatting_and_every_object(data):
    paths = sorted((data / "documents/docx").glob("*.docx"))
    assert paths
    for path in paths:
        document, before = documents.read(path.name, path.read_bytes()), unpack(path.read_bytes())
        same, moved = (
            document.write([Target(change(unit.source)) for unit in document.units], "de")
            for change in (swap_case, scramble)
        )
        assert list(map(tagged.plain, sources(path.name, same))) == [
            tagged.plain(unit.source).swapcase() for unit in document.units
        ]
        same, moved = unpack(same), unpack(moved)
        assert list(moved) == list(before)
        for part in (part for part in before if moved[part] != before[part]):
            assert looks(same[part]) == looks(before[part]), (path.name, part)
            assert objects(moved[part]) == objects(before[part]), (path.name, part)
