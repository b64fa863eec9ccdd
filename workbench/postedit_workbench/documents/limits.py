"""How large a file may be."""

from postedit import InvalidInput
from postedit.markup import pieces

MAX_FILE = 100 * 10**6  # bytes
MAX_UNPACKED = 10**9
MAX_MARKUP = MAX_FILE  # of a DOCX's XML that is read, since its tree takes many times that in memory
MAX_PARTS = 10_000
MAX_DEPTH = pieces.MAX_DEPTH  # of XML elements


def check(size: int, limit: int, what: str) -> None:
    if size > limit:
        raise InvalidInput(f"it has {size:,} {what}; the limit is {limit:,}")
