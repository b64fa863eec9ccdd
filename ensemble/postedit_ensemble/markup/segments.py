"""Segments that are already cut, whose tags may have their partners in other segments."""

from collections.abc import Sequence
from dataclasses import replace

from postedit import markup
from postedit.markup import Escaper, Format, Kind, Piece, Rewriter
from postedit.results import Link
from postedit_ensemble.markup import plain
from postedit_ensemble.markup.views import View
from postedit_ensemble.markup.writing import write_target


def plain_texts(segments: Sequence[tuple[str, str]], format: Format) -> list[View]:
    """Of each (segment, language), as `parse` would give it. The same markup has the same stand-in in all."""
    return [plain.view(pieces) for pieces in _pieces(segments, format)]


def project(source: str, target: str, links: Sequence[Link], format: Format, language: str) -> str:
    """A plain target with the tags of its source. The links are from the source's plain text."""
    pieces = _pieces([(source, language)], format)[0]
    output = Rewriter(source, [], lambda _: None)
    write_target(output, pieces, target, links, Escaper(source, pieces))
    return str(output)


def _pieces(segments: Sequence[tuple[str, str]], format: Format) -> list[list[Piece]]:
    read = [plain.resolved(markup.read(text, format, language, is_segment=True).pieces) for text, language in segments]
    unused = plain.stand_ins(" ".join(plain.rendered(pieces)[0] for pieces in read))
    names: dict[str, list[str]] = {}  # of each piece of markup, for each time that a segment has it
    for (text, _), pieces in zip(segments, read, strict=True):
        free = {kept: iter(list(own)) for kept, own in names.items()}
        for index, piece in enumerate(pieces):
            if piece.kind is Kind.KEPT:
                kept = text[piece.start : piece.end]
                if not (name := next(free.get(kept, iter(())), None)):
                    names.setdefault(kept, []).append(name := next(unused))
                pieces[index] = replace(piece, text=name)
            elif piece.kind in (Kind.BREAK, Kind.BLOCK):
                pieces[index] = replace(piece, text=" ")
    return read
