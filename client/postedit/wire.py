"""What the SDK and the ensembles agree on: options, limits and the checks of both.

A request has tensors of text and its options as parameters. Its `result` tensor holds JSON, one an item.
"""

import contextlib
from collections.abc import Iterator, Mapping, Sequence
from typing import Annotated, Literal

import msgspec
from msgspec import structs

from postedit.errors import InvalidInput

MAX_REQUEST = 100_000  # characters, over all items and sides
MAX_ITEMS = 10_000
MAX_SIDE = 10_000  # characters on either side of a pair
MAX_GLOSSARY = 10_000_000  # bytes in one request; the SDK sends only the entries that it can need
MAX_TERM = 200  # characters on either side of a glossary's entry
MAX_BEAM, MAX_K, MAX_REJECTED = 10, 20, 20
DEFAULT_BEAM, DEFAULT_K = 1, 5
DEFAULT_URL = "localhost:8001"

# Triton has one status for a full queue, a passed deadline and a dead model, so the message tells them apart.
OVERLOADED, EXPIRED = "overloaded: ", "deadline exceeded: "

Formality = Literal["formal", "informal"]
Format = Literal["text", "html", "xml"]
Previous = Sequence[str | tuple[str, str]]  # the sources before, or each with its target
Glossary = Mapping[str, str]  # each source term's target term


class Options(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    source_lang: str = "en"
    target_lang: str = "de"
    format: Format = "text"
    timeout_ms: Annotated[int, msgspec.Meta(ge=1)] | None = None

    @property
    def pair(self) -> str:
        return f"{self.source_lang}-{self.target_lang}"


class TranslateOptions(Options, frozen=True):
    beam: int = DEFAULT_BEAM
    formality: Formality | None = None
    document: bool = False
    context: bool = True
    post_edit: bool = True
    estimate: bool = True
    align: bool = True

    def __post_init__(self) -> None:
        _check_count("beam", self.beam, MAX_BEAM)


class SuggestOptions(Options, frozen=True, kw_only=True):
    start: int
    end: int
    k: int = DEFAULT_K

    def __post_init__(self) -> None:
        _check_count("k", self.k, MAX_K)


class RefineOptions(Options, frozen=True):
    adjust: bool = False
    estimate: bool = True


class PostEditOptions(Options, frozen=True):
    estimate: bool = True


def translating(options: Options, **switches: bool) -> TranslateOptions:
    """Another call's options, as those that the steps which it shares with translate read."""
    return structs.replace(TranslateOptions(options.source_lang, options.target_lang, options.format), **switches)


def parse_options[Kind: Options](given: Mapping[str, object], kind: type[Kind]) -> Kind:
    if unknown := [name for name in given if name not in kind.__struct_fields__]:
        raise InvalidInput(f"unknown option {unknown[0]!r}; there are {', '.join(kind.__struct_fields__)}")
    try:
        return msgspec.convert(given, kind)
    except (msgspec.ValidationError, UnicodeError) as error:
        raise InvalidInput(f"bad option: {error}".replace("$.", "")) from None


def item_name(name: str, index: int, items: Sequence[object]) -> str:
    return f"{name}[{index}]" if len(items) > 1 else name


@contextlib.contextmanager
def naming(item: str) -> Iterator[None]:
    try:
        yield
    except InvalidInput as error:
        raise InvalidInput(f"{item}: {error}") from None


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


def check_previous(previous: Previous) -> None:
    if not isinstance(previous, list | tuple):
        raise InvalidInput(f"previous must be a list of sources, or of pairs, not {type(previous).__name__}")
    for index, item in enumerate(previous):
        is_pair = isinstance(item, list | tuple) and len(item) == 2
        check_texts(f"previous[{index}]", item if is_pair else [item], MAX_SIDE if is_pair else None)


def context_size(previous: Previous) -> int:
    return sum(len(item if isinstance(item, str) else "".join(item)) for item in previous)


def check_selection(source: str, target: str, options: SuggestOptions) -> None:
    check_pairs([source], [target])
    span = f"the span from {options.start} to {options.end}"
    if options.start > options.end:
        raise InvalidInput(f"{span} is reversed")
    if options.start < 0 or options.end > len(target):
        raise InvalidInput(f"{span} is outside the target, which has {len(target):,} characters")


def check_rejected(rejected: Sequence[object]) -> None:
    if len(rejected) > MAX_REJECTED:
        raise InvalidInput(f"rejected has {len(rejected):,} items; the limit is {MAX_REJECTED}")
    check_texts("rejected", rejected, MAX_SIDE)


def _check_count(name: str, count: int, limit: int) -> None:
    if not 1 <= count <= limit:
        raise ValueError(f"{name} is {count}; it must be from 1 to the limit of {limit}")
