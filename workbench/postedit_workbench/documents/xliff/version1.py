"""XLIFF 1.2, with the states and locks that Trados, memoQ and Phrase keep in attributes of their own."""

import uuid
from collections.abc import Iterator, Mapping
from copy import deepcopy

from postedit_workbench.documents.model import Target
from postedit_workbench.documents.xliff import codes, segments
from postedit_workbench.documents.xliff.segments import ORIGIN
from postedit_workbench.documents.xml_files import Element, add, name

LANGUAGES = "source-language", "target-language"
_SDL, _MEMOQ = "{http://sdl.com/FileTypes/SdlXliff/1.0}", "{MQXliff}"
_PHRASE = "{http://www.memsource.com/mxlf/2.0}"
_CONFIRMED = {"translated", "signed-off", "final"}
_CONFIRMED_IN_TRADOS = {"Translated", "ApprovedTranslation", "ApprovedSignOff"}
_CONFIRMED_IN_MEMOQ = {"ManuallyConfirmed", "Reviewer1Confirmed", "Proofread"}


def read(root: Element) -> Iterator[segments.Segment]:
    for file in root.iter("{*}file"):
        definitions = file.iterfind(f"{{*}}header/{_SDL}tag-defs/{_SDL}tag")
        originals = {tag.get("id", ""): tag.findtext("*") or "" for tag in definitions}
        for element in file.iter("{*}trans-unit"):
            locks = {element.get(f"{tool}locked") for tool in (_MEMOQ, _PHRASE)}
            is_locked = segments.is_locked(element) or locks & {"locked", "true"}
            if not is_locked and (source := element.find("{*}source")) is not None:
                yield from TransUnit(element, source, originals).segments


def copy_locked_content(root: Element) -> None:
    """Trados keeps locked words in a unit of their own, one for each code that stands for them, so a target's too."""
    units = {unit.get("id"): unit for unit in root.iter("{*}trans-unit")}
    used = {code.get("xid") for side in root.iter("{*}source", "{*}seg-source") for code in side.iter("{*}x")}
    for target in list(root.iter("{*}target")):
        for code in filter(codes.is_locked_content, target.iter("{*}x")):
            if code.get("xid") in used and (unit := units.get(code.get("xid"))) is not None:
                unit.addnext(own := deepcopy(unit))
                own.set("id", reference := f"{codes.LOCKED_UNIT}{uuid.uuid4()}")
                code.set("xid", reference)


class TransUnit:
    """Its segments share one target element, and that element's state."""

    def __init__(self, element: Element, source: Element, originals: Mapping[str, str]) -> None:
        self.element, self.originals = element, originals
        self.was_confirmed = _is_confirmed(element)
        self.trados = {seg.get("id"): seg for seg in element.iterfind(f"{_SDL}seg-defs/{_SDL}seg")}
        segmented, target = element.find("{*}seg-source"), element.find("{*}target")
        self._source = source if segmented is None else segmented
        self._marks = _marks(target)
        self.scores = {
            old.get("extradata"): old for old in element.iterfind("{*}alt-trans") if old.get("origin") == ORIGIN
        }
        found = [Segment(self, None, source, target)]
        is_settled = found[0].unit.target is not None or not found[0].has_work  # as a whole, with no segments
        if (sources := _marks(segmented)) and (self._marks or not is_settled):
            found = [Segment(self, mid, mark, self._marks.get(mid)) for mid, mark in sources.items()]
        self.segments = [one for one in found if one.has_work]
        self.unconfirmed = {segment.mid for segment in self.segments if not segment.unit.confirmed}

    def target(self, mid: str | None, language: str) -> Element:
        target = segments.target_of(self.element, self._source, language)
        if mid is None:
            return target
        if not self._marks:  # what lies between the segments, and those that are locked, come from the source
            target.text, target[:] = self._source.text, list(deepcopy(self._source))
            self._marks = _marks(target)
            for segment in self.segments:
                self._marks[segment.mid].text, self._marks[segment.mid][:] = None, []
        if mid not in self._marks:
            self._marks[mid] = add(target, "mrk", {"mtype": "seg", "mid": mid})
        return self._marks[mid]

    def mark(self, mid: str | None, new: Target) -> None:
        (self.unconfirmed.discard if new.confirmed else self.unconfirmed.add)(mid)
        is_done = not self.unconfirmed
        for target in self.element.iterchildren("{*}target"):
            target.set("state", "translated" if is_done else "needs-review-translation")
            if not new.confirmed:
                is_match = new.recalled and (mid is None or target.get("state-qualifier") != "mt-suggestion")
                target.set("state-qualifier", "exact-match" if is_match else "mt-suggestion")
            elif is_done:
                target.attrib.pop("state-qualifier", "")
        if self.element.get("approved") == "yes":
            self.element.set("approved", "no")
        if self.element.get(f"{_MEMOQ}status"):
            draft = "PreTranslated" if new.recalled else "MachineTranslated"
            self.element.set(f"{_MEMOQ}status", "ManuallyConfirmed" if is_done else draft)
        if not is_done and self.element.get(f"{_PHRASE}confirmed"):
            self.element.set(f"{_PHRASE}confirmed", "0")


