"""Automatic post-editing, and the HAN and APE paper's four cells."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from sacrebleu.metrics.bleu import BLEU

from postedit import Client, Segment, Suggestion, Translation
from postedit_workbench.evaluation.suggest import Table

TEST_SETS = "newstest2016", "newstest2014", "test20"  # for the four cells, round trips, and post_edit
_SAMPLES, _CALLERS = 1000, 16


def four_cells(client: Client, documents: list[list[tuple[str, str]]]) -> dict[str, str]:
    references, figures, first = [reference for document in documents for _, reference in document], {}, list[str]()
    for name, context in (("sentence-level", False), ("HAN", True)):
        texts = [[source for source, _ in document] for document in documents]
        drafts, edited = _translated(client, texts, context)
        first = first or drafts
        figures[name] = gain(drafts, first, references)
        figures[f"{name} and APE"] = gain(edited, first, references)
    share = np.mean([draft != own for draft, own in zip(drafts, edited, strict=True)])
    return figures | {"APE over HAN": f"{gain(edited, drafts, references)}; it edits {share:.1%} of the sentences"}


def round_trips(client: Client, documents: list[list[tuple[str, str]]]) -> dict[str, str]:
    """German documents, put into English by people, and back by our model."""
    drafts, edited = _translated(client, [[source for source, _ in document] for document in documents], True)
    return {"APE": gain(edited, drafts, [original for document in documents for _, original in document])}


def with_sources(client: Client, data: Path, split: str, part: slice = slice(None)) -> dict[str, str]:
    table = Table(data, split, part)
    targets, figures = [item.target for item in table.items], {"untouched": table.scores(table.drafts)}
    for name, sources in (("without sources", None), ("with sources", [item.source for item in table.items])):
        results = client.post_edit(targets, sources, estimate=False)
        edited = [table.edited(i, [[edit] for edit in _edits(result)], 1) for i, result in enumerate(results)]
        figures[name] = f"{table.scores(edited)}  {sum(bool(result.changes) for result in results)} sentences edited"
    return figures


def gain(targets: list[str], baseline: list[str], references: list[str]) -> str:
    """BLEU, and its gain with the 95% interval of a paired bootstrap (Koehn 2004)."""
    metric = BLEU()
    counts = [np.array(metric._extract_corpus_statistics(own, [references])) for own in (targets, baseline)]

    def scores(rows: np.typing.NDArray[np.int64]) -> list[float]:
        return [metric._compute_score_from_stats(own[rows].sum(axis=0).tolist()).score for own in counts]

    samples = np.random.default_rng(0).integers(len(references), size=(_SAMPLES, len(references)))
    low, high = np.percentile([ours - theirs for ours, theirs in map(scores, samples)], [2.5, 97.5])
    ours, theirs = scores(np.arange(len(references)))
    return f"BLEU {ours:.2f}" + f", {ours - theirs:+.2f} ({low:+.2f} to {high:+.2f})" * (targets is not baseline)


def _translated(client: Client, documents: list[list[str]], context: bool) -> tuple[list[str], list[str]]:
    """Each line before APE and after it. One run gives both, since `changes` can be undone."""

    def translate(lines: list[str]) -> list[Translation]:
        return client.translate(lines, document=True, context=context, estimate=False, align=False)

    with ThreadPoolExecutor(_CALLERS) as pool:
        results = [result for document in pool.map(translate, documents) for result in document]
    drafts = []
    for result in results:
        text = result.text
        for start, change in reversed([(s.target_start, change) for s in result.segments for change in s.changes]):
            text = text[: start + change.start] + change.old + text[start + change.end :]
        drafts.append(text)
    return drafts, [result.text for result in results]


def _edits(segment: Segment) -> list[Suggestion]:
    return [Suggestion(segment.target[c.start : c.end], 1, c.old_start, c.old_end) for c in segment.changes]
