"""What a segment is in either version: a source, perhaps a target, and a state."""

import re
from abc import ABC, abstractmethod
from collections import defaultdict, deque
from collections.abc import Hashable, Mapping

from postedit_workbench.documents import inline, tagged, xml_files
from postedit_workbench.documents.model import Target, Unit
from postedit_workbench.documents.xliff import codes
from postedit_workbench.documents.xml_files import LANG, SPACE, Element, name

ORIGIN = "postedit"
_WRAP = re.compile(r"(?<=\S)[ \t]*+\n[ \t]++(?=\S)")


class Segment(ABC):
    def __init__(
        self,
        source: Element,
        target: Element | None,
        confirmed: bool,
        is_ours: bool,
        place: str,
        originals: Mapping[str, str],
    ) -> None:
        """A copy of the source is no translation, unless a person confirmed it or it is our own draft, of a name."""
        content = codes.read(source, originals)
        old = [] if target is None else codes.read(target, originals)
        self._names = inline.numbered(inline.codes(content))
        self._old_names = _matched(old, self._names)
        text = tagged.render(inline.to_nodes(content, self._names))
        if _is_pretty_printed(source):
            text = _WRAP.sub(" ", text)
        existing = tagged.render(inline.to_nodes(old, self._old_names))
        words = tagged.plain(existing).split()
        is_translated = bool(words) and (confirmed or is_ours or words != tagged.plain(text).split())
        labels = {tag: code.label for code, tag in (self._old_names | self._names).items()}
        self.unit = Unit(text, existing if is_translated else None, confirmed and is_translated, place, labels)
        self.has_work = bool(tagged.plain(text).strip())
        if confirmed and existing and not words:  # a space or a code: its words were moved to another segment
            self.has_work = False

    def write(self, target: Target, language: str) -> None:
        unit = self.unit
        if (target.text, target.confirmed) == (unit.target, unit.confirmed):
            return
        element = self.target(language)
        if target.text != unit.target:
            xml_files.check_text(target.text)
            nodes = tagged.complete(target.text, unit.source, unit.target)
            fixed = [tag for code, tag in self._names.items() if code.kind != "g" and _is_fixed(code.markup)]
            inline.keep_order(tagged.tags(nodes), [*inline.ranges(self._names), fixed])
            named = {tag: code for code, tag in (self._names | self._old_names).items()}
            codes.write(element, inline.from_nodes(nodes, named))
        self.describe(target)

    def describe(self, target: Target) -> None:
        """Records its state and its quality."""
        self.mark(target)
        if target.quality is not None and not (target.confirmed or target.recalled):
            self.score(tagged.plain(self.unit.source), tagged.plain(target.text), round(100 * target.quality))

    @abstractmethod
    def target(self, language: str) -> Element:
        """The element that holds the target, made if need be."""

    @abstractmethod
    def mark(self, target: Target) -> None:
        """As translated, or else as machine translation or an exact match that needs review."""

    @abstractmethod
    def score(self, source: str, target: str, percent: int) -> None:
        """XLIFF gives a quality to a candidate only, so the draft is listed as one too."""


def target_of(parent: Element, source: Element, language: str) -> Element:
    """A new one follows the source, with its indent."""
    if (target := parent.find("{*}target")) is None:
        target = xml_files.add(parent, "target", {SPACE: space} if (space := source.get(SPACE)) else None)
        tail, source.tail = source.tail, parent.text
        source.addnext(target)
        target.tail = tail
    if target.get(LANG):
        target.set(LANG, language)
    return target


def is_locked(unit: Element) -> bool:
    return _inherited(unit, "translate") == "no"


def _is_pretty_printed(source: Element) -> bool:
    """Its line ends are then the file's layout. Elsewhere tools mean them, even with no xml:space."""
    is_indented = name(source) == "source" and (source.text or "").startswith(("\n ", "\n\t"))
    return is_indented and _inherited(source, SPACE) != "preserve"


def _inherited(element: Element, attribute: str) -> str | None:
    return next(filter(None, (outer.get(attribute) for outer in (element, *element.iterancestors()))), None)


def _is_fixed(element: Element) -> bool:
    return element.get("canReorder") in ("firstNo", "no")


def _matched(target: codes.Content, names: Mapping[codes.Code, str]) -> dict[codes.Code, str]:
    """A target's codes take the names of their counterparts. One that has none gets a further number."""
    free: defaultdict[Hashable, deque[str]] = defaultdict(deque)
    for code, tag in names.items():
        free[codes.identity(code)].append(tag)
    matched, count = {}, len(names)
    for code in inline.codes(target):
        counterparts = free[codes.identity(code)]
        matched[code] = counterparts.popleft() if counterparts else f"{code.kind}{(count := count + 1)}"
    return matched
