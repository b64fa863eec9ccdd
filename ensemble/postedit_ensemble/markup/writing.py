"""A plain target and its source's tags, as marked text."""

from collections.abc import Sequence

from postedit.markup import Escaper, Kind, Piece, Rewriter
from postedit.results import Link
from postedit_ensemble.markup import emphasis, plain, projection
from postedit_ensemble.markup.views import Stretch


def write_target(
    output: Rewriter, pieces: Sequence[Piece], target: str, links: Sequence[Link], escape: Escaper
) -> list[Stretch]:
    """Tells where in the output each character of the target went."""
    if target == plain.rendered(pieces)[0]:
        return [_copy(output, piece, piece.text) for piece in pieces]
    kept, spelt = {piece.text for piece in pieces if piece.kind is Kind.KEPT}, escape.each(target)
    for match in plain.STAND_IN.finditer(target):
        if match[0] in kept:
            spelt[match.start() : match.end()] = [""] * len(match[0])
    stretches, done = [], 0
    placed = emphasis.without_touching(projection.place(pieces, target, links))
    for piece, start, end in [*placed, (None, len(target), len(target))]:
        for at in range(done, start):
            stretches.append((target[at], output.length, output.length + len(spelt[at])))
            output.add(spelt[at])
        if piece:
            if piece.kind is Kind.KEPT and start == end and target[start - 1 : start].strip():
                output.add(" ")  # it could not stay where the model put it
            stretches.append(_copy(output, piece, target[start:end]))
        done = end
    return stretches


def _copy(output: Rewriter, piece: Piece, shown: str) -> Stretch:
    start = output.length
    output.copy(piece.start, piece.end)
    return shown, start, output.length
