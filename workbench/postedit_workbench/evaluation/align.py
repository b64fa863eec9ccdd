"""Word alignment: the alignment error rate of Och and Ney (2003)."""

from collections.abc import Sequence

from postedit import SURE, Client, Link
from postedit_ensemble.text.words import Span
from postedit_export.corpora.alignments import Gold
from postedit_export.corpora.mlqe import detokenize


def evaluate(client: Client, items: list[Gold]) -> dict[str, str]:
    """The model is sent natural text, and a token is linked if a word that overlaps it is."""
    sources, targets = [detokenize(item.source)[0] for item in items], [detokenize(item.target)[0] for item in items]
    return figures(client.align(sources, targets), items)


def figures(results: Sequence[list[Link]], items: list[Gold]) -> dict[str, str]:
    found = [
        on_tokens(links, detokenize(item.source)[1], detokenize(item.target)[1])
        for links, item in zip(results, items, strict=True)
    ]
    sure = sum(len(own & item.sure) for own, item in zip(found, items, strict=True))
    possible = sum(len(own & item.possible) for own, item in zip(found, items, strict=True))
    ours, theirs = sum(map(len, found)), sum(len(item.sure) for item in items)
    return {
        "AER": f"{1 - (sure + possible) / (ours + theirs):.1%}",
        "precision": f"{possible / max(1, ours):.1%}",
        "recall": f"{sure / theirs:.1%}",
    }


def on_tokens(links: list[Link], source: list[Span], target: list[Span]) -> set[tuple[int, int]]:
    def under(span: Span, tokens: list[Span]) -> list[int]:
        return [index for index, (start, end) in enumerate(tokens) if start < span[1] and span[0] < end]

    sure = (link for link in links if link.weight >= SURE)
    return {(i, j) for link in sure for i in under(link.source, source) for j in under(link.target, target)}
