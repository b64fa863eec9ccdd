"""What the SDK and the ensembles agree on: options, limits and the checks of both.

A request has tensors of text and its options as parameters. Its `result` tensor holds JSON, one an item.
"""

from collections.abc import Mapping, Sequence
from typing import Annotated, Literal, TypeVar

import msgspec

from postedit.errors import InvalidInput

MAX_REQUEST = 100_000  # characters, over all items and sides
MAX_ITEMS = 10_000
MAX_SIDE = 10_000  # characters on either side of a pair
MAX_BEAM = 10
DEFAULT_BEAM = 1
DEFAULT_URL = "localhost:8001"

# Triton has one status for a full queue, a passed deadline and a dead model, so the message tells them apart.
OVERLOADED, EXPIRED = "overloaded: ", "deadline exceeded: "

Formality = Literal["formal", "informal"]


class Options(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    source_lang: str = "en"
    target_lang: str = "de"
    timeout_ms: Annotated[int, msgspec.Meta(ge=1)] | None = None


class TranslateOptions(Options, frozen=True):
    beam: int = DEFAULT_BEAM
    formality: Formality | None = None
    estimate: bool = True

    def __post_init__(self) -> None:
        if not 1 <= self.beam <= MAX_BEAM:
            raise ValueError(f"beam is {self.beam}; it must be from 1 to the limit of {MAX_BEAM}")


_Options = TypeVar("_Options", bound=Options)


def parse_options(given: Mapping[str, object], kind: type[_Options]) -> _Options:
    if unknown := [name for name in given if name not in kind.__struct_fields__]:
        raise InvalidInput(f"unknown option {unknown[0]!r}; there are {', '.join(kind.__struct_fields__)}")
    try:
        return msgspec.convert(given, kind)
    except (msgspec.ValidationError, UnicodeError) as error:
        raise InvalidInput(f"bad option: {error}".replace("$.", "")) from None


def item_name(name: str, index: int, items: Sequence[object]) -> str:
    return f"{name}[{index}]" if len(items) > 1 else name


def check_texts(name: str, texts: Sequence[object], limit: int | None = None) -> None:
    for index, text in enumerate(texts):
        label = item_name(name, index, texts)
        if not isinstance(text, str):
            raise InvalidInput(f"{label} must be a string, not {type(text).__name__}")
        if limit and len(text) > limit:
            raise InvalidInput(f"{label} has {len(text):,} characters; the limit is {limit:,}")
        try:
            text.encode()
        except UnicodeEncodeError as error:
            raise InvalidInput(f"{label} is not valid Unicode: a lone surrogate at {error.start}") from None


def check_pairs(sources: Sequence[object], targets: Sequence[object]) -> None:
    if len(sources) != len(targets):
        raise InvalidInput(f"there are {len(sources):,} sources but {len(targets):,} targets")
    check_texts("source", sources, MAX_SIDE)
    check_texts("target", targets, MAX_SIDE)
