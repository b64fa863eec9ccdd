"""What a call returns. Offsets count Unicode code points."""

from dataclasses import dataclass, field
from enum import StrEnum

# From these probabilities of error on, a word or gap is marked as doubtful and as probably wrong.
YELLOW, RED = 0.3, 0.5
SURE = 0.4  # links from this weight on make the best alignment


@dataclass(frozen=True)
class Word:
    text: str
    start: int  # in the segment's target
    end: int
    error: float  # the probability that a post-editor would change it


class ProblemKind(StrEnum):
    EMPTY = "empty"
    LOOP = "loop"
    COPIED = "copied"
    TOO_SHORT = "too_short"
    LOST_NUMBER = "lost_number"
    INVENTED_NUMBER = "invented_number"
    MISPLACED_SPAN = "misplaced_span"
    LOST_QUOTES = "lost_quotes"
    FORMALITY = "formality"
    NOT_FILLED = "not_filled"
    MISSING_TERM = "missing_term"


@dataclass(frozen=True)
class Problem:
    """A fault that a check found in a draft, and that a second search did not mend."""

    kind: ProblemKind
    text: str = ""  # the number, span, word or target term concerned

    def __str__(self) -> str:
        return self.kind.replace("_", " ") + (f": {self.text}" if self.text else "")


@dataclass(frozen=True)
class Change:
    """`target[start:end]` stands where the draft had `[old_start:old_end]`. Either may be empty."""

    start: int
    end: int
    old_start: int
    old_end: int
    old: str  # the text that stood there


@dataclass(frozen=True)
class Link:
    """A word of the source and a word of the target that translate each other."""

    source: tuple[int, int]
    target: tuple[int, int]
    weight: float  # the probability that they do


@dataclass(frozen=True)
class Segment:
    source: str
    target: str
    quality: float | None = None  # one minus the predicted HTER; None if it was not estimated
    words: list[Word] = field(default_factory=list)
    gaps: list[float] = field(default_factory=list)  # that a word is missing before each word, and at the end
    problems: list[Problem] = field(default_factory=list)
    source_start: int = 0  # in the text that was sent
    target_start: int = 0  # in the translation's text
    models: dict[str, str] = field(default_factory=dict)  # the revision of each model that made it
    changes: list[Change] = field(default_factory=list)  # what refinement or post-editing did
    alignment: list[Link] = field(default_factory=list)


@dataclass(frozen=True)
class Alignment:
    """What one forced pass finds, of which `align` and `score` each give a part."""

    links: list[Link]
    score: float
    models: dict[str, str]


@dataclass(frozen=True)
class Translation:
    text: str
    segments: list[Segment]
    models: dict[str, str]


@dataclass(frozen=True)
class Suggestion:
    text: str  # with any spaces that it needs; empty if it deletes
    score: float  # from 0 to 1; a list has the highest first
    start: int  # what it replaces, in the target that was sent
    end: int
    models: dict[str, str] = field(default_factory=dict)

    def applied(self, target: str) -> str:
        return target[: self.start] + self.text + target[self.end :]
