"""An entry of a memory, and how its target is fitted to another segment. Its text is a slice of tagged text."""

import hashlib
import re
import unicodedata
from collections import defaultdict, deque
from dataclasses import dataclass, field

from postedit_workbench.documents import tagged

_LAYOUT = re.compile(r"[ \t\r\n]+")
_WRAP = re.compile(r"[ \t]*+[\r\n]\s*+")


@dataclass(frozen=True)
class Entry:
    source: str
    target: str
    changed: float | None = None  # seconds since 1970
    original: str | None = field(default=None, compare=False)  # the <tu> that it came in, with its codes and notes


def numbered(source: str, target: str, changed: float | None = None) -> Entry:
    """A segment as an entry, whose tags are numbered from 1."""
    names = {name: f"{_kind(name)}{number}" for number, name in enumerate(tagged.names(source + target), 1)}
    return Entry(tagged.renamed(source, names).strip(), tagged.renamed(target, names).strip(), changed)


def is_useful(source: str, target: str) -> bool:
    return bool(tagged.plain(source).strip() and tagged.plain(target).strip())


def key(source: str) -> bytes:
    """The same for sources that match exactly: they differ at most in layout, and in their tags' numbers."""
    text = _LAYOUT.sub(" ", unicodedata.normalize("NFC", numbered(source, "").source))
    return hashlib.blake2b(text.encode(), digest_size=16).digest()


def fitted(entry: Entry, source: str) -> str:
    """The entry's target, with that source's tags and outer white space. A tag with no counterpart is left out."""
    free: defaultdict[str, deque[str]] = defaultdict(deque)
    for name in tagged.names(source):
        free[_kind(name)].append(name)
    names = {name: free[_kind(name)].popleft() for name in tagged.names(entry.source) if free[_kind(name)]}
    target, halves = tagged.renamed(entry.target, names), tagged.unpaired(source)
    if tagged.unpaired(target) != halves:  # the segment must open and close what its neighbours expect
        closing, opening = ([half for half in halves if half.startswith(start)] for start in ("</", "<g"))
        target = "".join([*closing, tagged.escape(tagged.plain(target)), *opening])
    if len(tagged.written_tags(target)) < len(tagged.written_tags(entry.target)):
        target = re.sub("  +", " ", target).strip()
    if not _WRAP.search(source.strip()):
        target = _WRAP.sub(" ", target)
    return source[: len(source) - len(source.lstrip())] + target + source[len(source.rstrip()) :]


def _kind(name: str) -> str:
    return name.rstrip("0123456789")