class Segment(segments.Segment):
    def __init__(self, parent: TransUnit, mid: str | None, source: Element, target: Element | None) -> None:
        self._parent, self.mid = parent, mid
        # The schema lets a candidate refer only to a segment that no code encloses.
        self._is_at_top = "mid" in source.attrib and name(next(source.iterancestors())) == "seg-source"
        # Trados writes the two halves of a split segment 5 as 5_x0020_a and 5_x0020_b in one place, "5 a" in the other.
        self._trados = trados = parent.trados.get(mid, parent.trados.get((mid or "").replace("_x0020_", " ")))
        confirmed = parent.was_confirmed if trados is None else trados.get("conf") in _CONFIRMED_IN_TRADOS
        place = f"unit {parent.element.get('id')}" + (f", segment {mid}" if mid else "")
        place = place if trados is None else f"segment {mid}"  # as Trados numbers them
        super().__init__(source, target, confirmed, mid in parent.scores, place, parent.originals)
        # Some tools give even an empty target a state, but these record that a person wanted it so.
        by_person = confirmed if trados is not None else _is_confirmed_in_tool(parent.element)
        if (trados is not None and trados.get("locked") == "true") or (by_person and self.unit.target is None):
            self.has_work = False

    def target(self, language: str) -> Element:
        return self._parent.target(self.mid, language)

    def mark(self, target: Target) -> None:
        self._parent.mark(self.mid, target)
        if (old := self._parent.scores.pop(self.mid, None)) is not None:
            self._parent.element.remove(old)
        if (trados := self._trados) is not None:
            for stale in ("percent", "text-match", "struct-match", "origin-system"):
                trados.attrib.pop(stale, "")
            state = {"conf": "Draft", "origin": "mt", "origin-system": ORIGIN}
            state |= {"origin": "tm", "percent": "100"} if target.recalled else {}
            trados.attrib.update({"conf": "Translated", "origin": "interactive"} if target.confirmed else state)

    def score(self, source: str, target: str, percent: int) -> None:
        unit = self._parent.element
        candidate = add(unit, "alt-trans", {"origin": ORIGIN, "match-quality": f"{percent}%"})
        if self.mid is not None:
            candidate.set("extradata", self.mid)
            if self._is_at_top:
                candidate.set("mid", self.mid)
        add(candidate, "source").text = source
        add(candidate, "target").text = target
        next(child for child in unit if name(child) == "target").addnext(candidate)  # before any vendor's elements


def _marks(parent: Element | None) -> dict[str | None, Element]:
    marks = () if parent is None else parent.iter("{*}mrk")
    return {mark.get("mid", str(index)): mark for index, mark in enumerate(marks) if mark.get("mtype") == "seg"}


def _is_confirmed(unit: Element) -> bool:
    states = {target.get("state") for target in unit.iterchildren("{*}target")}
    return _is_confirmed_in_tool(unit) or unit.get("approved") == "yes" or bool(states & _CONFIRMED)


def _is_confirmed_in_tool(unit: Element) -> bool:
    return unit.get(f"{_MEMOQ}status") in _CONFIRMED_IN_MEMOQ or unit.get(f"{_PHRASE}confirmed", "0") != "0"
