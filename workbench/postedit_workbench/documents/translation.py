"""A document's units through the SDK."""

from collections.abc import Iterable
from typing import Unpack

from postedit import Client, InvalidInput, Segment, Translation
from postedit.async_client import TranslateOptions
from postedit_workbench.documents import tagged
from postedit_workbench.documents.model import Document, Target, base_language
from postedit_workbench.memory import recall


def languages(document: Document, source: str | None = None, target: str | None = None) -> tuple[str, str]:
    """Those asked for, or else the file's, or else English and German."""
    own = document.target_lang
    is_other = own and target and base_language(own) != base_language(target)
    if is_other and any(unit.target for unit in document.units):
        raise InvalidInput(f"it already holds translations into {own}, so it cannot take {target}")
    return source or document.source_lang or "en", target or own or "de"


def translate(
    client: Client, document: Document, memory: recall.Lookup | None = None, /, **options: Unpack[TranslateOptions]
) -> list[Translation | None]:
    """A unit that has a translation keeps it, and gets None. `memory` gives exact matches."""
    sources = {number: unit.source for number, unit in enumerate(document.units) if unit.target is None}
    results = {number: recall.whole(source, memory) for number, source in sources.items() if memory}
    rest = {number: source for number, source in sources.items() if not results.get(number)}
    options["format"], options["document"] = "xml", True
    for (number, source), result in zip(rest.items(), client.translate(list(rest.values()), **options), strict=True):
        results[number] = recall.applied(source, result, memory) if memory else result
    return [results.get(number) for number in range(len(document.units))]


def targets(results: Iterable[Translation | None]) -> list[Target | None]:
    return [
        Target(result.text, quality(result.segments), recalled=recall.is_recalled(result)) if result else None
        for result in results
    ]


def quality(segments: Iterable[Segment]) -> float | None:
    """The mean, in which each counts as much as its source has words."""
    scores = [(s.quality, len(tagged.plain(s.source).split()) or 1) for s in segments if s.quality is not None]
    return sum(score * words for score, words in scores) / sum(words for _, words in scores) if scores else None
