"""HTML as browsers take it: any text is accepted, and an element may end with no end tag."""

from collections.abc import Container, Iterator
from dataclasses import replace

from postedit.errors import InvalidInput
from postedit.markup import elements
from postedit.markup.elements import base_language
from postedit.markup.escaping import text_pieces
from postedit.markup.html_tokens import Token, tokens
from postedit.markup.outline import Element, Outline
from postedit.markup.pieces import MAX_DEPTH, Flow, Kind, Piece

_DEEPEST = 2 * MAX_DEPTH  # as in browsers
_TABLE = {"table", "template"}
_SCOPE = _TABLE | {"caption", "td", "th", "object", "marquee"}
_LIST_SCOPE = elements.BLOCKS - {"address", "div", "p"}
_CELLS = {"td", "th", "caption", "colgroup"}
# A start tag ends the outermost of these elements that is open within the nearest of those.
_IMPLIED_ENDS: dict[str, tuple[Container[str], Container[str]]] = {
    "li": ({"li"}, _LIST_SCOPE),
    **dict.fromkeys(("dd", "dt"), ({"dd", "dt"}, _LIST_SCOPE)),
    **dict.fromkeys(("td", "th"), (_CELLS, _TABLE)),
    "tr": (_CELLS | {"tr"}, _TABLE),
    **dict.fromkeys(("tbody", "thead", "tfoot"), (elements.TABLE_PARTS, _TABLE)),
    **dict.fromkeys(elements.HEADINGS, (elements.HEADINGS, elements.BLOCKS)),
    "option": ({"option"}, elements.BLOCKS),
    "optgroup": ({"option", "optgroup"}, {"select"}),
    **dict.fromkeys(("rt", "rp"), ({"rt", "rp"}, {"ruby"})),
    "a": ({"a"}, elements.BLOCKS),
    "body": ({"head"}, ()),
}


def read_html(text: str, language: str) -> Outline:
    outline = Outline()
    for token in tokens(text):
        outline.allow_cut(token.start)
        if token.kind == "text":
            outline.add(_text(outline, text, token))
        elif token.kind == "comment":
            outline.add([Piece(Kind.NOTE, token.start, token.end)])
        elif token.kind == "end":
            _end(outline, token)
        else:
            _start(outline, text, token, language)
    return outline


def _text(outline: Outline, text: str, token: Token) -> Iterator[Piece]:
    """A space that follows a space is not seen, even with tags between them."""
    if not outline.top.is_translated:
        yield Piece(Kind.TEXT, token.start, token.end)
        return
    collapse = outline.top.is_ordinary or all(element.name != "pre" for element in outline.top.lineage())
    for piece in text_pieces(text, token.start, token.end, "html" if collapse else "preformatted"):
        if collapse and piece.start == token.start and piece.text.startswith(" ") and _ends_in_space(outline.pieces):
            end = piece.end if piece.text == " " else piece.start + 1
            yield Piece(Kind.TEXT, piece.start, end)
            if end < piece.end:
                yield Piece(Kind.TEXT, end, piece.end, piece.text[1:])
        else:
            yield piece


def _ends_in_space(pieces: list[Piece]) -> bool:
    for piece in reversed(pieces):
        if piece.kind not in (Kind.OPEN, Kind.CLOSE, Kind.NOTE):
            return piece.kind is Kind.TEXT and piece.text[-1:] in ("", " ")
    return False


def _start(outline: Outline, text: str, token: Token, language: str) -> None:
    name, values = token.name, {key: attribute.value for key, attribute in token.attributes.items()}
    if name in elements.ENDS_PARAGRAPH:
        _imply_end(outline, {"p"}, _SCOPE | {"button"})
    if name in _IMPLIED_ENDS:
        _imply_end(outline, *_IMPLIED_ENDS[name])
    parent = outline.top
    asked = {"yes": True, "": True, "no": False}.get(values.get("translate", "-").lower())
    asked = False if "notranslate" in values.get("class", "").split() else asked
    # A page's own `lang` is too often its template's to overrule the caller.
    spoken = name not in ("html", "body") and "lang" in values and elements.names_language(values["lang"])
    is_foreign = base_language(values["lang"]) != base_language(language) if spoken else parent.is_foreign
    if (parent.is_wanted if asked is None else asked) and not is_foreign:
        for key in elements.text_attributes(name, values) & values.keys():
            found = token.attributes[key]
            pieces = text_pieces(text, *found.span, "attribute")
            outline.attributes.append(Flow(list(pieces), found.quote))
    is_block, is_wanted = name in elements.BLOCKS, parent.is_wanted and name not in elements.UNTRANSLATED_HTML
    element = Element(name, parent, is_block, is_wanted if asked is None else asked, is_foreign, depth=parent.depth + 1)
    if spoken and element.is_translated:
        outline.languages.append(token.attributes["lang"].span)
    if token.kind == "empty":
        outline.add([Piece(_lone_kind(name), token.start, token.end, name=name)])
    elif parent.depth >= MAX_DEPTH and not is_block and element.is_translated == parent.is_translated:
        outline.add([Piece(Kind.OPEN, token.start, token.end, name=name)])  # old pages never close their <font>
    elif parent.depth >= _DEEPEST:
        raise InvalidInput(
            f"the HTML is nested {element.depth} deep at character {token.start:,}; the limit is {_DEEPEST}"
        )
    else:
        is_ordinary = parent.is_ordinary and is_wanted and element.is_translated
        outline.open(replace(element, is_ordinary=is_ordinary), token.start, token.end)


def _end(outline: Outline, token: Token) -> None:
    name = token.name
    names = elements.HEADINGS if name in elements.HEADINGS else {name}
    is_block = name in elements.BLOCKS
    scope: Container[str] = _TABLE if name in elements.TABLE_PARTS | _TABLE else _SCOPE
    if not is_block and name not in elements.CODE | elements.CONTROLS:
        scope = elements.BLOCKS
    for element in outline.top.lineage():
        if element.name in names:
            return outline.close(element, token.start, token.end)
        if element.name in scope:
            break
    kind = Kind.BLOCK if is_block else Kind.BREAK if name == "br" else Kind.CLOSE
    return outline.add([Piece(kind, token.start, token.end, name=name)])


def _imply_end(outline: Outline, names: Container[str], scope: Container[str]) -> None:
    for element in outline.top.lineage():
        if element.name in names and element.parent:
            outline.top = element.parent
        elif element.name in scope:
            break


def _lone_kind(name: str) -> Kind:
    if name in elements.BLOCKS:
        return Kind.BLOCK
    return Kind.BREAK if name == "br" else Kind.NOTE if name in elements.UNSEEN else Kind.POINT
