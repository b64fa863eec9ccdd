"""HTML's tokens, as the standard's tokenizer finds them. Python's and lxml's parsers do not tell where each stands."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

from postedit.markup import elements

_ATTRIBUTE = r"""([^\s/>][^\s/>=]*+)(?:\s*+=\s*+("[^"]*+"?+|'[^']*+'?+|[^\s>]*+))?+"""
_ATTRIBUTES = re.compile(_ATTRIBUTE, re.ASCII)
_MARKUP = re.compile(
    rf"""<(?P<end>/?)(?P<name>[a-zA-Z][^\s/>]*+)(?:\s++|/(?!>)|{_ATTRIBUTE})*+(?P<empty>/?)(?P<whole>>?)
    | <!--(?:-?>|.*?--!?>|.*+) | <(?:[!?]|/(?=.))[^>]*+>?""",
    re.ASCII | re.DOTALL | re.VERBOSE,
)
_RAW_END = {
    name: re.compile(rf"(?=</{name}[\s/>])|\Z", re.ASCII | re.IGNORECASE)
    for name in ("style", "title", "textarea", "xmp", "iframe", "noembed", "noframes")
}
_IN_SCRIPT = re.compile(r"<!(?=--)|-->|</?script[\s/>]", re.ASCII | re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Attribute:
    value: str  # as it is spelt
    start: int
    quote: str  # or a space, which ends a value that has none

    @property
    def span(self) -> tuple[int, int]:
        return self.start, self.start + len(self.value)


@dataclass(frozen=True, slots=True)
class Token:
    kind: Literal["text", "start", "empty", "end", "comment"]
    start: int
    end: int
    name: str = ""
    attributes: dict[str, Attribute] = field(default_factory=dict)


def tokens(text: str) -> Iterator[Token]:
    at = drawings = 0
    while match := _MARKUP.search(text, at):
        if at < match.start():
            yield Token("text", at, match.start())
        at, name = match.end(), (match["name"] or "").lower()
        if not match["whole"]:
            yield Token("comment", *match.span())
        elif match["end"]:
            drawings = max(0, drawings - (name in elements.DRAWINGS))
            yield Token("end", *match.span(), name)
        elif name in elements.VOID or (match["empty"] and (drawings or _is_empty(text, name, at))):
            yield Token("empty", *match.span(), name, _attributes(match))
        else:
            drawings += name in elements.DRAWINGS
            yield Token("start", *match.span(), name, _attributes(match))
            if (at := _raw_end(text, name, at)) > match.end():
                yield Token("text", match.end(), at)
    if at < len(text):
        yield Token("text", at, len(text))


def _attributes(tag: re.Match[str]) -> dict[str, Attribute]:
    found: dict[str, Attribute] = {}
    for match in _ATTRIBUTES.finditer(tag.string, tag.end("name"), tag.start("empty")):
        value, start = match[2] or "", match.start(2) if match[2] else match.end()
        is_quoted = value.startswith(('"', "'"))
        attribute = Attribute(value[1:-1], start + 1, value[0]) if is_quoted else Attribute(value, start, " ")
        found.setdefault(match[1].lower(), attribute)
    return found


def _is_empty(text: str, name: str, start: int) -> bool:
    """Browsers ignore the slash of XHTML's <script/>, but with no end tag it would hide all that follows."""
    if name in elements.DRAWINGS or name not in elements.UNTRANSLATED_HTML | {"title"}:
        return name in elements.DRAWINGS
    following = re.compile(rf"<(/?){name}[\s/>]", re.ASCII | re.IGNORECASE).search(text, start)
    return not (following and following[1])


def _raw_end(text: str, name: str, start: int) -> int:
    """The end of the stretch after a start tag in which `<` opens no tag."""
    if name == "script":
        return _script_end(text, start)
    if name in _RAW_END and (end := _RAW_END[name].search(text, start)):
        return end.start()
    return len(text) if name == "plaintext" else start


def _script_end(text: str, start: int) -> int:
    """Inside a comment, a script may write a whole script element of its own."""
    in_comment = in_inner = False
    for match in _IN_SCRIPT.finditer(text, start):
        if match[0] in ("<!", "-->"):
            in_comment = match[0] == "<!"
            in_inner &= in_comment
        elif match[0][1] == "/" and not in_inner:
            return match.start()
        else:
            in_inner = in_comment and match[0][1] != "/"
    return len(text)
