import zipfile

import pytest

from postedit import InvalidInput
from postedit_workbench import documents
from postedit_workbench.documents import limits
from tests.workbench.documents.samples import archive, docx, p, r, sources, unit, written, xliff1

GOOD = docx(p("Hello"), {"word/media/a.png": bytes(range(256))})
OLD_OFFICE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"


def nested(depth):
    return xliff1(unit('<g id="1">' * (depth - 5) + "deep" + "</g>" * (depth - 5)))


def test_plain_text_keeps_its_layout_and_its_code():
    data = "\ufeff  One < two,\r\nwrapped. \r\n\r\n42\r\n\r\n```\r\ncode\r\n```\r\nEnd".encode()
    assert sources("a.txt", data) == ["One &lt; two,\r\nwrapped.", "End"]
    expected = "\ufeff  A & B \r\n\r\n42\r\n\r\n```\r\ncode\r\n```\r\nEnd"
    assert written("a.txt", data, "A &amp; B", None).decode() == expected


@pytest.mark.parametrize(("name", "data"), [("A.DOCX", GOOD), ("upload", GOOD), ("a.xml", xliff1(unit("Hello")))])
def test_the_format_is_found_by_name_or_content(name, data):
    assert sources(name, data) == ["Hello"]


BAD = [
    ("cut.docx", GOOD[:-40], "damaged or cut off"),
    ("picture.docx", GOOD.replace(bytes(range(60, 70)), bytes(10)), "damaged"),
    ("empty.docx", b"", "no Word file"),
    ("old.docx", OLD_OFFICE + bytes(500), "old Office format"),
    ("secret.docx", OLD_OFFICE + "EncryptedPackage".encode("utf-16-le"), "encrypted"),
    ("print.docx", b"%PDF-1.7", "a PDF"),
    ("other.docx", archive({"mimetype": "odt"}), "no Word file"),
    ("sheet.xlsx", archive({"[Content_Types].xml": "<Types/>"}), "no Word file"),
    ("broken.docx", docx("<w:p>"), "word/document.xml: not well-formed XML"),
    ("field.docx", docx(p(r('<w:fldChar w:fldCharType="begin"/>'), "Hello")), "a field never ends"),
    ("chunk.docx", docx("<w:altChunk/>"), "embeds text in another format"),
    ("packed.xlf", GOOD, "a ZIP archive"),
    ("cut.xlf", xliff1(unit("Hello"))[:-9], "not well-formed XML.*line 1"),
    ("page.xlf", b"<html/>", "no XLIFF"),
    ("two.xlf", b'<xliff><file target-language="de"/><file target-language="fr"/></xliff>', r"differ.*\(de, fr\)"),
    ("deep.xlf", nested(limits.MAX_DEPTH + 1), "deeper than the limit of 256"),
    ("deeper.xlf", nested(10 * limits.MAX_DEPTH), "deeper than the limit of 256"),
    ("strings.json", b'{"a": "Hello"}', ".json files are not read"),
    ("latin.txt", b"ok\ncaf\xe9", "not valid UTF-8, in line 2"),
]


@pytest.mark.parametrize(("name", "data", "cause"), BAD, ids=[name for name, _, _ in BAD])
def test_a_bad_file_is_refused_with_its_name_and_the_cause(name, data, cause):
    with pytest.raises(InvalidInput, match=f"^{name}: .*{cause}"):
        documents.read(name, data)


@pytest.mark.parametrize("declaration", ['[<!ENTITY word SYSTEM "{}">]', 'SYSTEM "{}"', '[<!ENTITY word "Hello">]'])
def test_no_entity_is_resolved(tmp_path, declaration):
    (outside := tmp_path / "outside").write_text('<!ENTITY word "Hello">', encoding="utf-8")
    data = f"<!DOCTYPE xliff {declaration.format(outside.as_uri())}>".encode() + xliff1(unit("&word;"))
    with pytest.raises(InvalidInput, match="entities of its own"):
        documents.read("a.xlf", data)


@pytest.mark.parametrize(
    ("limit", "what"), [("MAX_PARTS", "3 parts"), ("MAX_UNPACKED", "when unpacked"), ("MAX_MARKUP", "and markup")]
)
def test_an_archive_past_a_limit_is_refused_with_its_size(monkeypatch, limit, what):
    monkeypatch.setattr(limits, limit, 2)
    with pytest.raises(InvalidInput, match=f"{what}; the limit is 2"):
        documents.read("a.docx", GOOD)


def test_a_part_that_understates_its_size_is_not_unpacked(tmp_path):
    with zipfile.ZipFile(path := tmp_path / "a.docx", "w", zipfile.ZIP_DEFLATED) as file:
        file.writestr("[Content_Types].xml", bytes(10**6))
        file.filelist[0].file_size = 10
    with pytest.raises(InvalidInput, match="damaged"):
        documents.read(path.name, path.read_bytes())


def test_the_deepest_file_that_is_allowed_is_read_and_written():
    depth = limits.MAX_DEPTH - 6
    word = docx(p("<w:smartTag>" * depth + r("deep") + f"</w:smartTag>{r('er')}" * depth))
    for name, data in (("a.xlf", nested(limits.MAX_DEPTH)), ("a.docx", word)):
        (source,) = sources(name, data)
        (found,) = documents.read(name, written(name, data, target := source.replace("deep", "tief"))).units
        assert (found.target or found.source) == target
