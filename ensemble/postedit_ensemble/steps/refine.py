"""The first step of refine: it checks the actions, and encodes them for the model."""

from pathlib import Path

from msgspec.structs import replace
from tokenizers import Tokenizer

from postedit import actions, wire
from postedit_ensemble.qe.scores import TRAINED_PAIR
from postedit_ensemble.refine.plan import Plan
from postedit_ensemble.refine.template import Spelling
from postedit_ensemble.steps import request
from postedit_ensemble.steps.formats import View, editable
from postedit_ensemble.steps.work import Message, Tensors
from postedit_ensemble.suggest.pieces import Pieces
from postedit_ensemble.text.terms import tagged_terms

MODEL_FOLDER = "refiner/1/en-de"
TOKENIZER_FILE, REVISION_FILE = "refiner/1/tokenizer.json", "refiner/1/revision.txt"


class Refinement(Message):
    plan: Plan
    source: str
    target: str  # in the caller's format
    options: wire.RefineOptions


def spelling_of(repository: Path) -> Spelling:
    return Spelling(Tokenizer.from_file(str(repository / TOKENIZER_FILE)))


class PrepareRefinement:
    def __init__(self, repository: Path) -> None:
        self._spelling, self._casing = spelling_of(repository), Pieces.of(repository).is_capital_by_place

    def __call__(self, inputs: Tensors, parameters: dict[str, object]) -> Tensors:
        options = wire.parse_options(parameters, wire.RefineOptions)
        request.check_pair(options, "refinement", TRAINED_PAIR)
        texts = request.texts(inputs)
        (source,), (target,), rejected = texts["source"], texts["target"], texts.get("rejected", [])
        wire.check_pairs([source], [target])
        wire.check_rejected(rejected)
        left, right = editable(source, options.source_lang, options), editable(target, options.target_lang, options)
        marks = [_in_plain(action, right) for action in actions.decode(texts["actions"][0], target)]
        terms = tagged_terms(left.text, request.glossary(inputs, options))
        plan = Plan.of(left.text, right.text, marks, rejected, options.adjust, self._spelling, self._casing, terms)
        return Refinement(request.deadline(options), plan, source, target, options).pack()


def _in_plain(action: actions.Action, view: View) -> actions.Action:
    if isinstance(action, actions.Insert):
        return replace(action, at=view.to_plain(action.at, action.at)[0])
    start, end = view.to_plain(action.start, action.end)
    moved = {"to": view.to_plain(action.to, action.to)[0]} if isinstance(action, actions.Move) else {}
    return replace(action, start=start, end=end, **moved)
