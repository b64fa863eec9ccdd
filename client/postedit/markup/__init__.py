"""HTML and XML, read so that the text can be replaced and every other character kept."""

from postedit.markup.cutting import Part, split
from postedit.markup.escaping import Escaper
from postedit.markup.pieces import Flow, Format, Kind, Piece, pairs, spaced
from postedit.markup.reading import read
from postedit.markup.rewriting import Rewriter

__all__ = ["Escaper", "Flow", "Format", "Kind", "Part", "Piece", "Rewriter", "pairs", "read", "spaced", "split"]
