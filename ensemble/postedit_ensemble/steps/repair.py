"""The step that repairs targets with the help of their sources, through the other ensembles."""

import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from functools import partial

import msgspec

from postedit import batching
from postedit.results import Alignment, Segment, Translation
from postedit.wire import MAX_SIDE
from postedit_ensemble.ape.offers import Offer, expected_edits, offers, with_offers
from postedit_ensemble.runtime import cores
from postedit_ensemble.steps.formats import editable, edited_document
from postedit_ensemble.steps.pool import Pool
from postedit_ensemble.steps.postprocess import text_tensor
from postedit_ensemble.steps.work import Sentence, Tensors, Work
from postedit_ensemble.text.changes import changes_between

MAX_WAITING = 200  # requests

type Infer = Callable[[str, Tensors, dict[str, object]], Tensors]


class Repair:
    """An offer is taken if QE then expects fewer edits, and the translation model finds the target likelier too."""

    def __init__(self, infer: Infer) -> None:
        self._infer, self._callers = infer, Pool(2 * cores(), MAX_WAITING, "repairs")

    def __call__(self, inputs: Tensors, _: dict[str, object]) -> Tensors | Future[Tensors]:
        work = Work.unpack(inputs)
        return self._callers.map(self._repair, [work], work.deadline)[0] if work.to_repair else _finish(work)

    def close(self) -> None:
        self._callers.close()

    def _repair(self, work: Work) -> Tensors:
        sentences, ask = (
            [s for s in work.sentences if s.source.strip() and s.target.strip() and _fits(s)],
            partial(self._ask, work),
        )
        drafts = ask("estimate", Segment, source=[s.source for s in sentences], target=[s.target for s in sentences])
        seconds = ask("translate", Translation, text=[sentence.source for sentence in sentences])
        found = [(at, offer) for at, both in enumerate(zip(drafts, seconds, strict=True)) for offer in offers(*both)]
        sources = [drafts[at].source for at, _ in found]
        old, new = [drafts[at].target for at, _ in found], [offer.applied(drafts[at].target) for at, offer in found]
        estimates = ask("estimate", Segment, source=sources, target=new)
        scores = [read.score for read in ask("align", Alignment, source=sources * 2, target=old + new)]
        taken: dict[int, list[Offer]] = defaultdict(list)
        for (at, offer), estimate, before, after in zip(found, estimates, scores, scores[len(found) :], strict=False):
            if after > before and expected_edits(estimate) < expected_edits(drafts[at]):
                taken[at].append(offer)
        for at, own in taken.items():
            sentences[at].target = with_offers(sentences[at].target, own)
        work.models |= {job: second.models[job] for second in seconds[:1] for job in ("mt", "qe")}
        return _finish(work)

    def _ask[Result](self, work: Work, model: str, kind: type[Result], **columns: Sequence[str]) -> list[Result]:
        results = []
        for group in batching.runs([sum(map(len, item)) for item in zip(*columns.values(), strict=True)]):
            inputs = {name: text_tensor(texts[index].encode() for index in group) for name, texts in columns.items()}
            answer = self._infer(model, inputs, {"timeout_ms": max(1, int(1000 * (work.deadline - time.time())))})
            results += [msgspec.json.decode(item, type=kind) for item in answer["result"]]
        return results


def _fits(sentence: Sentence) -> bool:
    return max(len(sentence.source), len(sentence.target)) <= MAX_SIDE


def _finish(work: Work) -> Tensors:
    for at, (document, sentence) in enumerate(zip(work.documents, work.sentences, strict=True)):
        old, new = editable(document.target, work.options.target_lang, work.options).text, sentence.target
        sentence.changes = changes_between(old, (0, len(old)), new, (0, len(new)))
        work.documents[at] = edited_document(document.text, document.target, sentence, work.options)
    return work.pack()
