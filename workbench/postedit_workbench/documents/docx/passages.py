"""Each place that holds text: its source, and how a target takes its place."""

import re
from collections.abc import Iterator
from itertools import groupby

from postedit_workbench.documents import inline, tagged
from postedit_workbench.documents.docx import reading, runs
from postedit_workbench.documents.docx.fields import Fields
from postedit_workbench.documents.docx.reading import Code, Content, Piece
from postedit_workbench.documents.xml_files import Element, name

_INITIAL = re.compile(r"((?:<[^>]+>|\s)*+)([^\w\s<&]*+\w|)")  # after any tags: a letter, with its quotation mark


class Attribute:
    def __init__(self, element: Element, attribute: str) -> None:
        self.element, self._attribute = element, attribute
        self.source = tagged.escape(element.get(attribute, ""))
        self.tags: dict[str, str] = {}

    def write(self, target: str, language: str) -> None:
        self.element.set(self._attribute, tagged.plain(target))


class Paragraph:
    """Its source leaves out what no translation moves: blanks and unseen marks at its ends, and a pair around all."""

    def __init__(self, element: Element, fields: Fields) -> None:
        self.element = element
        self._root = self._core = reading.read(element, fields)
        while True:
            self._before, middle, self._after = _trim(self._core.children)
            if len(middle) != 1 or isinstance(only := middle[0], str) or only.kind != "g":
                break
            self._core = only
        self._names = inline.numbered(inline.codes(middle))
        self.source = tagged.render(inline.to_nodes(middle, self._names))
        self.tags = {tag: code.label for code, tag in self._names.items()}
        self._drop_cap: Paragraph | None = None

    @property
    def is_drop_cap(self) -> bool:
        """Word keeps a large first letter in a paragraph of its own."""
        is_framed = runs.value(self.element.find("{*}pPr/{*}framePr"), "dropCap") in ("drop", "margin")
        return is_framed and not self.tags and (after := self.element.getnext()) is not None and name(after) == "p"

    def begin_with(self, drop_cap: "Paragraph") -> None:
        marks: Content = [item for item in self._before if not isinstance(item, str)]
        self.source = drop_cap.source + " " * (len(marks) < len(self._before)) + self.source
        self._before, self._drop_cap = marks, drop_cap

    def write(self, target: str, language: str) -> None:
        if target == self.source:
            return
        if self._drop_cap and (initial := _INITIAL.match(target)):
            self._drop_cap.write(initial[2], language)
            target = initial[1] + target[initial.end() :]
        nodes = tagged.complete(target, self.source)
        inline.keep_order(tagged.tags(nodes), inline.ranges(self._names))
        middle = inline.from_nodes(nodes, {tag: code for code, tag in self._names.items()})
        self._core.children = [*self._before, *middle, *self._after]
        _write(self.element, [self._root], runs.Style(), language)


def _trim(content: Content) -> tuple[Content, Content, Content]:
    items = list(_with_blanks_apart(content))
    kept = [index for index, item in enumerate(items) if not _is_margin(item)]
    start, end = (kept[0], kept[-1] + 1) if kept else (0, 0)
    return items[:start], items[start:end], items[end:]


def _with_blanks_apart(content: Content) -> Iterator[str | Code]:
    for item in content:
        if isinstance(item, str):
            before, words, after = item.partition(item.strip() or item)
            yield from filter(None, (before, words, after))
        else:
            yield item


def _is_margin(item: str | Code) -> bool:
    if isinstance(item, str):
        return item.isspace()
    return all(map(_is_margin, item.children)) if item.kind == "g" else item.kind == "br" or not item.markup.is_seen


def _write(parent: Element, content: Content, style: runs.Style, language: str) -> None:
    """Objects are moved, never copied, so the paragraphs inside a text box can be written before or after."""
    for are_words, items in groupby(content, lambda item: isinstance(item, str)):
        if are_words:
            runs.add_text(parent, "".join(map(str, items)), style, language)
            continue
        for code in items:
            assert isinstance(code, inline.Code)
            _put(parent, code.markup.pieces)
            if (inner := code.markup.inner) is not None:
                inner[:] = [child for child in inner if name(child) in reading.PROPERTIES]
            _write(parent if inner is None else inner, code.children, code.markup.style or style, language)
            if inner is not None:
                inner.extend(inner.findall("{*}endParaRPr"))
            if code.end:
                _put(parent, code.end.markup.pieces)


def _put(parent: Element, pieces: list[Piece]) -> None:
    for piece in pieces:
        (runs.add_run if piece.in_run else runs.holder)(parent, piece.style).append(piece.element)
