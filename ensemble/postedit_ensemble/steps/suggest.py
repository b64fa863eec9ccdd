"""The first and last steps of the suggest ensemble."""

from dataclasses import replace
from pathlib import Path

import msgspec

from postedit import wire
from postedit.glossary import Term
from postedit.results import Suggestion
from postedit_ensemble.qe.scores import TRAINED_PAIR
from postedit_ensemble.steps import request
from postedit_ensemble.steps.formats import editable, marked_suggestion
from postedit_ensemble.steps.postprocess import text_tensor
from postedit_ensemble.steps.work import Message, Tensors
from postedit_ensemble.suggest.blanks import Blank, blanks
from postedit_ensemble.suggest.fitting import Place
from postedit_ensemble.suggest.pieces import Pieces
from postedit_ensemble.suggest.ranking import short_list
from postedit_ensemble.suggest.search import Filling
from postedit_ensemble.text import terms

_COMPARED = 40  # the likeliest candidates, from which the list is chosen
_TERM = 4.0  # what a candidate's log-probability gains if it brings a missing term of the glossary


class Query(Message):
    source: str
    target: str  # in the caller's format
    options: wire.SuggestOptions
    blanks: list[Blank]
    terms: tuple[Term, ...]
    fillings: list[list[Filling]] = msgspec.field(default_factory=list)  # of each blank
    models: dict[str, str] = msgspec.field(default_factory=dict)


class PrepareQuery:
    def __init__(self, repository: Path) -> None:
        self._pieces = Pieces.of(repository)

    def __call__(self, inputs: Tensors, parameters: dict[str, object]) -> Tensors:
        options = wire.parse_options(parameters, wire.SuggestOptions)
        request.check_pair(options, "suggestion", TRAINED_PAIR)
        texts = request.texts(inputs)
        (source,), (target,) = texts["source"], texts["target"]
        wire.check_selection(source, target, options)
        source, shown = (
            editable(source, options.source_lang, options).text,
            editable(target, options.target_lang, options),
        )
        wanted = terms.tagged_terms(source, request.glossary(inputs, options))
        source = terms.rewritten(source, terms.missing(wanted, shown.text, "de"))  # which the model then copies
        found = blanks(self._pieces, source, shown.text, *shown.to_plain(options.start, options.end))
        return Query(request.deadline(options), source, target, options, found, wanted).pack()


class FinishQuery:
    def __init__(self, repository: Path) -> None:
        self._pieces = Pieces.of(repository)

    def __call__(self, inputs: Tensors, _: dict[str, object]) -> Tensors:
        query = Query.unpack(inputs)
        shown = editable(query.target, query.options.target_lang, query.options)
        target, candidates = shown.text, self._candidates(query, shown.text)
        start = min((candidate.start for candidate in candidates), default=0)
        end = max((candidate.end for candidate in candidates), default=0)
        texts = [target[start : c.start] + c.text + target[c.end : end] for c in candidates]
        chosen = short_list(texts, [candidate.score for candidate in candidates], query.options.k)
        suggestions = [
            marked_suggestion(replace(candidates[index], score=round(gain, 4)), query.target, shown)
            for index, gain in chosen
        ]
        return {"result": text_tensor([msgspec.json.encode(suggestions)])}

    def _candidates(self, query: Query, target: str) -> list[Suggestion]:
        """Distinct ones that fit their place and lose no term, each scored with its log-probability."""
        places = [Place(self._pieces, query.source, target, blank.span) for blank in query.blanks]
        lacking, found = terms.missing(query.terms, target, "de"), []
        for place, fillings in zip(places, query.fillings, strict=True):
            for filling in fillings:
                text = self._pieces.decode(filling.tokens)
                found.append((filling.log_probability + _TERM * any(terms.places(lacking, text, "de")), text, place))
        distinct: dict[str, Suggestion] = {}
        for score, text, place in sorted(found, key=lambda item: -item[0]):
            if len(distinct) < _COMPARED and (fitted := place.fitted(text)):
                candidate = Suggestion(fitted[0], score, *fitted[1], query.models)
                if not terms.loses(query.terms, target, edited := candidate.applied(target), "de"):
                    distinct.setdefault(edited, candidate)
        return list(distinct.values())
