"""What every file format offers: its text as units, and itself with their targets. `tagged` describes the text."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol

from postedit.markup.elements import base_language

__all__ = ["Document", "Target", "Unit", "base_language"]


@dataclass(frozen=True)
class Unit:
    """A paragraph, a cell, an attribute or an XLIFF segment, as tagged text. It may hold several sentences."""

    source: str
    target: str | None = None  # the translation that the file already has
    confirmed: bool = False  # a person has settled that translation
    place: str = ""  # where a person would look for it: "line 12", "footnotes, paragraph 2", "unit 7"
    tags: Mapping[str, str] = field(default_factory=dict)  # what a tag stands for, such as {"g1": "bold"}


@dataclass(frozen=True)
class Target:
    text: str  # tagged
    quality: float | None = None
    confirmed: bool = False
    recalled: bool = False  # it is a memory's exact match


class Document(Protocol):
    @property
    def units(self) -> Sequence[Unit]:
        """All that there is to translate, in reading order."""

    @property
    def source_lang(self) -> str | None:
        """A tag such as en-US, if the file names one."""

    @property
    def target_lang(self) -> str | None: ...

    def write(self, targets: Sequence[Target | None], language: str) -> bytes:
        """The file with a target for each unit, where None leaves one as it is. The document does not change."""
