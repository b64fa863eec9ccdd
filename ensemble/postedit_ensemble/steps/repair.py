"""The step that repairs targets with the help of their sources, through the other ensembles."""

import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future

import msgspec

from postedit import batching
from postedit.results import Alignment, Segment, Translation
from postedit.wire import MAX_SIDE
from postedit_ensemble.ape.offers import is_gain, offers, with_offers
from postedit_ensemble.ape.terms import term_offers
from postedit_ensemble.qe.scores import Scores
from postedit_ensemble.runtime import cores
from postedit_ensemble.steps.formats import editable, edited_document
from postedit_ensemble.steps.pool import Pool
from postedit_ensemble.steps.postprocess import text_tensor
from postedit_ensemble.steps.work import Sentence, Tensors, Work
from postedit_ensemble.text import terms
from postedit_ensemble.text.changes import changes_between

type Infer = Callable[[str, Tensors, dict[str, object]], Tensors]


class Repair:
    """An offer is taken if QE finds it a gain, and the translation model finds the target likelier too.

    One that brings a missing term is always taken.
    """

    def __init__(self, infer: Infer) -> None:
        self._infer, self._callers = infer, Pool(2 * cores())

    def __call__(self, inputs: Tensors, _: dict[str, object]) -> Tensors | Future[Tensors]:
        work = Work.unpack(inputs)
        return self._callers.map(self._repair, [work], work.deadline)[0] if work.to_repair else _finish(work)

    def close(self) -> None:
        self._callers.close()

    def _repair(self, work: Work) -> Tensors:
        sentences = [s for s in work.sentences if s.source.strip() and s.target.strip() and _fits(s)]
        pairs = {"source": [s.source for s in sentences], "target": [s.target for s in sentences]}
        drafts, read = self._ask(work, "estimate", Segment, **pairs), self._ask(work, "align", Alignment, **pairs)
        seconds = self._ask(work, "translate", Translation, text=pairs["source"])
        found = [
            (at, offer)
            for at, own in enumerate(drafts)
            for offer in offers(own, read[at].links, seconds[at])
            if not terms.loses(sentences[at].terms, own.target, offer.applied(own.target), "de")
        ]
        pairs = {
            "source": [drafts[at].source for at, _ in found],
            "target": [o.applied(drafts[at].target) for at, o in found],
        }
        estimates = self._ask(work, "estimate", Segment, **pairs)
        judged = zip(found, estimates, self._ask(work, "align", Alignment, **pairs), strict=True)
        taken = [[*term_offers(own, read[at].links, seconds[at], sentences[at].terms)] for at, own in enumerate(drafts)]
        for (at, offer), estimate, reading in judged:
            if reading.score > read[at].score and is_gain(drafts[at], offer, estimate):
                taken[at].append(offer)
        for sentence, own in zip(sentences, taken, strict=True):
            sentence.target = with_offers(sentence.target, own)
        work.models |= {job: second.models[job] for second in seconds[:1] for job in ("mt", "qe")}
        return _finish(work, [*drafts, *estimates] * work.options.estimate)

    def _ask[Result](self, work: Work, model: str, kind: type[Result], **columns: Sequence[str]) -> list[Result]:
        results = []
        for group in batching.runs([sum(map(len, item)) for item in zip(*columns.values(), strict=True)]):
            inputs = {name: text_tensor(texts[index].encode() for index in group) for name, texts in columns.items()}
            if work.glossary and model == "translate":
                inputs["glossary"] = text_tensor([msgspec.json.encode(work.glossary)])
            answer = self._infer(model, inputs, {"timeout_ms": max(1, int(1000 * (work.deadline - time.time())))})
            results += [msgspec.json.decode(item, type=kind) for item in answer["result"]]
        return results


def _fits(sentence: Sentence) -> bool:
    return max(len(sentence.source), len(sentence.target)) <= MAX_SIDE


def _finish(work: Work, estimated: Sequence[Segment] = ()) -> Tensors:
    """A pair that has been estimated keeps its scores, so that the next step need not."""
    known = {(own.source, own.target): own for own in estimated}
    for at, (document, sentence) in enumerate(zip(work.documents, work.sentences, strict=True)):
        old, new = editable(document.target, work.options.target_lang, work.options).text, sentence.target
        sentence.changes = changes_between(old, (0, len(old)), new, (0, len(new)))
        sentence.problems = terms.problems(sentence.terms, new, "de")
        work.documents[at] = edited_document(document.text, document.target, sentence, work.options)
        (plain,) = work.documents[at].sentences
        if (own := known.get((plain.source, plain.target))) and own.quality is not None:
            plain.scores = Scores(1 - own.quality, [word.error for word in own.words], own.gaps)
    return work.pack()
