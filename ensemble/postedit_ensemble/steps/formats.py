"""A pair's way from its format to the text that the models read, and back. Plain text is its own."""

from dataclasses import replace
from typing import Protocol

from rapidfuzz.distance import Postfix, Prefix

from postedit.results import Change, Suggestion
from postedit.wire import Options
from postedit_ensemble import markup
from postedit_ensemble.steps.work import Document, Sentence
from postedit_ensemble.text.words import Span


class View(Protocol):
    text: str

    def to_marked(self, start: int, end: int) -> Span: ...
    def to_plain(self, start: int, end: int) -> Span: ...


class Unmarked:
    def __init__(self, text: str) -> None:
        self.text = text

    def to_marked(self, start: int, end: int) -> Span:
        return start, end

    to_plain = to_marked

    def encode(self, edited: str) -> tuple[str, View]:
        return edited, Unmarked(edited)


def views(source: str, target: str, options: Options) -> tuple[View, View]:
    """Of both sides, with no tags."""
    if options.format == "text":
        return Unmarked(source), Unmarked(target)
    left, right = markup.plain_texts([(source, options.source_lang), (target, options.target_lang)], options.format)
    return left, right


def pair_document(source: str, target: str, options: Options) -> Document:
    plain_source, plain_target = views(source, target, options)
    return Document(source, [Sentence(plain_source.text, plain_target.text)], target=target)


def editable(text: str, language: str, options: Options) -> markup.Decoded | Unmarked:
    """With its tags in their places, as protected spans."""
    return Unmarked(text) if options.format == "text" else markup.Decoded(text, options.format, language)


def edited_document(source: str, target: str, edited: Sentence, options: Options) -> Document:
    """`edited` has what became of the `editable` target."""
    old = editable(target, options.target_lang, options)
    text, new = old.encode(edited.target)
    spans = [(new.to_marked(c.start, c.end), old.to_marked(c.old_start, c.old_end)) for c in edited.changes]
    document = pair_document(source, text, options)
    document.sentences[0].changes = [Change(*now, *was, target[slice(*was)]) for now, was in spans]
    document.sentences[0].problems = edited.problems
    return document


def marked_suggestion(suggestion: Suggestion, target: str, old: markup.Decoded | Unmarked) -> Suggestion:
    """`suggestion` is for the text of `old`, which is the `editable` target."""
    text, (start, end) = old.encode(suggestion.applied(old.text))[0], old.to_marked(suggestion.start, suggestion.end)
    start = Prefix.similarity(target[:start], text)
    after = Postfix.similarity(target[end:], text[start:])
    return replace(suggestion, text=text[start : len(text) - after], start=start, end=len(target) - after)
