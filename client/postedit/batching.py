"""How a long text is split, a long list grouped into requests, and the results joined again."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import msgspec

from postedit import markup
from postedit.markup import Part
from postedit.results import Translation
from postedit.wire import MAX_ITEMS, MAX_REQUEST, Options, Previous, context_size

# Small enough that progress shows and the steps of an ensemble overlap; a few fill the server's batch.
REQUEST_CHARACTERS, REQUEST_ITEMS = 6000, 128
# Each part of a document has the end of the one before translated again for its context, so these are larger.
PART_CHARACTERS, PART_ITEMS = 18_000, 384
_TAIL_CHARACTERS, _TAIL_ITEMS = 30_000, 50  # far more than the four sentences that are read

# The server ends a sentence at these whatever surrounds them, so cutting there changes no result.
_SAFE_CUT = re.compile(r"\n[ \t\r]*\n|(?<=[a-z]{4}[.!?])[ \t\r]*\n")
_WORD = re.compile(r"[^\W\d_]")
_FORCED_CUTS = [re.compile(rf"(?s).*{cut}") for cut in (r"\n", r"[a-z]{4}[.!?] (?=[A-Z])", r"[.!?;] ", r"\s")]
FENCE = re.compile(r"^[\ufeff \t>]*(?:```+[^`\n]*|~~~ ?\w*\r?)$", re.MULTILINE)  # opens or closes a block of code


def parts(text: str, options: Options) -> list[Part]:
    """That join to `text`, each within the server's limit."""
    if options.format == "text":
        return [Part(part) for part in split(text)]
    return markup.split(text, options.format, options.source_lang, PART_CHARACTERS, MAX_REQUEST)


def split(text: str) -> list[str]:
    parts: list[str] = []
    start = seen = fences = 0
    for cut in _SAFE_CUT.finditer(text):
        if cut.end() - start >= PART_CHARACTERS:
            fences += len(FENCE.findall(text, seen, cut.end()))
            seen = cut.end()
            if fences % 2 == 0:
                parts += _within_limit(text[start:seen])
                start = seen
    return [*parts, *_within_limit(text[start:])]


def _within_limit(text: str) -> Iterator[str]:
    start = 0
    while len(text) - start > MAX_REQUEST:
        limit = start + MAX_REQUEST
        cuts = (pattern.match(text, start + MAX_REQUEST // 2, limit) for pattern in _FORCED_CUTS)
        end = next((cut.end() for cut in cuts if cut), limit)
        yield text[start:end]
        start = end
    yield text[start:]


def groups(sizes: Sequence[int], most: int | None = None) -> list[list[int]]:
    """The items of each request. The longest come first, so that the server does not end on one alone."""
    order = sorted(range(len(sizes)), key=lambda index: -sizes[index])
    return _filled(order, sizes, most or REQUEST_CHARACTERS, REQUEST_ITEMS)


def runs(sizes: Sequence[int], most: int | None = None) -> list[list[int]]:
    """The same for items that must stay in order."""
    return _filled(range(len(sizes)), sizes, most or PART_CHARACTERS, PART_ITEMS)


def _filled(order: Iterable[int], sizes: Sequence[int], characters: int, items: int) -> list[list[int]]:
    requests: list[list[int]] = []
    filled = 0
    for index in order:
        if not requests or filled + sizes[index] > characters or len(requests[-1]) == items:
            requests.append([])
            filled = 0
        requests[-1].append(index)
        filled += sizes[index]
    return requests


def tail(previous: Previous, end: int | None = None) -> str:
    """As much of `previous[:end]` as can matter to what follows, for the wire."""
    kept: list[str | tuple[str, str]] = []
    size = 0
    for index in reversed(range(len(previous))[:end][-MAX_ITEMS:]):
        if size >= _TAIL_CHARACTERS or len(kept) == _TAIL_ITEMS:
            break
        item = previous[index]
        if _WORD.search(re.sub("<[^<>]*>", "", item) if isinstance(item, str) else item[0]):
            kept.append(item[size - MAX_REQUEST :] if isinstance(item, str) else item)
            size += context_size(kept[-1:])
    return msgspec.json.encode(kept[::-1]).decode()


def join(parts: list[Part], answers: list[Translation]) -> Translation:
    results = [
        part.result(answer) if part.request != part.text else answer
        for part, answer in zip(parts, answers, strict=True)
    ]
    if len(results) == 1:
        return results[0]
    segments, source_start, target_start = [], 0, 0
    for part, result in zip(parts, results, strict=True):
        segments += [
            replace(s, source_start=s.source_start + source_start, target_start=s.target_start + target_start)
            for s in result.segments
        ]
        source_start += len(part.text)
        target_start += len(result.text)
    models = {job: revision for result in results for job, revision in result.models.items()}
    return Translation("".join(result.text for result in results), segments, models)
