"""How a long text is split, a long list grouped into requests, and the results joined again."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from postedit.results import Translation
from postedit.wire import MAX_REQUEST

# Small enough that progress shows and the steps of an ensemble overlap; a few fill the server's batch.
REQUEST_CHARACTERS, REQUEST_ITEMS = 6000, 128

# The server ends a sentence at these whatever surrounds them, so cutting there changes no result.
_SAFE_CUT = re.compile(r"\n[ \t\r]*\n|(?<=[a-z]{4}[.!?])[ \t\r]*\n")
_FORCED_CUTS = [re.compile(rf"(?s).*{cut}") for cut in (r"\n", r"[a-z]{4}[.!?] (?=[A-Z])", r"[.!?;] ", r"\s")]
FENCE = re.compile(r"^[\ufeff \t>]*(?:```+[^`\n]*|~~~ ?\w*\r?)$", re.MULTILINE)  # opens or closes a block of code


def split(text: str) -> list[str]:
    """Parts that join to `text`, each within the server's limit."""
    parts: list[str] = []
    start = seen = fences = 0
    for cut in _SAFE_CUT.finditer(text):
        if cut.end() - start >= REQUEST_CHARACTERS:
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


def groups(sizes: Sequence[int]) -> list[list[int]]:
    """The items of each request. The longest come first, so that the server does not end on one alone."""
    requests: list[list[int]] = []
    filled = 0
    for index in sorted(range(len(sizes)), key=lambda index: -sizes[index]):
        if not requests or filled + sizes[index] > REQUEST_CHARACTERS or len(requests[-1]) == REQUEST_ITEMS:
            requests.append([])
            filled = 0
        requests[-1].append(index)
        filled += sizes[index]
    return requests


def join(parts: list[str], results: list[Translation]) -> Translation:
    if len(results) == 1:
        return results[0]
    segments, source_start, target_start = [], 0, 0
    for part, result in zip(parts, results, strict=True):
        segments += [
            replace(s, source_start=s.source_start + source_start, target_start=s.target_start + target_start)
            for s in result.segments
        ]
        source_start += len(part)
        target_start += len(result.text)
    models = {job: revision for result in results for job, revision in result.models.items()}
    return Translation("".join(result.text for result in results), segments, models)
