"""The first step of each ensemble: it checks the request, and splits and tokenizes text to translate."""

import time
from pathlib import Path

from postedit import wire
from postedit.errors import InvalidInput
from postedit_ensemble.mt.vocabulary import Vocabulary, model_folders
from postedit_ensemble.qe.scores import TRAINED_PAIR
from postedit_ensemble.steps.work import Document, Sentence, Tensors, Work
from postedit_ensemble.text.parts import parts_of
from postedit_ensemble.text.sentences import sentence_spans

LONGEST_PART = 100  # pieces; past this, models begin to drop clauses
_NO_DEADLINE_MS = 24 * 3600 * 1000


class PrepareTranslation:
    def __init__(self, repository: Path) -> None:
        self._vocabularies = {pair: Vocabulary(folder) for pair, folder in model_folders(repository).items()}

    def __call__(self, inputs: Tensors, parameters: dict[str, object]) -> Tensors:
        options = wire.parse_options(parameters, wire.TranslateOptions)
        work = Work([], options, _deadline(options))
        vocabulary = self._vocabularies.get(work.pair)
        if vocabulary is None:
            raise InvalidInput(f"no model translates {work.pair}; this server has {', '.join(self._vocabularies)}")
        prompt = vocabulary.card.prompts.get(options.formality or "")
        if prompt is None:
            raise InvalidInput(f"the model for {work.pair} was not trained to follow the option formality")
        for text in _texts(inputs)["text"]:
            spans = sentence_spans(text, options.source_lang)
            sentences = [_sentence(text[start:end], start, vocabulary, prompt) for start, end in spans]
            work.documents.append(Document(text, sentences))
        return work.pack()


def prepare_estimate(inputs: Tensors, parameters: dict[str, object]) -> Tensors:
    options = wire.parse_options(parameters, wire.Options)
    work = Work([], wire.TranslateOptions(options.source_lang, options.target_lang), _deadline(options))
    if work.pair != TRAINED_PAIR:
        raise InvalidInput(f"quality estimation was trained for {TRAINED_PAIR} only, not for {work.pair}")
    texts = _texts(inputs)
    wire.check_pairs(texts["source"], texts["target"])
    pairs = zip(texts["source"], texts["target"], strict=True)
    work.documents = [Document(source, [Sentence(source, target)]) for source, target in pairs]
    return work.pack()


def _sentence(source: str, start: int, vocabulary: Vocabulary, prompt: list[int]) -> Sentence:
    def fits(text: str) -> bool:
        short = len(text) < LONGEST_PART // 2
        return short or (len(text) < 8 * LONGEST_PART and len(vocabulary.source(text)) <= LONGEST_PART)

    parts = parts_of(source, vocabulary.alphabet, fits)
    tokens = [[*prompt, *vocabulary.source(part.text), vocabulary.card.end] for part in parts]
    return Sentence(source, source, start, parts, tokens, to_estimate=bool(parts))


def _deadline(options: wire.Options) -> float:
    return time.time() + (options.timeout_ms or _NO_DEADLINE_MS) / 1000


def _texts(inputs: Tensors) -> dict[str, list[str]]:
    columns: dict[str, list[str]] = {name: [] for name in inputs}
    for name, tensor in inputs.items():
        if (count := tensor.size) > wire.MAX_ITEMS:
            raise InvalidInput(f"the request has {count:,} items; the limit is {wire.MAX_ITEMS:,}")
        items = tensor.ravel().tolist()
        for index, item in enumerate(items):
            try:
                columns[name].append(item.decode())
            except UnicodeDecodeError as error:
                label = wire.item_name(name, index, items)
                raise InvalidInput(f"{label} is not valid UTF-8, at byte {error.start}") from None
    if (size := sum(len(text) for texts in columns.values() for text in texts)) > wire.MAX_REQUEST:
        raise InvalidInput(f"the request has {size:,} characters; the limit is {wire.MAX_REQUEST:,}")
    return columns
