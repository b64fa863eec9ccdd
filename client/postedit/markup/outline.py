"""What both readers build as they meet tags and text: the pieces, the flows, and the places to cut."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import groupby

from postedit.markup import elements
from postedit.markup.escaping import CDATA_END, CDATA_START
from postedit.markup.pieces import Flow, Kind, Piece, pairs


@dataclass(frozen=True, slots=True)
class Element:
    name: str
    parent: "Element | None"
    is_block: bool = True
    is_wanted: bool = True  # not code, and not under translate="no"
    is_foreign: bool = False  # marked as in another language than the source's
    is_ordinary: bool = True  # its content reads the same under bare copies of its and its ancestors' tags
    depth: int = 0

    @property
    def is_translated(self) -> bool:
        return self.is_wanted and not self.is_foreign

    def lineage(self) -> Iterator["Element"]:
        """It and its ancestors, the innermost first."""
        element = self
        while element.parent:
            yield element
            element = element.parent


class Outline:
    def __init__(self) -> None:
        self.pieces: list[Piece] = []  # they cover the text
        self.attributes: list[Flow] = []
        self.languages: list[tuple[int, int]] = []  # the values of `lang` on elements that are translated
        self.cuts: list[tuple[int, Element]] = []  # where no flow is under way, and in which element
        self.prose: list[tuple[Piece, Element]] = []  # text that is in no inline element, and its block
        self.top = Element("", None)
        self._untranslated: tuple[Element, int] | None = None  # an inline element so far, and its first piece
        self._between_flows = True

    def flows(self) -> list[Flow]:
        """Those that have something to translate, in document order."""
        flows, delimiter = list(self.attributes), "<"
        for is_block, group in groupby(self.pieces, lambda piece: piece.kind is Kind.BLOCK):
            pieces = list(group)
            if is_block:
                delimiter = CDATA_END if pieces[-1].name == CDATA_START else "<"
            else:
                flows += (Flow(item, delimiter) for item in _menu_items(pieces))
        return sorted((flow for flow in flows if flow.has_text), key=lambda flow: flow.pieces[0].start)

    def add(self, pieces: Iterable[Piece]) -> None:
        for piece in pieces:
            if piece.kind is Kind.BLOCK or self.top.is_translated:
                self._untranslated = None
                self._append(piece)
            else:
                self._append(Piece(Kind.BLOCK, piece.start, piece.end))

    def allow_cut(self, at: int) -> None:
        follows_space = self.pieces and self.pieces[-1].kind is Kind.TEXT
        if self._between_flows and not follows_space and self.top.is_block and self.top.is_ordinary:
            self.cuts.append((at, self.top))

    def open(self, element: Element, start: int, end: int) -> None:
        if self.top.is_translated and not element.is_translated and not element.is_block:
            self._untranslated = element, len(self.pieces)
            self.pieces.append(Piece(Kind.BLOCK, start, end))
        else:
            self.add([Piece(Kind.BLOCK if element.is_block else Kind.OPEN, start, end, name=element.name)])
        self.top = element

    def close(self, element: Element, start: int, end: int) -> None:
        """An untranslated inline element becomes one piece, if it holds no block and no translated text."""
        self.top = element.parent or element
        if self._untranslated and self._untranslated[0] is element:
            first = self._untranslated[1]
            kind = Kind.NOTE if element.name in elements.UNSEEN else Kind.POINT if element.name == "svg" else Kind.KEPT
            whole = Piece(kind, self.pieces[first].start, end, name=element.name)
            del self.pieces[first:]
            self.add([whole])
        else:
            is_edge = element.is_block or (self.top.is_translated and not element.is_translated)
            self.add([Piece(Kind.BLOCK if is_edge else Kind.CLOSE, start, end, name=element.name)])

    def _append(self, piece: Piece) -> None:
        is_cdata = self.pieces and self.pieces[-1].name == CDATA_START
        if piece.kind is Kind.TEXT and self.top.is_block and self.top.is_ordinary and not is_cdata:
            self.prose.append((piece, self.top))
        self.pieces.append(piece)
        if not self._untranslated:
            is_blank = piece.kind is Kind.NOTE or (piece.kind is Kind.TEXT and not piece.text.strip())
            self._between_flows = piece.kind is Kind.BLOCK or (self._between_flows and is_blank)


def _menu_items(pieces: list[Piece]) -> list[list[Piece]]:
    """Links and buttons with no word between them are no sentence: each is a flow of its own."""
    marked, done = list(pieces), 0
    items = sorted(item for item in pairs(pieces).items() if pieces[item[0]].name in elements.CONTROLS)
    for first, last in items:
        if Flow(pieces[done:first]).has_text:
            return [pieces]
        done = max(done, last)
        marked[first], marked[last] = (replace(pieces[index], kind=Kind.BLOCK) for index in (first, last))
    if len(items) < 2 or Flow(pieces[done:]).has_text:
        return [pieces]
    return [list(group) for is_edge, group in groupby(marked, lambda piece: piece.kind is Kind.BLOCK) if not is_edge]
