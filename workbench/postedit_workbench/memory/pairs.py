"""What there is to learn from, oldest first, as plain text on one line. InvalidInput says why there is nothing."""

import contextlib
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from postedit.wire import naming
from postedit_workbench.documents import tagged
from postedit_workbench.memory.entries import Entry, is_useful
from postedit_workbench.memory.tmx import Tmx
from postedit_workbench.store import Store


@dataclass(frozen=True)
class Pair:
    source: str
    target: str
    draft: str | None = None  # the machine's, of which the target is a post-edit


def from_tmx(path: Path, source_lang: str = "en", target_lang: str = "de") -> list[Pair]:
    with naming(str(path)), path.open("rb") as file:
        tmx = Tmx(file)
        return _pairs(tmx.entries(*tmx.languages(source_lang, target_lang)))


def from_memory(name: str, folder: Path | None = None, source_lang: str = "en", target_lang: str = "de") -> list[Pair]:
    """`folder` is the store's, if not the user's own."""
    with contextlib.closing(Store(folder)) as store:
        memory = store.memories.named(name)
        memory.check_languages(source_lang, target_lang)
        return _pairs(store.memories.entries(memory.id))


def from_documents(folder: Path | None = None, source_lang: str = "en", target_lang: str = "de") -> list[Pair]:
    """The confirmed segments of all the workbench's documents, with the drafts that a model wrote."""
    with contextlib.closing(Store(folder)) as store:
        segments = [s for s in store.confirmed(source_lang, target_lang) if is_useful(s.source, s.target)]
    return [
        Pair(_line(s.source), _line(s.target), _line(s.draft if "mt" in s.models else "") or None) for s in segments
    ]


def _pairs(entries: Iterable[Entry]) -> list[Pair]:
    dated = sorted(((e.changed or 0, Pair(_line(e.source), _line(e.target))) for e in entries), key=lambda d: d[0])
    return [pair for _, pair in dated]


def _line(text: str) -> str:
    return " ".join(filter(None, tagged.plain(text).translate({9: 32, 10: 32, 13: 32}).split(" ")))
