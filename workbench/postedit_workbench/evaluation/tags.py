"""Tags: whether all of them come through a translation, and whether they land on the right words."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from xml.parsers import expat

import regex

from postedit import Client, Link
from postedit_ensemble.markup import plain_texts, project
from postedit_ensemble.text.words import word_spans
from postedit_export.corpora import markup

# The sets that are translated, and those whose references the tags are projected onto.
SETS = {
    "dev": (("dev-eurlex",), ("dev-glossary", "dev-eurlex")),
    "test": (("test-eurlex", markup.SALESFORCE), ("test-glossary", markup.SALESFORCE)),
}

Pairs = Sequence[tuple[str, str]]


def evaluate(client: Client, data: Path, split: str, sample: int | None = None) -> dict[str, dict[str, str]]:
    """The figures of each set. A sample has at most that many segments, spread evenly over those that count."""
    translated, projected = SETS[split]
    figures: dict[str, dict[str, str]] = {name: {} for name in (*translated, *projected)}
    for name in translated:
        figures[name] |= integrity(client, [source for source, _ in _sample(markup.read(data, name), sample)])
    for name in projected:
        pairs = _sample([pair for pair in markup.read(data, name) if partial_tags(pair[0])], sample)
        figures[name] |= placement(pairs, align(client, pairs))
    return figures


def integrity(client: Client, sources: list[str]) -> dict[str, str]:
    results = client.translate(sources, format="xml", estimate=False)
    whole = sum(_has_same_tags(source, result.text) for source, result in zip(sources, results, strict=True))
    return {"well formed, with every tag once": f"{whole / len(sources):.2%} ({whole} of {len(sources)})"}


def align(client: Client, pairs: Pairs) -> list[list[Link]]:
    """The aligner sees no tag of either side."""
    sources = [plain_texts([(_as_styles(source), "en")], "xml")[0].text for source, _ in pairs]
    return client.align(sources, [_read(reference)[0] for _, reference in pairs])


def placement(pairs: Pairs, links: Sequence[Sequence[Link]]) -> dict[str, str]:
    """Each word counts once for each pair of tags around it. Tags that are spelt alike are not told apart."""
    right = found = wanted = exact = 0
    for (source, reference), own in zip(pairs, links, strict=True):
        tags, projected = partial_tags(source), project(_as_styles(source), _read(reference)[0], own, "xml", "en")
        ours, theirs = _tagged_words(projected, tags), _tagged_words(_as_styles(reference), tags)
        right, found, wanted = right + len(ours & theirs), found + len(ours), wanted + len(theirs)
        exact += ours == theirs
    return {
        "word F1 of the spans": f"{2 * right / max(1, found + wanted):.2%}",
        "precision, recall": f"{right / max(1, found):.2%}, {right / max(1, wanted):.2%}",
        "segments with every span right": f"{exact / max(1, len(pairs)):.2%} ({exact} of {len(pairs)})",
    }


def partial_tags(segment: str) -> set[str]:
    """Those that have some of the segment's words inside, and some outside."""
    text, spans = _read(_as_styles(segment))
    return {tag for tag, a, b in spans if _has_word(text[a:b]) and _has_word(text[:a] + text[b:])}


def _as_styles(segment: str) -> str:
    """Without its points, and with every pair as mere formatting, so that code and list items are projected too."""
    segment = regex.sub(r"</[^>]+>", "</g>", regex.sub(r"<[^>]+/>", "", segment))
    return regex.sub(r"<(\w+)", r'<g was="\1"', segment)


def _tagged_words(segment: str, tags: set[str]) -> set[tuple[str, int]]:
    text, spans = _read(segment)
    words = [(start, end) for start, end in word_spans(text) if _has_word(text[start:end])]
    return {
        (tag, index)
        for tag, a, b in spans
        for index, (start, end) in enumerate(words)
        if tag in tags and max(a, start) < min(b, end)
    }


def _read(fragment: str) -> tuple[str, list[tuple[str, int, int]]]:
    """Its text, and each element's tag and span, by a parser that is not ours."""
    parser, text, opened, spans = (
        expat.ParserCreate(),
        list[str](),
        list[tuple[str, int]](),
        list[tuple[str, int, int]](),
    )
    parser.StartElementHandler = lambda name, attributes: opened.append((f"{name} {attributes}", len(text)))
    parser.EndElementHandler = lambda _: spans.append((*opened.pop(), len(text)))
    parser.CharacterDataHandler = text.extend
    parser.Parse(f"<r>{fragment}</r>", True)
    return "".join(text), spans[:-1]


def _has_same_tags(source: str, target: str) -> bool:
    wanted = Counter(tag for tag, _, _ in _read(source)[1])
    try:
        return Counter(tag for tag, _, _ in _read(target)[1]) == wanted
    except expat.ExpatError:
        return False


def _has_word(text: str) -> bool:
    return any(map(str.isalnum, text))


def _sample(pairs: Pairs, size: int | None) -> Pairs:
    return [pairs[index * len(pairs) // size] for index in range(size)] if size and size < len(pairs) else pairs
