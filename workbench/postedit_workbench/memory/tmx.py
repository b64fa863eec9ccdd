"""TMX, one unit at a time, so that a file may be larger than the machine's memory."""

import contextlib
import re
from collections import Counter, defaultdict, deque
from collections.abc import Hashable, Iterable, Iterator
from copy import deepcopy
from dataclasses import dataclass
from datetime import UTC, datetime
from importlib.metadata import version
from itertools import batched
from typing import BinaryIO

from lxml import etree

from postedit import InvalidInput, wire
from postedit.markup.xml_reader import NOT_IN_XML
from postedit_workbench.documents import tagged
from postedit_workbench.documents.model import base_language
from postedit_workbench.documents.xliff.codes import is_break
from postedit_workbench.documents.xml_files import LANG, OWN_ENTITIES, Element, malformed, name
from postedit_workbench.memory.entries import Entry, is_useful

_CHUNK = 500  # units
_DATE = "%Y%m%dT%H%M%SZ"
_TAG = re.compile(r"(<[^>]+>)")
_OPEN, _CLOSE, _POINT = "<{}>", "</{}>", "<{}/>"


class Tmx:
    """The whole file is checked here, so that a damaged one gives no entry at all."""

    def __init__(self, file: BinaryIO) -> None:
        self._file, self._declared = file, ""
        self._tags: Counter[str] = Counter()
        self.units = 0
        for unit in self._units():
            self._tags.update(map(_language, unit.iterchildren("{*}tuv")))
            self.units += 1
        del self._tags[""]

    def languages(self, source: str | None = None, target: str | None = None) -> tuple[str, str]:
        """Those asked for, or else the file's source language and its only other one."""
        tags = [tag for tag, _ in self._tags.most_common()]
        if not tags:
            raise InvalidInput("it holds no translation")
        held = f"its languages are {', '.join(sorted(tags))}"
        for asked in filter(None, (source, target)):
            if base_language(asked) not in map(base_language, tags):
                raise InvalidInput(f"it has no text in {asked}; {held}")
        if not source:
            declared = [tag for tag in tags if base_language(tag) == base_language(self._declared)]
            others = [tag for tag in declared + tags if base_language(tag) != base_language(target or "")]
            source = (others or tags)[0]
        others = [tag for tag in tags if base_language(tag) != base_language(source)]
        if not others or (not target and len(set(map(base_language, others))) > 1):
            raise InvalidInput(f"{held}; name the source and the target language")
        return source, target or others[0]

    def entries(self, source_lang: str, target_lang: str) -> Iterator[Entry]:
        """Leaves out a unit that lacks either language, or is too long for a segment."""
        for unit in self._units():
            variants = [variant for variant in unit.iterchildren("{*}tuv") if variant.find("{*}seg") is not None]
            source = _variant(variants, source_lang)
            target = _variant([variant for variant in variants if variant is not source], target_lang)
            if source is not None and target is not None:
                texts = _texts(source, target)
                if is_useful(*texts) and max(map(len, texts)) <= wire.MAX_SIDE:
                    yield Entry(*texts, _changed(target, unit), _original(unit, source, target))

    def _units(self) -> Iterator[Element]:
        self._file.seek(0)
        events = etree.iterparse(self._file, tag=("{*}header", "{*}tu"), resolve_entities=False, remove_comments=True)
        try:
            for _, element in events:
                if next(element.iter(etree.Entity), None) is not None:
                    raise InvalidInput(OWN_ENTITIES)
                if name(element) == "header":
                    self._declared = element.get("srclang", "")
                    continue
                yield element
                while element.getprevious() is not None and (parent := element.getparent()) is not None:
                    del parent[0]
        except etree.XMLSyntaxError as error:
            raise malformed(error) from None
        if (root := events.root) is not None and name(root) != "tmx":
            raise InvalidInput(f"it is XML, but no TMX: its root is <{name(root)}>")


def write(entries: Iterable[Entry], source_lang: str, target_lang: str) -> Iterator[bytes]:
    """TMX 1.4. An entry that came from a file leaves as it came."""
    about = {"creationtool": "postedit", "creationtoolversion": version("postedit"), "o-tmf": "postedit"}
    about |= {"segtype": "sentence", "adminlang": "en", "srclang": source_lang, "datatype": "unknown"}
    header = etree.tostring(etree.Element("header", about))
    yield b'<?xml version="1.0" encoding="UTF-8"?>\n<tmx version="1.4">\n' + header + b"\n<body>\n"
    for batch in batched(entries, _CHUNK):
        yield "".join(f"{entry.original or _unit(entry, source_lang, target_lang)}\n" for entry in batch).encode()
    yield b"</body>\n</tmx>\n"


@dataclass(eq=False)
class _Code:
    kind: str  # g, x or br
    link: str | None  # the x attribute, which it shares with its counterpart in the other language
    markup: Hashable
    name: str = ""


