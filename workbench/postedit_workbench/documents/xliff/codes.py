"""The inline elements of both versions of XLIFF."""

import re
from collections.abc import Hashable, Mapping
from copy import deepcopy
from itertools import groupby

from lxml import etree

from postedit_workbench.documents import inline
from postedit_workbench.documents.xml_files import Element, name

type Code = inline.Code[Element]
type Content = inline.Content[Element]

LOCKED_UNIT = "lockTU_"  # how Trados begins the id of a unit that holds locked words
_PAIRS = {"g", "pc", "mrk"}
_STARTS = {"bpt": "ept", "bx": "ex", "sc": "ec", "sm": "em"}
_BREAK = re.compile(r"""(?i)\A(?:(?:xlf:|x-)?(?:[lpc]b|br|tab)|[\t\r\n]+|<(?:w:)?(?:br|tab)\b[^<>]*>)\Z""")
_MEMOQ_BREAK = re.compile(r"""<mq:ch val="(?:[\t\r\n]+|tab|&#x?(?:9|10|A);)""", re.IGNORECASE)
_ANGULAR = re.compile(r"(?:(START)|CLOSE)_(\w+?)(?:_\d+)?")  # the ids of an element's two tags
_NOT_TEXT = {"protected", "x-sdl-deleted"}
_LONGEST_LABEL = 60


def read(parent: Element, originals: Mapping[str, str]) -> Content:
    """`originals` holds the markup that a code stands for, by the id that refers to it."""
    flat: Content = [parent.text or ""]
    for child in parent:
        if name(child):
            flat.append(_code(child, originals))
        flat.append(child.tail or "")
    content = inline.pair([item for item in flat if item])
    for code in inline.codes(content):
        if _is_protected(code.markup):
            code.kind = "x"
    return content


def write(parent: Element, content: Content) -> None:
    """Takes the place of what the element held."""
    parent.text, parent[:] = None, []
    last = None
    for are_words, items in groupby(_flat(content), lambda item: isinstance(item, str)):
        if not are_words:
            for code in items:
                assert isinstance(code, inline.Code)
                last = _add(parent, code)
        elif last is None:
            parent.text = "".join(map(str, items))
        else:
            last.tail = "".join(map(str, items))


def identity(code: Code) -> Hashable:
    """The same for a source's code and its counterpart in the target."""
    element = code.markup
    if is_locked_content(element):  # which Trados numbers anew on each side
        return LOCKED_UNIT
    return code.kind, name(element), *map(element.get, ("id", "startRef", "mid", "hex"))


def is_locked_content(element: Element) -> bool:
    return element.get("xid", "").startswith(LOCKED_UNIT)


def is_break(hint: str) -> bool:
    """By a code's type, or the markup that it stands for."""
    return bool(_BREAK.match(hint) or _MEMOQ_BREAK.match(hint))


def _code(element: Element, originals: Mapping[str, str]) -> Code:
    kind, get = name(element), element.get
    original = originals.get(get("dataRef") or get("dataRefStart") or get("id", ""))
    hints = [original, None if kind in _PAIRS else element.text, *map(get, ("equiv-text", "equiv", "ctype", "subType"))]
    known = [hint for hint in hints if hint]
    label = (known[0].strip()[:_LONGEST_LABEL] if known else "") or get("type") or get("mtype") or "code"
    if kind in _PAIRS and (element.text or len(element)) and not _is_protected(element):
        return inline.Code(element, label, "g", read(element, originals))
    key = get("rid") or get("startRef") or get("id")
    if kind in _STARTS:
        return inline.Code(element, label, opens=(_STARTS[kind], key))
    if kind in _STARTS.values():
        return inline.Code(element, label, closes=(kind, key))
    if kind == "x" and (edge := _ANGULAR.fullmatch(get("id", ""))):
        return inline.Code(element, label, opens=edge[2]) if edge[1] else inline.Code(element, label, closes=edge[2])
    return inline.Code(element, label, "br" if any(map(is_break, known)) else "x")


def _is_protected(element: Element) -> bool:
    is_deleted = element.get("{MQXliff}tctype") == "del"
    return is_deleted or element.get("translate") == "no" or element.get("mtype") in _NOT_TEXT


def _flat(content: Content) -> Content:
    flat: Content = []
    for item in content:
        flat += [item, *_flat(item.children), item.end] if isinstance(item, inline.Code) and item.end else [item]
    return flat


def _add(parent: Element, code: Code) -> Element:
    if code.kind == "g" and not code.end:
        write(element := etree.SubElement(parent, code.markup.tag, code.markup.attrib), code.children)
    else:
        parent.append(element := deepcopy(code.markup))
        element.tail = None
    return element
