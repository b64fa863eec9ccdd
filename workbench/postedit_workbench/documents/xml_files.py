"""XML in and out. No entity is resolved, and nothing is fetched."""

import codecs
from collections.abc import Mapping

from lxml import etree

from postedit import InvalidInput
from postedit.markup.xml_reader import NOT_IN_XML
from postedit_workbench.documents.limits import MAX_DEPTH

type Element = etree._Element

LANG, SPACE = (f"{{http://www.w3.org/XML/1998/namespace}}{name}" for name in ("lang", "space"))
OWN_ENTITIES = "it uses XML entities of its own, which are never resolved"
_TOO_DEEP = f"its XML is nested deeper than the limit of {MAX_DEPTH}"


def parse(data: bytes) -> Element:
    # Trados embeds the original file as one text, which is often past libxml2's usual limit.
    parser = etree.XMLParser(resolve_entities=False, load_dtd=False, no_network=True, huge_tree=True, strip_cdata=False)
    try:
        root = etree.fromstring(data, parser)
    except etree.XMLSyntaxError as error:
        raise malformed(error) from None
    definition = root.getroottree().docinfo.internalDTD
    if definition and (definition.entities() or next(root.iter(etree.Entity), None) is not None):
        raise InvalidInput(OWN_ENTITIES)
    if root.xpath("/*" * (MAX_DEPTH + 1)):
        raise InvalidInput(_TOO_DEEP)
    return root


def malformed(error: etree.XMLSyntaxError) -> InvalidInput:
    cause = _TOO_DEEP if "Excessive depth" in error.msg else f"not well-formed XML: {error.msg}"
    return InvalidInput(cause.replace("\n", ""))


def serialize(root: Element, like: bytes = b"") -> bytes:
    """In the encoding that it came in, with the byte-order mark and the line ends of the file that it is like."""
    tree = root.getroottree()
    encoding = tree.docinfo.encoding or "UTF-8"
    data = etree.tostring(tree, encoding=encoding, xml_declaration=True, standalone=tree.docinfo.standalone or None)
    data += b"\n" if like.endswith(b"\n") and data.endswith(b">") else b""
    if like.count(b"\r\n") * 2 > like.count(b"\n"):
        data = data.replace(b"\n", b"\r\n")
    return codecs.BOM_UTF8 + data if like.startswith(codecs.BOM_UTF8) else data


def check_text(text: str) -> None:
    if match := NOT_IN_XML.search(text):
        raise InvalidInput(f"XML cannot hold the character U+{ord(match[0]):04X}")


def name(element: Element) -> str:
    """Without its namespace, which differs between the versions of a format. A comment has none."""
    return element.tag.rpartition("}")[2] if isinstance(element.tag, str) else ""


def qualified(element: Element, local: str) -> str:
    """A name in the element's namespace."""
    return str(element.tag).removesuffix(name(element)) + local


def add(parent: Element, local: str, attributes: Mapping[str, str] | None = None) -> Element:
    """A new last child, in its parent's namespace."""
    return etree.SubElement(parent, qualified(parent, local), attributes)
