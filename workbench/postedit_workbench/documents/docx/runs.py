"""Runs and their formatting. Word's own text and DrawingML's (charts, SmartArt) name their elements alike."""

import re
from collections.abc import Hashable
from copy import deepcopy
from dataclasses import dataclass
from functools import cached_property

from lxml import etree

from postedit_workbench.documents.xml_files import SPACE, Element, add, name, qualified

# What spell checking, a keyboard layout or a revision's number leaves behind. It does not show.
_NOISE = {"lang", "noProof", "altLang", "dirty", "err", "smtClean", "hint", "id", "date"}
_FOR_COMPLEX_SCRIPTS = {"bCs", "iCs", "szCs"}  # Word scatters them over Latin text, which they do not touch
_LABELS = {"b": "bold", "i": "italic", "u": "underline", "strike": "strikethrough", "color": "colour"}
_SHOWN_ON_SPACES = ("u", "strike", "dstrike", "highlight", "shd", "bdr")
_CODE_STYLES = {"HTMLCode", "VerbatimChar"}
_SYMBOL_FONTS = ("Symbol", "Wingdings", "Webdings")
_AFTER_LANG = {"eastAsianLayout", "specVanish", "oMath", "rPrChange"}  # in the schema's order
_CHARACTERS = {"\t": "tab", "\n": "br", "\u2011": "noBreakHyphen"}


def value(element: Element | None, attribute: str = "val") -> str:
    return "" if element is None else element.get(qualified(element, attribute), "")


def is_drawing(element: Element) -> bool:
    return "/drawingml/" in str(element.tag)


@dataclass(frozen=True, eq=False)
class Style:
    properties: Element | None = None
    insertion: Element | None = None  # the tracked change that the run is part of

    @cached_property
    def key(self) -> Hashable:
        """Equal for runs that look the same."""
        return _signature(self.properties), self._tracking

    @property
    def label(self) -> str:
        found = [label for part, label in _LABELS.items() if self._has(part)]
        found += [value(self._set.get(part)) for part in ("vertAlign", "rStyle") if part in self._set]
        return ", ".join(found + ["inserted"] * (self.insertion is not None)) or "formatting"

    @property
    def key_for_spaces(self) -> Hashable:
        shown = tuple((part, _signature(self._set[part])) for part in _SHOWN_ON_SPACES if self._has(part))
        return shown, self._tracking

    @property
    def is_hidden(self) -> bool:
        return self._has("vanish")

    @property
    def is_prose(self) -> bool:
        is_symbol = value(self._set.get("rFonts"), "ascii").startswith(_SYMBOL_FONTS)
        return not (self.is_hidden or is_symbol or value(self._set.get("rStyle")) in _CODE_STYLES)

    @property
    def _tracking(self) -> Hashable:
        return None if self.insertion is None else (name(self.insertion), value(self.insertion, "author"))

    @cached_property
    def _set(self) -> dict[str, Element]:
        return {} if self.properties is None else {name(child): child for child in self.properties}

    def _has(self, part: str) -> bool:
        return part in self._set and value(self._set[part]) not in ("0", "false", "off", "none")


def add_run(parent: Element, style: Style) -> Element:
    run = add(holder(parent, style), "r")
    if style.properties is not None:
        run.append(deepcopy(style.properties))
    return run


def holder(parent: Element, style: Style) -> Element:
    """Where the next thing of that style goes: the parent, or a tracked insertion at its end."""
    return parent if style.insertion is None else etree.SubElement(parent, style.insertion.tag, style.insertion.attrib)


def add_text(parent: Element, text: str, style: Style, language: str) -> None:
    run = add_run(parent, style)
    set_language(run, language)
    if is_drawing(parent):
        add(run, "t").text = text
        return
    for part in filter(None, re.split(f"([{''.join(_CHARACTERS)}])", text.replace("\r\n", "\n"))):
        if part in _CHARACTERS:
            add(run, _CHARACTERS[part])
        else:
            add(run, "t", {SPACE: "preserve"}).text = part


def set_language(run: Element, language: str) -> None:
    if (properties := run.find("{*}rPr")) is None:
        run.insert(0, properties := add(run, "rPr"))
    if is_drawing(run):
        properties.set("lang", language)
        return
    if (mark := properties.find("{*}lang")) is None:
        later = [part for part in properties if name(part) in _AFTER_LANG or part.prefix != properties.prefix]
        mark = add(properties, "lang")
        if later:
            later[0].addprevious(mark)
    mark.set(qualified(mark, "val"), language)


def _signature(element: Element | None) -> frozenset[Hashable]:
    if element is None:
        return frozenset()
    is_link = name(element).startswith("hlink")  # whose id is its address
    attributes = {item for item in element.items() if is_link or item[0].rpartition("}")[2] not in _NOISE}
    parts = [(name(child), child) for child in element.iterchildren("*")]
    unseen = _NOISE if any(part in ("rtl", "cs") for part, _ in parts) else _NOISE | _FOR_COMPLEX_SCRIPTS
    children = {(part, _signature(child)) for part, child in parts if part not in unseen}
    return frozenset(attributes | (children - {("rFonts", frozenset())}))
