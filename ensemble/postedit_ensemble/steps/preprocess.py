"""The first step of translate and estimate: it checks the request, and splits and tokenizes text to translate."""

from pathlib import Path

from postedit import wire
from postedit.errors import InvalidInput
from postedit_ensemble.mt.vocabulary import Vocabulary, model_folders
from postedit_ensemble.qe.scores import TRAINED_PAIR
from postedit_ensemble.steps import request
from postedit_ensemble.steps.work import Document, Sentence, Tensors, Work
from postedit_ensemble.text.parts import parts_of
from postedit_ensemble.text.sentences import sentence_spans

LONGEST_PART = 100  # pieces; past this, models begin to drop clauses


class PrepareTranslation:
    def __init__(self, repository: Path) -> None:
        self._vocabularies = {pair: Vocabulary(folder) for pair, folder in model_folders(repository).items()}

    def __call__(self, inputs: Tensors, parameters: dict[str, object]) -> Tensors:
        options = wire.parse_options(parameters, wire.TranslateOptions)
        work = Work(request.deadline(options), [], options)
        vocabulary = self._vocabularies.get(options.pair)
        if vocabulary is None:
            raise InvalidInput(f"no model translates {options.pair}; this server has {', '.join(self._vocabularies)}")
        if (options.formality or "") not in vocabulary.card.prompts:
            raise InvalidInput(f"the model for {options.pair} was not trained to follow the option formality")
        for text in request.texts(inputs)["text"]:
            spans = sentence_spans(text, options.source_lang)
            sentences = [_sentence(text[start:end], start, vocabulary, options.formality) for start, end in spans]
            work.documents.append(Document(text, sentences))
        return work.pack()


def prepare_estimate(inputs: Tensors, parameters: dict[str, object]) -> Tensors:
    options = wire.parse_options(parameters, wire.Options)
    work = Work(request.deadline(options), [], wire.TranslateOptions(options.source_lang, options.target_lang))
    request.check_pair(options, "quality estimation", TRAINED_PAIR)
    texts = request.texts(inputs)
    wire.check_pairs(texts["source"], texts["target"])
    pairs = zip(texts["source"], texts["target"], strict=True)
    work.documents = [Document(source, [Sentence(source, target)]) for source, target in pairs]
    return work.pack()


def _sentence(source: str, start: int, vocabulary: Vocabulary, formality: str | None) -> Sentence:
    def fits(text: str) -> bool:
        short = len(text) < LONGEST_PART // 2
        return short or (len(text) < 8 * LONGEST_PART and len(vocabulary.source(text)) <= LONGEST_PART)

    parts = parts_of(source, vocabulary.alphabet, fits)
    tokens = [vocabulary.prompted(part.text, formality) for part in parts]
    return Sentence(source, source, start, parts, tokens, to_estimate=bool(parts))
