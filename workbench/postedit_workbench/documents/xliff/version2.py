"""XLIFF 2.0 and later."""

import itertools
from collections.abc import Iterator

from lxml import etree

from postedit_workbench.documents.model import Target
from postedit_workbench.documents.xliff import segments
from postedit_workbench.documents.xliff.segments import ORIGIN
from postedit_workbench.documents.xml_files import Element, qualified

LANGUAGES = "srcLang", "trgLang"
_MATCHES = "urn:oasis:names:tc:xliff:matches:2.0"
_CONFIRMED = {"translated", "reviewed", "final"}
_DRAFT, _MATCH = f"{ORIGIN}:mt-needs-review", f"{ORIGIN}:exact-match"


def read(root: Element) -> Iterator[segments.Segment]:
    for element in root.iter(qualified(root, "unit")):
        if not segments.is_locked(element):
            unit = Unit(element)
            for number, child in enumerate(children := element.findall("{*}segment"), 1):
                place = f"unit {element.get('id')}" + (f", segment {number}" if len(children) > 1 else "")
                if (source := child.find("{*}source")) is not None:
                    segment = Segment(unit, child, source, place)
                    if segment.has_work:
                        yield segment


class Unit:
    def __init__(self, element: Element) -> None:
        self.element = element
        self.originals = {data.get("id", ""): data.text or "" for data in element.iterfind("{*}originalData/{*}data")}
        self.scores = {
            old.get("ref"): old for old in element.iter(f"{{{_MATCHES}}}match") if old.get("origin") == ORIGIN
        }
        taken = {inner.get("id") for inner in element.iter("*")}
        self.free_ids = (f"s{number}" for number in itertools.count(1) if f"s{number}" not in taken)


class Segment(segments.Segment):
    def __init__(self, parent: Unit, element: Element, source: Element, place: str) -> None:
        self._parent, self._element, self._source = parent, element, source
        confirmed, is_ours = element.get("state") in _CONFIRMED, element.get("subState") in (_DRAFT, _MATCH)
        super().__init__(source, element.find("{*}target"), confirmed, is_ours, place, parent.originals)

    def target(self, language: str) -> Element:
        return segments.target_of(self._element, self._source, language)

    def mark(self, target: Target) -> None:
        """Tools take the state "translated" for confirmed, so a draft stays "initial"."""
        self._element.attrib.pop("subState", "")
        draft = {"state": "initial", "subState": _MATCH if target.recalled else _DRAFT}
        self._element.attrib.update({"state": "translated"} if target.confirmed else draft)
        old = self._parent.scores.pop(f"#{self._element.get('id')}", None)
        if old is not None and (matches := old.getparent()) is not None:
            matches.remove(old)
            if matches.find("*") is None:
                self._parent.element.remove(matches)

    def score(self, source: str, target: str, percent: int) -> None:
        unit = self._parent.element
        if (matches := next(unit.iterchildren(f"{{{_MATCHES}}}matches"), None)) is None:
            unit.insert(0, matches := etree.Element(f"{{{_MATCHES}}}matches", nsmap={"mtc": _MATCHES}))
            matches.tail = unit.text
        self._element.set("id", reference := self._element.get("id") or next(self._parent.free_ids))
        attributes = {"ref": f"#{reference}", "type": "mt", "origin": ORIGIN, "matchQuality": str(percent)}
        match = etree.SubElement(matches, f"{{{_MATCHES}}}match", attributes)
        for side, text in (("source", source), ("target", target)):
            etree.SubElement(match, qualified(unit, side)).text = text
