"""Word files. Only the paragraphs that get a new text are written again."""

import itertools
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from postedit import InvalidInput
from postedit.wire import naming
from postedit_workbench.documents import tagged, xml_files
from postedit_workbench.documents.docx import controls, package
from postedit_workbench.documents.docx.fields import Fields
from postedit_workbench.documents.docx.package import Package
from postedit_workbench.documents.docx.passages import Attribute, Paragraph
from postedit_workbench.documents.docx.runs import value
from postedit_workbench.documents.model import Target, Unit
from postedit_workbench.documents.xml_files import Element, name, qualified

type Passage = Paragraph | Attribute

# Parts, by the end of their content type.
_BODY = (".document.main", ".template.main", ".document.macroEnabled.main", ".macroEnabledTemplate.main")
_BESIDE = (".footnotes", ".endnotes", ".header", ".footer", "wordprocessingml.comments", ".numbering")
_DRAWINGS = (".chart", ".chartshapes", ".diagramData", ".diagramDrawing")

# Alternative text, WordArt and watermarks, a link's tip, a list's choices, and a label such as "Chapter %1".
_ATTRIBUTES = dict.fromkeys(("docPr", "cNvPr"), ("title", "descr")) | {
    **dict.fromkeys(("shape", "rect", "group"), ("alt",)),
    **dict.fromkeys(("tblCaption", "tblDescription", "lvlText"), ("val",)),
    "textpath": ("string",),
    "hyperlink": ("tooltip",),
    "listItem": ("displayText",),
}
_WORD = re.compile(r"[^\W\d_]{2}")  # a bullet may be one letter of a symbol font
_STORIES = ("{*}txbxContent", "{*}footnote", "{*}endnote", "{*}comment")  # no field reaches out of one


class Docx:
    source_lang = target_lang = None  # its marks follow the author's keyboard, more often than the text

    def __init__(self, data: bytes) -> None:
        package.check(data)
        self._data = data
        self.units = [unit for _, unit, _ in _units(Package(data))]

    def write(self, targets: Sequence[Target | None], language: str) -> bytes:
        file = Package(self._data)
        found = list(_units(file))
        roots = [file.root(part) for part in file.parts(*_BODY, *_BESIDE)]
        bound = {control: text for root in roots for control, text in controls.bound(root).items()}
        for (part, unit, passages), target in zip(found, targets, strict=True):
            if target:
                file.changed.add(part)
                with naming(unit.place):
                    xml_files.check_text(target.text)
                    for passage in passages:
                        passage.write(target.text, language)
        controls.update_data(file, bound)
        _renumber_revisions(roots)
        if targets and all(targets):
            _set_default_language(file, language)
        return file.save()


def _units(file: Package) -> Iterator[tuple[str, Unit, list[Passage]]]:
    """A drawing holds its text twice, for newer and older readers. That is one unit, with two passages."""
    if not (body := list(file.parts(*_BODY))):
        raise InvalidInput("it is an Office file, but no Word file")
    for part in [*body, *file.parts(*_BESIDE, *_DRAWINGS)]:
        title = "" if part in body else part.rpartition("/")[2].removesuffix(".xml") + ", "
        twins: defaultdict[object, list[Passage]] = defaultdict(list)
        for passage in _passages(file.root(part)):
            if tagged.has_words(passage.source):
                outermost = list(passage.element.iterancestors("{*}AlternateContent", "{*}drawing"))[-1:]
                twins[(*outermost, passage.source) if outermost else passage].append(passage)
        for number, passages in enumerate(twins.values(), 1):
            first = passages[0]
            kind = "paragraph" if isinstance(first, Paragraph) else "label"
            yield part, Unit(first.source, place=f"{title}{kind} {number}", tags=first.tags), passages


def _passages(root: Element) -> Iterator[Passage]:
    fields: defaultdict[Element | None, Fields] = defaultdict(Fields)
    drop_caps: dict[Element | None, Paragraph] = {}  # by the paragraph that each begins
    for element in root.iter("{*}p", "{*}altChunk", *(f"{{*}}{kind}" for kind in _ATTRIBUTES)):
        if name(element) == "altChunk":
            raise InvalidInput("it embeds text in another format; open it in Word and save it, which converts that")
        if name(element) == "p":
            paragraph = Paragraph(element, fields[next(element.iterancestors(*_STORIES), None)])
            if element in drop_caps:
                paragraph.begin_with(drop_caps[element])
            if paragraph.is_drop_cap:
                drop_caps[element.getnext()] = paragraph
            elif _is_prose(element):
                yield paragraph
        for local in _ATTRIBUTES.get(name(element), ()):
            for attribute in (local, qualified(element, local)):
                if _WORD.search(element.get(attribute, "")) and _is_prose(element):
                    yield Attribute(element, attribute)
    if not all(story.in_prose for story in fields.values()):
        raise InvalidInput("it is damaged: a field never ends, and hides the text after it")


def _is_prose(element: Element) -> bool:
    return value(element.find("{*}pPr/{*}pStyle")) != "SourceCode" and all(
        name(outer) == "sdt" and controls.holds_prose(outer)
        for outer in element.iterancestors("{*}sdt", "{*}del", "{*}moveFrom")
    )


def _renumber_revisions(roots: list[Element]) -> None:
    """A tracked change that is now in several pieces needs a number for each."""
    revisions = [change for root in roots for change in root.iter("{*}ins", "{*}moveTo", "{*}rPrChange")]
    if revisions:
        taken = {number for root in roots for number in root.xpath("//@*[local-name() = 'id']", smart_strings=False)}
        free, seen = (number for number in map(str, itertools.count()) if number not in taken), set()
        for change in revisions:
            if value(change, "id") in seen:
                change.set(qualified(change, "id"), next(free))
            seen.add(value(change, "id"))


def _set_default_language(file: Package, language: str) -> None:
    for part in file.parts("wordprocessingml.styles"):
        for mark in file.root(part).iterfind("{*}docDefaults//{*}lang"):
            mark.set(qualified(mark, "val"), language)
            file.changed.add(part)
