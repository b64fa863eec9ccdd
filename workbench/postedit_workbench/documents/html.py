"""HTML. A unit is the inline content of a block, or an attribute that a person reads."""

from collections.abc import Sequence
from html import escape

from postedit import markup
from postedit.markup import Escaper, Flow, Kind, Piece, Rewriter, elements
from postedit.markup.html_tokens import tokens
from postedit_workbench.documents import charsets, inline, tagged
from postedit_workbench.documents.model import Target, Unit
from postedit_workbench.documents.tagged import Node
from postedit_workbench.documents.text import decode

_LABELS = {
    **dict.fromkeys(("b", "strong"), "bold"),
    **dict.fromkeys(("i", "em"), "italic"),
    **dict.fromkeys(("img", "svg"), "picture"),
    **{"a": "link", "u": "underline", "sub": "subscript", "sup": "superscript", "br": "line break", "": "comment"},
}


class Html:
    target_lang = None

    def __init__(self, data: bytes, source_lang: str | None = None) -> None:
        declared = charsets.declared(data)
        self._text = text = decode(data, declared or "utf-8")
        # A browser guesses the encoding of a page that declares none, so what was ASCII stays so.
        self._encoding = declared or ("ascii" if text.isascii() else "utf-8")
        page = _Page(text)
        self.source_lang = source_lang or page.language
        outline = markup.read(text, "html", self.source_lang or "en")
        self._marks = page.marks | dict.fromkeys(outline.languages, "{}")
        passages = (_Passage(flow) for flow in outline.flows())
        self._passages = [passage for passage in passages if tagged.has_words(passage.source)]
        self.units: list[Unit] = []
        line, counted = 1, 0
        for passage in self._passages:
            line, counted = line + text.count("\n", counted, passage.span[0]), passage.span[0]
            self.units.append(Unit(passage.source, place=f"line {line}", tags=passage.labels()))

    def write(self, targets: Sequence[Target | None], language: str) -> bytes:
        changed = {
            passage.span: (passage, target.text)
            for passage, target in zip(self._passages, targets, strict=True)
            if target and target.text != passage.source
        }
        spans = sorted([*changed, *(self._marks if any(targets) else ())])

        def write(index: int) -> None:
            if spans[index] in changed:
                passage, target = changed[spans[index]]
                passage.write(output, self._text, target)
            else:
                output.add(self._marks[spans[index]].format(escape(language)))

        output = Rewriter(self._text, spans, write)
        output.copy(0, len(self._text))
        return str(output).encode(self._encoding, "xmlcharrefreplace")


class _Page:
    """What the tags before the body say of the whole page."""

    def __init__(self, text: str) -> None:
        self.language: str | None = None
        self.marks: dict[tuple[int, int], str] = {}  # where its language is named, and the template for another
        for token in tokens(text):
            values = {name: attribute.value.strip() for name, attribute in token.attributes.items()}
            is_named = token.name == "meta" and values.get("http-equiv", "").lower() == "content-language"
            names = ["lang", "xml:lang"] if token.name in ("html", "body") else ["content"] * is_named
            for name in (name for name in names if name in values):
                attribute, first = token.attributes[name], values[name].partition(",")[0]
                if elements.names_language(first):
                    self.language = self.language or first
                if attribute.value or attribute.quote != " ":
                    self.marks[attribute.span] = "{}"
            if token.name == "html" and token.kind == "start" and "lang" not in values:
                self.marks[(token.start + len("<html"),) * 2] = ' lang="{}"'
            if token.name == "body":
                break


class _Passage:
    def __init__(self, flow: Flow) -> None:
        self._pieces, self._delimiter = list(markup.spaced(_trimmed(flow.pieces))), flow.delimiter
        self.span = self._pieces[0].start, self._pieces[-1].end
        self._tags: dict[str, tuple[Piece, Piece]] = {}  # each one's first and last piece
        partners, closing, parts = markup.pairs(self._pieces), dict[int, str](), []
        for index, piece in enumerate(self._pieces):
            if piece.kind is Kind.TEXT:
                parts.append(tagged.escape(piece.text))
            elif index in closing:
                parts.append(f"</{closing[index]}>")
            else:
                last = partners.get(index, index)
                name = ("g" if last > index else "br" if piece.kind is Kind.BREAK else "x") + str(len(self._tags) + 1)
                closing[last], self._tags[name] = name, (piece, self._pieces[last])
                parts.append(f"<{name}>" if last > index else f"<{name}/>")
        self.source = "".join(parts)

    def labels(self) -> dict[str, str]:
        return {name: _LABELS.get(piece.name, piece.name) for name, (piece, _) in self._tags.items()}

    def write(self, output: Rewriter, text: str, target: str) -> None:
        nodes, escaper = tagged.complete(target, self.source), Escaper(text, self._pieces, self._delimiter)
        # Tags that are badly nested, or whose partners are in other blocks, are points that keep their order.
        loose = [name for name, (a, b) in self._tags.items() if a is b and a.kind in (Kind.OPEN, Kind.CLOSE)]
        inline.keep_order(tagged.tags(nodes), [loose])

        def add(node: Node) -> None:
            if isinstance(node, str):
                output.add(escaper(node))
                return
            first, last = self._tags[node.name]
            output.copy(first.start, first.end)
            for child in node.children:
                add(child)
            if last is not first:
                output.copy(last.start, last.end)

        for node in nodes:
            add(node)


def _trimmed(pieces: list[Piece]) -> list[Piece]:
    """Without what a translator need not place: white space and tags before all the words, or after them."""
    partners = markup.pairs(pieces)
    partners |= {last: first for first, last in partners.items()}
    shown = [i for i, piece in enumerate(pieces) if piece.text.strip() or piece.kind in (Kind.KEPT, Kind.POINT)]
    first, last = shown[0], shown[-1]
    inner = [partner for index, partner in partners.items() if first <= index <= last]
    pieces = pieces[min([first, *inner]) : max([last, *inner]) + 1]
    for index, side in ((0, str.lstrip), (-1, str.rstrip)):
        piece = pieces[index]
        if cut := len(piece.text) - len(text := side(piece.text)):
            pieces[index] = Piece(Kind.TEXT, piece.start + cut * (index == 0), piece.end - cut * (index != 0), text)
    return pieces