type _Piece = str | tuple[str, _Code]  # words, or the form of a tag with its code


def _language(variant: Element) -> str:
    return (variant.get(LANG) or variant.get("lang") or "").strip()  # the second is TMX 1.1's


def _variant(variants: list[Element], language: str) -> Element | None:
    """That very region comes before the language's others."""
    found = [variant for variant in variants if base_language(_language(variant)) == base_language(language)]
    return min(found, key=lambda variant: _language(variant).lower() != language.lower(), default=None)


def _texts(source: Element, target: Element) -> tuple[str, str]:
    sides = [list(_pieces(next(variant.iterchildren("{*}seg")), {})) for variant in (source, target)]
    ours, theirs = (list(dict.fromkeys(piece[1] for piece in side if isinstance(piece, tuple))) for side in sides)
    for number, code in enumerate(ours, 1):
        code.name = f"{code.kind}{number}"
    for by_markup in (True, False):  # many tools write no x, and then only markup and order tell
        free: defaultdict[Hashable, deque[str]] = defaultdict(deque)
        taken = {code.name for code in theirs}
        for code in ours:
            if code.name not in taken:
                free[code.kind, code.link, by_markup and code.markup].append(code.name)
        for code in theirs:
            if not code.name and (names := free[code.kind, code.link, by_markup and code.markup]):
                code.name = names.popleft()
    for number, code in enumerate([code for code in theirs if not code.name], len(ours) + 1):
        code.name = f"{code.kind}{number}"
    return _joined(sides[0]), _joined(sides[1])


def _pieces(parent: Element, opened: dict[str | None, _Code]) -> Iterator[_Piece]:
    yield parent.text or ""
    for child in parent:
        kind, hints = name(child), (child.get("type", ""), child.text or "")
        code = _Code("g", child.get("x"), hints)
        if kind == "hi":
            yield from ((_OPEN, code), *_pieces(child, opened), (_CLOSE, code))
        elif kind == "bpt":
            opened[child.get("i")] = code
            yield _OPEN, code
        elif kind == "ept":
            yield _CLOSE, opened.pop(child.get("i"), code)
        elif kind == "it":
            yield _CLOSE if child.get("pos") == "end" else _OPEN, code
        elif kind:
            code.kind = "br" if any(map(is_break, hints)) else "x"
            yield _POINT, code
        yield child.tail or ""


def _joined(pieces: list[_Piece]) -> str:
    return "".join(tagged.escape(p) if isinstance(p, str) else p[0].format(p[1].name) for p in pieces).strip()


def _changed(*elements: Element) -> float | None:
    """A date in the future is none, or it would outrank every correction until then."""
    for date in filter(None, (element.get(at) for at in ("changedate", "creationdate") for element in elements)):
        with contextlib.suppress(ValueError):
            moment = datetime.fromisoformat(date)
            if (moment := moment.replace(tzinfo=moment.tzinfo or UTC)) <= datetime.now(UTC):
                return moment.timestamp()
    return None


def _original(unit: Element, source: Element, target: Element) -> str:
    """With just these two languages, and in the terms of TMX 1.4."""
    unit[:] = [*(child for child in unit if name(child) != "tuv"), source, target]
    unit.set("srclang", _language(source))
    for variant in (source, target):
        variant.set(LANG, _language(variant))
        variant.attrib.pop("lang", "")
    if unit.tag != "tu":  # it has a namespace, which the parser still needs
        unit = deepcopy(unit)
        for element in unit.iter("*"):
            element.tag = name(element)
        etree.cleanup_namespaces(unit)
    return etree.tostring(unit, encoding="unicode", with_tail=False)


def _unit(entry: Entry, source_lang: str, target_lang: str) -> str:
    date = {} if entry.changed is None else {"changedate": datetime.fromtimestamp(entry.changed, UTC).strftime(_DATE)}
    unit = etree.Element("tu", date)
    for language, text in ((source_lang, entry.source), (target_lang, entry.target)):
        segment = etree.SubElement(etree.SubElement(unit, "tuv", {LANG: language}), "seg")
        first, *rest = _TAG.split(NOT_IN_XML.sub(" ", text))
        segment.text = tagged.unescape(first)
        for tag, words in zip(rest[::2], rest[1::2], strict=True):
            etree.SubElement(segment, *_element(tag, text)).tail = tagged.unescape(words)
    return etree.tostring(unit, encoding="unicode")


def _element(tag: str, text: str) -> tuple[str, dict[str, str]]:
    number, closes = tag.strip("</>gxbr"), tag.startswith("</")
    if tag.endswith("/>"):
        return "ph", {"x": number} | ({"type": "lb"} if tag.startswith("<br") else {})
    if not (f"<g{number}>" in text and f"</g{number}>" in text):
        return "it", {"pos": "end" if closes else "begin", "x": number}
    return ("ept", {"i": number}) if closes else ("bpt", {"i": number, "x": number})
