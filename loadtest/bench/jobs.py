"""Each ensemble's call through the SDK, and the score of its outputs."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from sacrebleu import corpus_bleu
from sacrebleu.metrics.ter import TER

from loadtest.bench import workloads
from loadtest.bench.workloads import Item, Workload
from postedit import Client, Segment
from postedit.async_client import TranslateOptions
from postedit_ensemble.text.words import words_of
from postedit_workbench.evaluation import align

type Items = Sequence[Item]

BARE: TranslateOptions = {"context": False, "post_edit": False, "estimate": False, "align": False}


@dataclass(frozen=True)
class Job:
    what: str
    items: Workload
    ask: Callable[[Any, Items], Any]  # of either client
    read: Callable[[Items, Any], Sequence[Any]]  # the outputs in an answer
    score: Callable[[Items, Sequence[Any]], str]
    takes_lists: bool = True

    def calls(self, items: Items) -> list[Items]:
        return [items] if self.takes_lists else [[item] for item in items]


def sources(items: Items) -> list[str]:
    return [item.source for item in items]


def drafts(items: Items) -> list[str]:
    return [item.draft for item in items]


def translating(what: str, options: TranslateOptions) -> Job:
    return Job(
        what,
        workloads.sentences,
        lambda client, items: client.translate(sources(items), **options),
        lambda _, results: [result.text for result in results],
        lambda items, targets: f"BLEU {_bleu(items, targets)}",
    )


def refining(what: str, estimate: bool) -> Job:
    return Job(
        what,
        workloads.marked,
        lambda client, one: client.refine(one[0].source, one[0].draft, one[0].marks, estimate=estimate),
        lambda _, result: [result.target],
        _gain,
        takes_lists=False,
    )


def _bleu(items: Items, targets: Sequence[str]) -> str:
    return f"{corpus_bleu(targets, [[item.reference for item in items]]).score:.1f}"


def _gain(items: Items, targets: Sequence[str]) -> str:
    return f"BLEU {_bleu(items, drafts(items))} → {_bleu(items, targets)}"


def _pearson(items: Items, qualities: Sequence[float]) -> str:
    ter, texts = TER(), ([" ".join(words_of(text)) for text in (item.draft, item.reference)] for item in items)
    hters = [min(100, ter.sentence_score(draft, [post_edit]).score) for draft, post_edit in texts]
    return f"Pearson {-np.corrcoef(qualities, hters)[0, 1]:.3f}"


def _estimate_and_align(client: Client, items: Items) -> list[Segment]:
    client.align(sources(items), drafts(items))
    return client.estimate(sources(items), drafts(items))


TRANSLATE = translating("bare translation", BARE)
DEFAULTS = translating("a document with every default", {"document": True})
TEXTS = translating("texts without QE or alignment", {"estimate": False, "align": False})
ESTIMATE = Job(
    "estimates",
    workloads.drafts,
    lambda client, items: client.estimate(sources(items), drafts(items)),
    lambda _, segments: [segment.quality for segment in segments],
    _pearson,
)
REVIEW = replace(ESTIMATE, what="estimates and links", ask=_estimate_and_align)  # what the workbench does with a target
SUGGEST = Job(
    "suggestions",
    workloads.marked,
    lambda client, one: client.suggest(one[0].source, one[0].draft, *one[0].span),
    lambda one, offers: [offers[0].applied(one[0].draft) if offers else one[0].draft],
    _gain,
    takes_lists=False,
)
REFINE = refining("refinements with QE", estimate=True)
POST_EDIT = Job(
    "post-edits with sources",
    workloads.drafts,
    lambda client, items: client.post_edit(drafts(items), sources(items)),
    lambda _, segments: [segment.target for segment in segments],
    _gain,
)
ALIGN = Job(
    "alignments",
    workloads.aligned,
    lambda client, items: client.align(sources(items), drafts(items)),
    lambda _, links: links,
    lambda items, links: f"AER {align.figures(links, [item.gold for item in items if item.gold])['AER']}",
)
ENSEMBLES = DEFAULTS, ESTIMATE, SUGGEST, REFINE, POST_EDIT, ALIGN
