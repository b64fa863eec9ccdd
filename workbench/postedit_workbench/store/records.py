"""What the store holds. Text is tagged, and offsets count its code points, as in the SDK."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Self

import postedit
from postedit import YELLOW, Change, InvalidInput, Link, Word
from postedit.wire import Formality
from postedit_workbench.documents.model import base_language


@dataclass(frozen=True)
class Collection:
    """A memory or a glossary."""

    id: int
    kind: str
    name: str
    source_lang: str
    target_lang: str
    size: int  # its entries or terms

    def check_languages(self, source: str, target: str) -> None:
        ours = self.source_lang, self.target_lang
        if list(map(base_language, ours)) != [base_language(source), base_language(target)]:
            raise InvalidInput(f"the {self.kind} {self.name} is for {' to '.join(ours)}, not {source} to {target}")


@dataclass(frozen=True)
class Imported:
    added: int
    known: int  # it had these already
    skipped: int  # they lack a source or a target, or are too long

    def __str__(self) -> str:
        rest = {"already there": self.known, "left out for lack of a usable source or target": self.skipped}
        return ", ".join([f"{self.added:,} added", *(f"{number:,} {how}" for how, number in rest.items() if number)])


@dataclass(frozen=True)
class Document:
    id: str
    name: str
    source_lang: str  # a tag such as en or en-US
    target_lang: str
    formality: Formality | None
    updated: float  # seconds since 1970
    revision: int  # rises with every change to its segments
    memory: int | None
    glossary: int | None


@dataclass(frozen=True)
class Progress(Document):
    segments: int
    pending: int
    confirmed: int


class Origin(StrEnum):
    """Who wrote a target. `pending` text waits to be translated, and to be cut into sentences."""

    PENDING = "pending"
    MACHINE = "machine"
    FILE = "file"
    MEMORY = "memory"
    PERSON = "person"
    REPETITION = "repetition"


@dataclass(frozen=True)
class Problem:
    kind: str  # one of the SDK's, or missing_tag or not_translated
    text: str = ""


@dataclass(frozen=True)
class Analysis:
    """What the models say of one target."""

    quality: float | None = None
    words: list[Word] = field(default_factory=list)
    gaps: list[float] = field(default_factory=list)
    alignment: list[Link] = field(default_factory=list)
    changes: list[Change] = field(default_factory=list)

    @classmethod
    def of(cls, result: postedit.Segment) -> Self:
        return cls(result.quality, result.words, result.gaps, result.alignment, result.changes)

    @property
    def doubtful(self) -> bool:
        return any(error >= YELLOW for error in (*self.gaps, *(word.error for word in self.words)))


@dataclass(frozen=True, kw_only=True)
class Brief:
    """As much of a segment as it takes to list, filter and search a whole document."""

    id: int = 0
    unit: int  # of the file; its segments are in the order of `start`
    start: int  # in the unit's source
    source: str
    target: str = ""
    origin: Origin = Origin.PENDING
    confirmed: bool = False
    version: int = 0  # rises when the texts or `confirmed` change; an edit names the one that it builds on
    revision: int = 0  # the document's, when anything here last changed
    quality: float | None = None
    doubtful: bool = False
    problems: list[Problem] = field(default_factory=list)


@dataclass(frozen=True, kw_only=True)
class Segment(Brief):
    draft: str = ""  # the target as the machine or the file gave it
    models: dict[str, str] = field(default_factory=dict)  # those that made the draft
    head: str = ""  # the layout around the target, within its unit
    tail: str = ""
    analysis: Analysis | None = None  # None until the models have seen this target


@dataclass(frozen=True)
class Detail:
    segment: Segment
    place: str  # where the file has its unit
    tags: dict[str, str]  # what each stands for


@dataclass(frozen=True)
class Changes:
    document: Document
    segments: list[Brief]
    removed: list[int]
