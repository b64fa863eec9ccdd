"""Content controls. Word fills one that is bound to data from that data, each time it opens the file."""

import re

from lxml import etree

from postedit_workbench.documents.docx.package import Package
from postedit_workbench.documents.docx.runs import value
from postedit_workbench.documents.xml_files import Element, name

_NOT_PROSE = {"date", "checkbox", "citation", "equation"}
_NAMES = re.compile(r":(creator|Company|Manager)\b")
_PLAIN_PATH = re.compile(r"(/@?[\w:.-]+(\[\d+\])?)+")
_PREFIX = re.compile(r"""xmlns:(\w+)=['"]([^'"]+)""")
_STORES = ("core-properties", "extended-properties", "/xml")


def holds_prose(control: Element) -> bool:
    kinds = {name(kind): kind for kind in control.iterfind("{*}sdtPr/*")}
    return not (kinds.keys() & _NOT_PROSE or _NAMES.search(value(kinds.get("dataBinding"), "xpath")))


def bound(root: Element) -> dict[Element, str]:
    """Each text control that shows data, and its text."""
    return {
        control: _text(control)
        for control in root.iter("{*}sdt")
        if {name(kind) for kind in control.iterfind("{*}sdtPr/*")} & {"dataBinding", "text", "showingPlcHdr"}
        == {"dataBinding", "text"}
    }


def update_data(package: Package, before: dict[Element, str]) -> None:
    """Gives the data of each control the text that the control now has, so that Word does not bring the old back."""
    for control, old in before.items():
        binding, new = control.find("{*}sdtPr/{*}dataBinding"), _text(control)
        if new == old or not _PLAIN_PATH.fullmatch(path := value(binding, "xpath")):
            continue
        prefixes = dict(_PREFIX.findall(value(binding, "prefixMappings")))
        for part in package.parts(*_STORES):
            if part.startswith(("docProps/", "customXml/")) and _replace(package.root(part), path, prefixes, old, new):
                package.changed.add(part)


def _replace(root: Element, path: str, prefixes: dict[str, str], old: str, new: str) -> bool:
    try:
        found = root.xpath(path, namespaces=prefixes)
    except etree.XPathError:  # Word finds no data either
        return False
    for node in found:
        if isinstance(node, etree._ElementUnicodeResult):
            if node.split() == old.split() and (parent := node.getparent()) is not None:
                parent.set(node.attrname or "", new)
        elif (node.text or "").split() == old.split():
            node.text = new
    return bool(found)


def _text(control: Element) -> str:
    lines = control.findall("{*}sdtContent//{*}p") or control.findall("{*}sdtContent")
    return "\n".join(
        "".join(part.text or {"br": "\n", "tab": "\t"}.get(name(part), "") for part in line.iterfind(".//{*}r/*"))
        for line in lines
    )
