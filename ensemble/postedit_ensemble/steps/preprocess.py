"""The first step of translate, align, estimate and post_edit: it checks the request, and splits and tokenizes."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path

from postedit import wire
from postedit.errors import InvalidInput
from postedit.glossary import Glossary, Term
from postedit_ensemble import markup
from postedit_ensemble.context.han import SENTENCES
from postedit_ensemble.mt.vocabulary import Vocabulary
from postedit_ensemble.qe.scores import TRAINED_PAIR
from postedit_ensemble.steps import formats, request
from postedit_ensemble.steps.pairs import PerPair
from postedit_ensemble.steps.work import Document, Sentence, Tensors, Work
from postedit_ensemble.text.pairing import paired_parts
from postedit_ensemble.text.parts import parts_of
from postedit_ensemble.text.sentences import sentence_spans
from postedit_ensemble.text.terms import tagged_terms, terms_of

LONGEST_PART = 100  # pieces; past this, models begin to drop clauses
_LONGEST_PROMPT = 240  # pieces, with what a part's terms ask for


class PrepareTranslation:
    def __init__(self, repository: Path) -> None:
        self._vocabularies = PerPair(repository, Vocabulary)

    def __call__(self, inputs: Tensors, parameters: dict[str, object]) -> Tensors:
        options = wire.parse_options(parameters, wire.TranslateOptions)
        splitter, texts = self._splitter(options, request.glossary(inputs, options)), request.texts(inputs)["text"]
        documents = []
        for index, text in enumerate(texts):
            with wire.naming(wire.item_name("text", index, texts)):
                is_marked = markup.is_marked(text, options.format)
                documents.append(Document(text, splitter.sentences(text), is_marked=is_marked))
        return splitter.work(documents, inputs)

    def _splitter(self, options: wire.TranslateOptions, glossary: Glossary | None = None) -> "_Splitter":
        vocabulary = self._vocabularies[options.pair]
        if (options.formality or "") not in vocabulary.card.prompts:
            raise InvalidInput(f"the model for {options.pair} was not trained to follow the option formality")
        return _Splitter(vocabulary, options, glossary)


class PrepareAlignment(PrepareTranslation):
    def __call__(self, inputs: Tensors, parameters: dict[str, object]) -> Tensors:
        given = wire.parse_options(parameters, wire.Options)
        splitter = self._splitter(wire.translating(given, align=True, context="previous" in inputs, post_edit=False))
        documents = [formats.pair_document(*pair, given) for pair in request.pairs(inputs)]
        for document in documents:
            document.sentences = [splitter.pair(sentence.source, sentence.target) for sentence in document.sentences]
        return splitter.work(documents, inputs)


def prepare_estimate(inputs: Tensors, parameters: dict[str, object]) -> Tensors:
    options = wire.parse_options(parameters, wire.Options)
    request.check_pair(options, "quality estimation", TRAINED_PAIR)
    documents = [formats.pair_document(*pair, options) for pair in request.pairs(inputs)]
    return Work(request.deadline(options), documents, wire.translating(options)).pack()


def prepare_post_edit(inputs: Tensors, parameters: dict[str, object]) -> Tensors:
    options = wire.parse_options(parameters, wire.PostEditOptions)
    request.check_pair(options, "post-editing", TRAINED_PAIR)
    to_repair, glossary = "source" in inputs, request.glossary(inputs, options)
    glossary = glossary.of_targets if glossary and not to_repair else glossary

    def sentence(source: str, target: str) -> Sentence:
        sides = (source, options.source_lang), (target, options.target_lang)
        source, target = (formats.editable(*side, options).text for side in sides)
        return Sentence(source, target, terms=tagged_terms(source if to_repair else target, glossary))

    documents = [
        Document(source, [sentence(source, target)], target=target) for source, target in request.pairs(inputs)
    ]
    for document, previous in zip(documents[:1], request.previous(inputs, len(documents)), strict=False):
        document.before = [sentence("", item if isinstance(item, str) else item[1]) for item in previous[-1:]]
    steps = wire.translating(options, document=True, estimate=options.estimate and to_repair)
    needed = glossary.needed(own.sentences[0].source for own in documents) if glossary else {}
    return Work(request.deadline(options), documents, steps, to_repair=to_repair, glossary=needed).pack()


class _Splitter:
    def __init__(self, vocabulary: Vocabulary, options: wire.TranslateOptions, glossary: Glossary | None) -> None:
        self._vocabulary, self._options, self._glossary = vocabulary, options, glossary

    def work(self, documents: list[Document], inputs: Tensors) -> Tensors:
        """One more sentence than the context layers read is kept, since the post-editor reads the last one's target."""
        options, contexts = self._options, request.previous(inputs, len(documents))
        count = options.context * (SENTENCES * self._vocabulary.card.has_context + options.post_edit)
        for document, previous in zip(documents[: 1 if options.document else None], contexts, strict=False):
            document.before = [*islice((s for s in self._backwards(previous) if s.has_words), count)][::-1]
        return Work(request.deadline(options), documents, options).pack()

    def sentences(self, text: str) -> list[Sentence]:
        return [self._sentence(*found) for found in self._split(text)]

    def pair(self, source: str, target: str) -> Sentence:
        vocabulary, options = self._vocabulary, self._options
        found = paired_parts(source, target, (options.source_lang, options.target_lang), vocabulary.alphabet)
        tokens = [vocabulary.prompted(part.text, options.formality) for part, _ in found]
        given, has_words = [vocabulary.target(text) for _, text in found], any(part.has_words for part, _ in found)
        return Sentence(source, target, 0, [part for part, _ in found], tokens, has_words, given=given)

    def _split(self, text: str) -> list[tuple[str, int]]:
        options = self._options
        if not markup.is_marked(text, options.format):
            return [(text[start:end], start) for start, end in sentence_spans(text, options.source_lang)]
        return [
            (own.plain.text, own.start) for own in markup.parse(text, options.format, options.source_lang).sentences
        ]

    def _backwards(self, previous: wire.Previous) -> Iterator[Sentence]:
        for item in reversed(previous):
            if not isinstance(item, str):
                yield self.pair(*(view.text for view in formats.views(*item, self._options)))
                continue
            try:
                found = self._split(item)
            except InvalidInput:  # a segment's tags need not be balanced
                found = [(formats.views(item, "", self._options)[0].text, 0)]
            yield from (self._sentence(*own) for own in reversed(found))

    def _sentence(self, source: str, start: int) -> Sentence:
        vocabulary = self._vocabulary

        terms, formality = terms_of(source, self._glossary), self._options.formality

        def asked(text: str) -> tuple[Term, ...]:
            return (
                tuple(term for term in terms_of(text, self._glossary) if vocabulary.can_ask(text, term))
                if terms
                else ()
            )

        def fits(text: str) -> bool:
            if (
                terms
                and len(text) < 8 * LONGEST_PART
                and len(vocabulary.prompted(text, None, asked(text))) > _LONGEST_PROMPT
            ):
                return False
            short = len(text) < LONGEST_PART // 2
            return short or (len(text) < 8 * LONGEST_PART and len(vocabulary.source(text)) <= LONGEST_PART)

        parts = parts_of(source, vocabulary.alphabet, fits, [t for t in terms if not vocabulary.can_ask(source, t)])
        parts = [replace(part, terms=asked(part.text)) for part in parts] if terms else parts
        tokens = [vocabulary.prompted(part.text, formality, part.terms) for part in parts]
        return Sentence(source, source, start, parts, tokens, has_words=bool(parts), terms=terms)
