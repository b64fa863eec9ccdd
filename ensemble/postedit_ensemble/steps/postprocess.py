"""The last step of each ensemble that gives segments: back to the caller's format, words and offsets."""

from collections.abc import Iterable
from dataclasses import replace

import msgspec
import numpy as np
from numpy.typing import NDArray

from postedit.results import Alignment, Change, Link, Segment, Translation, Word
from postedit_ensemble import markup
from postedit_ensemble.steps import formats
from postedit_ensemble.steps.formats import Unmarked, View
from postedit_ensemble.steps.work import Document, Sentence, Tensors, Work
from postedit_ensemble.text.words import word_spans

_DIGITS = 4


def finish_translation(inputs: Tensors, _: dict[str, object]) -> Tensors:
    work = Work.unpack(inputs)
    results = [(_marked_translation if own.is_marked else _text_translation)(own, work) for own in work.documents]
    return {"translation": text_tensor(result.text.encode() for result in results), **_results(results, work)}


def finish_pairs(inputs: Tensors, _: dict[str, object]) -> Tensors:
    work = Work.unpack(inputs)
    segments = [_pair(document, work) for document in work.documents]
    return {
        "target": text_tensor(segment.target.encode() for segment in segments),
        "quality": np.array([segment.quality for segment in segments], np.float64),
        **_results(segments, work),
    }


def finish_alignment(inputs: Tensors, _: dict[str, object]) -> Tensors:
    work = Work.unpack(inputs)
    scores = [round(sentence.score, _DIGITS) for sentence in work.sentences]
    links = (_pair(document, work).alignment for document in work.documents)
    results = [Alignment(own, score, work.models) for own, score in zip(links, scores, strict=True)]
    return {"score": np.array(scores, np.float64), **_results(results, work)}


def _text_translation(document: Document, work: Work) -> Translation:
    pieces, segments, read, written = [], [], 0, 0
    for sentence in document.sentences:
        written += sentence.start - read
        pieces += [document.text[read : sentence.start], sentence.target]
        views = Unmarked(sentence.source), Unmarked(sentence.target)
        segment = _segment(sentence, sentence.source, sentence.target, *views, work)
        segments.append(replace(segment, source_start=sentence.start, target_start=written))
        read, written = sentence.start + len(sentence.source), written + len(sentence.target)
    return Translation("".join(pieces) + document.text[read:], segments, work.models)


def _marked_translation(document: Document, work: Work) -> Translation:
    marked, sentences = markup.parse(document.text, work.options.format, work.options.source_lang), document.sentences
    text, places = marked.write([sentence.target for sentence in sentences], [sentence.links for sentence in sentences])
    segments = []
    for sentence, source, target in zip(sentences, marked.sentences, places, strict=True):
        sides = document.text[source.start : source.end], text[target.start : target.end]
        segment = _segment(sentence, *sides, source.plain, target.plain, work)
        changes = _marked_changes(sentence.changes, target.plain)
        problems = [replace(problem, text=source.kept.get(problem.text, problem.text)) for problem in segment.problems]
        segment = replace(segment, changes=changes, problems=problems)
        segments.append(replace(segment, source_start=source.start, target_start=target.start))
    return Translation(text, segments, work.models)


def _marked_changes(changes: list[Change], view: View) -> list[Change]:
    """The draft is taken to be the marked target with the changes undone."""
    marked, shift = [], 0
    for change in changes:
        start, end = view.to_marked(change.start, change.end)
        marked.append(Change(start, end, start - shift, start - shift + len(change.old), change.old))
        shift += end - start - len(change.old)
    return marked


def _pair(document: Document, work: Work) -> Segment:
    sides = document.text, document.target
    return _segment(document.sentences[0], *sides, *formats.views(*sides, work.options), work)


def _segment(sentence: Sentence, source: str, target: str, left: View, right: View, work: Work) -> Segment:
    quality, words, gaps = None, list[Word](), []
    if scores := sentence.scores:
        quality = round(1 - scores.hter, _DIGITS)
        for span, error, gap in zip(word_spans(sentence.target), scores.words, scores.gaps, strict=False):
            start, end = right.to_marked(*span)
            if not words or start >= words[-1].end:  # what stands in for a tag is several signs
                words.append(Word(target[start:end], start, end, round(error, _DIGITS)))
                gaps.append(round(gap, _DIGITS))
        gaps.append(round(scores.gaps[-1], _DIGITS))
    links = sentence.links if work.options.align else []
    if not isinstance(left, Unmarked):
        links = [Link(left.to_marked(*link.source), right.to_marked(*link.target), link.weight) for link in links]
    return Segment(source, target, quality, words, gaps, sentence.problems, 0, 0, work.models, sentence.changes, links)


def _results(results: Iterable[object], work: Work) -> Tensors:
    """`sentences` is no output of the model: it is for the metrics."""
    return {"result": text_tensor(map(msgspec.json.encode, results)), "sentences": np.array(len(work.sentences))}


def text_tensor(items: Iterable[bytes]) -> NDArray[np.object_]:
    return np.array(list(items), dtype=object)
