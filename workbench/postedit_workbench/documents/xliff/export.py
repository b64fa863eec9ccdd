"""Any document's units as a new file, in XLIFF 1.2, which every translation tool reads."""

from collections.abc import Sequence

from lxml import etree

from postedit.wire import naming
from postedit_workbench.documents import inline, tagged, xml_files
from postedit_workbench.documents.model import Target, Unit
from postedit_workbench.documents.xliff import codes, version1
from postedit_workbench.documents.xml_files import SPACE, Element, add, qualified

_NAMESPACE = "urn:oasis:names:tc:xliff:document:1.2"


def as_xliff(
    name: str, units: Sequence[Unit], targets: Sequence[Target | None], source_lang: str, target_lang: str
) -> bytes:
    """`name` is the original file's. Where a target is None, the unit keeps the one that it has."""
    xml_files.check_text(name + source_lang + target_lang)
    root = etree.fromstring(f'<xliff xmlns="{_NAMESPACE}" version="1.2"/>')
    languages = dict(zip(version1.LANGUAGES, (source_lang, target_lang), strict=True))
    body = add(add(root, "file", {"original": name, "datatype": "xml", **languages}), "body")
    body.text = "\n"
    for number, (unit, given) in enumerate(zip(units, targets, strict=True), 1):
        element = add(body, "trans-unit", {"id": str(number), SPACE: "preserve"})
        element.tail = "\n"
        with naming(unit.place or f"unit {number}"):
            _fill(source := add(element, "source"), unit.source)
            if target := given or (unit.target and Target(unit.target, confirmed=unit.confirmed)):
                _fill(add(element, "target"), target.text)
                version1.Segment(version1.TransUnit(element, source, {}), None, source, None).describe(target)
    return xml_files.serialize(root)


def _fill(element: Element, text: str) -> None:
    xml_files.check_text(text)
    nodes, named = tagged.parse(text), {}
    for tag in tagged.tags(nodes):
        attributes = {"id": tag.name} | ({"ctype": "lb"} if tag.name.startswith("br") else {})
        markup = etree.Element(qualified(element, "g" if tag.is_pair else "x"), attributes)
        named[tag.name] = inline.Code(markup, tag.name, "g" if tag.is_pair else "x")
    codes.write(element, inline.from_nodes(nodes, named))
