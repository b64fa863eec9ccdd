"""Document context: pronouns and genders that only the sentence before gives, with it, without, and with another."""

from collections import Counter
from collections.abc import Callable
from itertools import islice

import regex

from postedit import Client
from postedit_export.corpora import everyday as texts
from postedit_export.corpora.context import Contrast

_GENDERED = {"er", "ihn", "ihm", "sie", "ihr", "es"}

type Previous = list[list[str]] | None


def contrapro(client: Client, items: list[Contrast]) -> dict[str, str]:
    def contrastive(previous: Previous) -> list[bool]:
        rows = [(i, target) for i, item in enumerate(items) for target in (item.right, *item.wrong)]
        contexts = previous and [previous[i] for i, _ in rows]
        scores = iter(client.score([items[i].source for i, _ in rows], [target for _, target in rows], contexts))
        return [next(scores) > max(islice(scores, len(item.wrong))) for item in items]

    def generated(previous: Previous) -> list[bool]:
        targets = _translated(client, items, previous)
        return [_is_right(target, item, _GENDERED) for target, item in zip(targets, items, strict=True)]

    return {"contrastive": _compared(items, contrastive), "generated": _compared(items, generated)}


def geneval(client: Client, items: list[Contrast]) -> dict[str, str]:
    def generated(previous: Previous) -> list[bool]:
        return [
            _is_right(target, item) for target, item in zip(_translated(client, items, previous), items, strict=True)
        ]

    return {"accuracy": _compared(items, generated)}


def everyday(client: Client, settings: dict[str, bool]) -> dict[str, str]:
    items, figures = texts.read(), {}
    for name, context in settings.items():
        results = client.translate([f"{item.before} {item.source}" for item in items], context=context)
        targets = ([segment.target for segment in result.segments] for result in results)
        right = [texts.is_right(item, *own) for item, own in zip(items, targets, strict=True)]
        figures[name] = f"{sum(right)} of {len(right)}"
    return figures


def _compared(items: list[Contrast], right: Callable[[Previous], list[bool]]) -> str:
    own = [[item.before] for item in items]
    half = len(own) // 2 + 1
    contexts = {"alone": None, "in context": own, "in another document's": own[half:] + own[:half]}
    return ", ".join(f"{sum(right(previous)) / len(items):.1%} {name}" for name, previous in contexts.items())


def _translated(client: Client, items: list[Contrast], previous: Previous) -> list[str]:
    sources = [item.source for item in items]
    results = client.translate(sources, previous=previous, estimate=False, align=False)
    return [result.text for result in results]


def _is_right(target: str, item: Contrast, among: set[str] | None = None) -> bool:
    """It has a word that only the right translation has, and none that only a wrong one has."""
    right, found, *wrong = (_counted(text, among) for text in (item.right, target, *item.wrong))
    own, others = set().union(*(right - one for one in wrong)), set().union(*(one - right for one in wrong))
    return any(found[word] >= right[word] for word in own) and all(found[word] <= right[word] for word in others)


def _counted(text: str, among: set[str] | None) -> Counter[str]:
    """Pronouns are counted, since a sentence may have the same one for something else."""
    return (
        Counter(word for word in regex.findall(r"\pL+", text.lower()) if word in among)
        if among
        else Counter(_words(text))
    )


def _words(text: str) -> set[str]:
    return set(regex.findall(r"\pL+", text.lower()))
