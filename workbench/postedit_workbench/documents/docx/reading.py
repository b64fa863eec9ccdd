"""A paragraph's XML as words and codes, with as few codes as its formatting allows."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from postedit_workbench.documents import inline
from postedit_workbench.documents.docx import controls, fields
from postedit_workbench.documents.docx.runs import Style, is_drawing, value
from postedit_workbench.documents.xml_files import SPACE, Element, name

PROPERTIES = {"pPr", "endParaRPr", "smartTagPr", "customXmlPr", "fldData"}  # of the element that holds the text
_DROPPED = {"proofErr", "lastRenderedPageBreak", "softHyphen", "rPr", ""}  # true of the old words only
_CONTAINERS = {"hyperlink": "link", "fldSimple": "field", "sdt": "content control"}
_CONTAINERS |= dict.fromkeys(("smartTag", "customXml", "dir", "bdo"), "markup")
_BREAKS = {"br": "line break", "cr": "line break", "tab": "tab", "ptab": "tab"}
_UNSEEN = {"del": "deleted text", "moveFrom": "deleted text", "commentReference": "comment", "annotationRef": "comment"}
_UNSEEN |= dict.fromkeys(("footnoteRef", "endnoteRef"), "note number")  # not words of the note's first sentence
_OBJECTS = {"footnoteReference": "footnote", "endnoteReference": "endnote", "drawing": "picture", "pict": "picture"}
_OBJECTS |= {"oMath": "equation", "oMathPara": "equation", "fldSimple": "field", "t": "code", "sym": "symbol"}
_JOINED = {"code", "hidden text", "deleted text"}  # their runs are one point, so that no word comes between them
_RANGE = re.compile(r"(.+?)(?:Range)?(?:(Start)|End)")


@dataclass(frozen=True)
class Piece:
    element: Element
    style: Style
    in_run: bool = False


@dataclass
class Markup:
    pieces: list[Piece] = field(default_factory=list)
    style: Style | None = None  # of the words inside
    inner: Element | None = None  # the element that holds them, if they are not its pieces' siblings
    is_seen: bool = True
    in_field: bool = False


type Code = inline.Code[Markup]
type Content = inline.Content[Markup]


def read(paragraph: Element, state: fields.Fields) -> Code:
    code = inline.Code(Markup(inner=paragraph), "paragraph", "g", _children(paragraph, state))
    _simplify(code)
    return code


def _children(parent: Element, state: fields.Fields) -> Content:
    """A field is one point, or, around a result that is prose, one point for its start and one for its end."""
    flat: Content = []
    unfinished, continues_field = None, not state.in_prose
    for code in _codes(parent, state, None):
        if unfinished and code.markup.in_field:
            unfinished.markup.pieces += code.markup.pieces
            unfinished.opens, unfinished.markup.is_seen = code.opens, not code.opens
        elif flat and isinstance(last := flat[-1], inline.Code) and code.label == last.label in _JOINED:
            last.markup.pieces += code.markup.pieces
        else:
            flat.append(unfinished := code)
        if state.in_prose or not code.markup.in_field:
            unfinished = None
    for edge in (flat[0] if flat and continues_field else None, unfinished):
        if isinstance(edge, inline.Code):  # a word that moved past it would be inside the field
            edge.markup.is_seen = False
    return inline.pair(flat)


def _codes(parent: Element, state: fields.Fields, insertion: Element | None) -> Iterator[Code]:
    for element in parent:
        kind = name(element)
        if kind in ("ins", "moveTo"):
            yield from _codes(element, state, element)
        elif kind == "r":
            style = Style(element.find("{*}rPr"), insertion)
            yield from (_in_run(Piece(child, style, True), state) for child in element if _counts(child))
        elif kind not in _DROPPED and kind not in PROPERTIES:
            yield _beside_runs(Piece(element, Style(None, insertion)), state)


def _counts(element: Element) -> bool:
    return bool(_text(element)) if name(element) == "t" else name(element) not in _DROPPED


def _text(element: Element) -> str:
    if name(element) == "noBreakHyphen":
        return "\u2011"
    text = (element.text or "").replace("\n", " ")
    return text if element.get(SPACE) == "preserve" or is_drawing(element) else text.strip(" \t")


def _in_run(piece: Piece, state: fields.Fields) -> Code:
    kind, was_in_prose = name(piece.element), state.in_prose
    opens, closes = state.step(piece.element)
    if closes or not (was_in_prose and state.in_prose):
        return inline.Code(Markup([piece], is_seen=not closes, in_field=True), "field", opens=opens, closes=closes)
    if kind in ("t", "noBreakHyphen") and piece.style.is_prose:
        return inline.Code(Markup(style=piece.style), "words", "g", [_text(piece.element)])
    return _point(piece)


def _beside_runs(piece: Piece, state: fields.Fields) -> Code:
    element, kind = piece.element, name(piece.element)
    if not state.in_prose:
        for child in () if kind in _UNSEEN else element.iterfind(".//{*}r/{*}fldChar"):
            state.step(child)
        return inline.Code(Markup([piece], in_field=True), "field")
    if kind in _CONTAINERS and (inner := _prose(element)) is not None:
        return inline.Code(Markup([piece], inner=inner), _CONTAINERS[kind], "g", _children(inner, state))
    if match := _RANGE.fullmatch(kind):
        key = match[1], value(element, "id")
        opens, closes = (key, None) if match[2] else (None, key)
        return inline.Code(Markup([piece], is_seen=False), match[1], opens=opens, closes=closes)
    return _point(piece)


def _prose(container: Element) -> Element | None:
    if name(container) == "sdt":
        return container.find("{*}sdtContent") if controls.holds_prose(container) else None
    return None if name(container) == "fldSimple" and not fields.shows_prose(value(container, "instr")) else container


def _point(piece: Piece) -> Code:
    kind = name(piece.element)
    if kind in _BREAKS:
        return inline.Code(Markup([piece]), _BREAKS[kind], "br")
    if kind in _UNSEEN or piece.style.is_hidden:
        return inline.Code(Markup([piece], is_seen=False), _UNSEEN.get(kind, "hidden text"))
    return inline.Code(Markup([piece]), _OBJECTS.get(kind, "object"))


def _simplify(parent: Code) -> None:
    """The style that most of its words have becomes its own. Each stretch in another style is one pair."""
    sizes: Counter[object] = Counter()
    styles: dict[object, Style] = {}
    for item in parent.children:
        if words := _words(item):
            sizes[words[1].key] += len(words[0].strip())
            styles.setdefault(words[1].key, words[1])
        elif isinstance(item, inline.Code) and item.kind == "g":
            _simplify(item)
    if not sizes:
        return
    parent.markup.style = usual = styles[sizes.most_common(1)[0][0]]
    content: Content = []
    stretch, after = None, 0  # a pair of words that only points have followed, and where they begin
    for item in parent.children:
        if not (words := _words(item)):
            content.append(item)
            stretch = stretch if isinstance(item, inline.Code) and item.kind == "x" else None
            continue
        text, style = words
        if stretch and stretch.markup.style and stretch.markup.style.key == style.key:
            stretch.children += [*content[after:], text]
            del content[after:]
        elif style.key == usual.key or (text.isspace() and style.key_for_spaces == usual.key_for_spaces):
            content.append(text)
            stretch = None
        else:
            content.append(stretch := inline.Code(Markup(style=style), style.label, "g", [text]))
        after = len(content)
    parent.children = content


def _words(item: str | Code) -> tuple[str, Style] | None:
    match item:
        case inline.Code(markup=Markup(pieces=[], style=Style() as style), children=[str() as text]):
            return text, style
    return None
