"""Any XML fragment. No schema says which elements are inline, so their names and places do."""

import re
from collections.abc import Iterator
from xml.parsers import expat

from postedit.errors import InvalidInput
from postedit.markup import elements
from postedit.markup.escaping import CDATA_END, CDATA_START, text_pieces
from postedit.markup.outline import Element, Outline
from postedit.markup.pieces import MAX_DEPTH, Kind, Piece

_QUOTED = r""""[^"<]*+"|'[^'<]*+'"""
_DOCTYPE = rf"""<!DOCTYPE(?:[^<>\["']++|{_QUOTED})*+>"""
_PROLOG = re.compile(rf"\ufeff?(?:<\?xml\s[^<>]*+>)?(?:(?:\s++|<!--.*?-->|<\?.*?\?>)*+{_DOCTYPE})?", re.DOTALL)
_TOKEN = re.compile(
    rf"""<(?P<end>/?)(?P<name>[^\W\d][^\s<>/"'=]*+)(?:[^<>"'/]++|{_QUOTED})*+(?P<empty>/?)>
    | <!--.*?(?:-->|\Z) | <\?.*?(?:\?>|\Z) | {_DOCTYPE} | \A\ufeff | <!\[CDATA\[(?P<cdata>.*?)(?:\]\]>|\Z)
    | (?P<text>.[^<]*+)""",
    re.DOTALL | re.VERBOSE,
)
_ATTRIBUTE = re.compile(rf"(?<![^\s:])([\w.-]++)\s*+=\s*+({_QUOTED})")
NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")  # but plain text has them
_BREAK = re.compile(r"br\d*|lb")
_RANGES = {"bx": Kind.OPEN, "ex": Kind.CLOSE, "sc": Kind.OPEN, "ec": Kind.CLOSE, "sm": Kind.OPEN, "em": Kind.CLOSE}


def read_xml(text: str, is_segment: bool) -> Outline:
    """A segment is a slice of a text, so its tags need not be balanced."""
    outline, mixed = Outline(), _mixed(text, is_segment)
    holds_blocks = [None not in mixed]  # for each open element: it has no words of its own, and is in no sentence
    for token in _TOKEN.finditer(text):
        name, parent = token["name"], outline.top
        if holds_blocks[-1]:
            outline.allow_cut(token.start())
        if not name:
            outline.add(_content(token, is_segment))
        elif token["end"] and name == parent.name:
            outline.close(parent, *token.span())
            holds_blocks.pop()
        elif token["end"]:
            outline.add([Piece(Kind.BLOCK if name in elements.BLOCKS else Kind.CLOSE, *token.span(), name=name)])
        elif token["empty"]:
            outline.add([_lone(token)])
        else:
            is_inline = elements.STYLE.fullmatch(name) or name in elements.UNSEEN or not holds_blocks[-1]
            is_block = name in elements.ENDS_PARAGRAPH | elements.TABLE_PARTS or not is_inline
            is_wanted = parent.is_wanted and name.rpartition(":")[2] not in elements.UNTRANSLATED_XML
            asked = {"yes": True, "no": False}.get(_attributes(token).get("translate", ""), is_wanted)
            is_ordinary = parent.is_ordinary and holds_blocks[-1] and is_wanted and asked
            outline.open(Element(name, parent, is_block, asked, is_ordinary=is_ordinary), *token.span())
            holds_blocks.append(is_block and token.start() not in mixed)
    return outline


def _content(token: re.Match[str], is_segment: bool) -> Iterator[Piece]:
    if token["text"]:
        yield from text_pieces(token.string, *token.span(), "xml")
    elif token["cdata"] and is_segment:
        yield Piece(Kind.KEPT, *token.span())
    elif token["cdata"]:
        yield Piece(Kind.BLOCK, token.start(), token.start("cdata"), name=CDATA_START)
        yield Piece(Kind.TEXT, *token.span("cdata"), token["cdata"])
        yield Piece(Kind.BLOCK, token.end("cdata"), token.end(), name=CDATA_END)
    else:
        yield Piece(Kind.NOTE, *token.span())


def _lone(tag: re.Match[str]) -> Piece:
    """XLIFF's empty tags for the two ends of a range are a pair like any other."""
    name = tag["name"]
    if name in _RANGES:
        values = _attributes(tag)
        if key := values.get("startRef") or values.get("rid") or values.get("id"):
            return Piece(_RANGES[name], *tag.span(), name=f"#{key}")
    kind = Kind.BLOCK if name in elements.ENDS_PARAGRAPH else Kind.BREAK if _BREAK.fullmatch(name) else Kind.POINT
    return Piece(kind, *tag.span(), name=name)


def _attributes(tag: re.Match[str]) -> dict[str, str]:
    return {name: value[1:-1] for name, value in _ATTRIBUTE.findall(tag[0])}


def _mixed(text: str, is_segment: bool) -> set[int | None]:
    """Where each element starts that has text of its own; None is the fragment itself. Checks the text on the way."""
    mixed: set[int | None] = set()
    opened: list[re.Match[str]] = []
    if not is_segment:
        _check_syntax(text)
    for token in _TOKEN.finditer(text):
        if (token["text"] or token["cdata"] or "").strip():
            mixed.add(opened[-1].start() if opened else None)
        elif token["end"] and opened and opened[-1]["name"] == token["name"]:
            opened.pop()
        elif token["end"] and not is_segment:
            expected = f"comes where </{opened[-1]['name']}> is due" if opened else "closes nothing"
            raise _malformed(text, token.start(), f"</{token['name']}> {expected}")
        elif token["name"] and not token["end"] and not token["empty"]:
            opened.append(token)
            if len(opened) > MAX_DEPTH:
                raise InvalidInput(
                    f"the XML is nested {len(opened)} deep {_place(text, token.start())}; the limit is {MAX_DEPTH}"
                )
    if opened and not is_segment:
        raise _malformed(text, opened[-1].start(), f"<{opened[-1]['name']}> is never closed")
    return mixed


def _check_syntax(text: str) -> None:
    """Expat never sees a DOCTYPE, so it expands and fetches nothing. It cannot name unbalanced tags; we do."""
    start = _PROLOG.match(text).end()  # type: ignore[union-attr]
    data, parser = f"<_>{NOT_IN_XML.sub(' ', text[start:])}</_>".encode(), expat.ParserCreate("utf-8")
    try:
        parser.Parse(data, True)
    except expat.ExpatError as error:
        cause = expat.ErrorString(error.code)
        at = min(len(text), start + len(data[3 : parser.ErrorByteIndex].decode(errors="ignore")))
        if text.startswith("DOCTYPE", at):
            cause = "a DOCTYPE must come first, and may declare nothing"
        elif cause == expat.errors.XML_ERROR_INVALID_TOKEN:
            cause = f"bad syntax near {text[max(0, at - 10) : at + 10]!r}; in text, write & as &amp; and < as &lt;"
        elif cause == expat.errors.XML_ERROR_UNDEFINED_ENTITY:
            cause = f"XML does not define {text[at : at + 40].partition(';')[0]};"
        if cause != expat.errors.XML_ERROR_TAG_MISMATCH:
            raise _malformed(text, at, cause) from None


def _malformed(text: str, at: int, cause: str) -> InvalidInput:
    return InvalidInput(f"the XML is not well formed {_place(text, at)}: {cause}")


def _place(text: str, at: int) -> str:
    line, column = text.count("\n", 0, at) + 1, at - text.rfind("\n", 0, at)
    return f"in line {line}, column {column}"
