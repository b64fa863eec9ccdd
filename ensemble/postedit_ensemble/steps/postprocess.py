"""The last step of translate, estimate and refine: back to text, words and offsets."""

from collections.abc import Iterable

import msgspec
import numpy as np
from numpy.typing import NDArray

from postedit.results import Segment, Translation, Word
from postedit_ensemble.steps.work import Document, Sentence, Tensors, Work
from postedit_ensemble.text.words import word_spans

_DIGITS = 4


def finish_translation(inputs: Tensors, _: dict[str, object]) -> Tensors:
    work = Work.unpack(inputs)
    results = [_translation(document, work.models) for document in work.documents]
    return {
        "translation": text_tensor(result.text.encode() for result in results),
        "result": text_tensor(map(msgspec.json.encode, results)),
    }


def finish_estimate(inputs: Tensors, _: dict[str, object]) -> Tensors:
    work = Work.unpack(inputs)
    segments = [_segment(sentence, 0, work.models) for sentence in work.sentences]
    return {
        "quality": np.array([segment.quality for segment in segments], np.float64),
        "result": text_tensor(map(msgspec.json.encode, segments)),
    }


def finish_refinement(inputs: Tensors, _: dict[str, object]) -> Tensors:
    work = Work.unpack(inputs)
    segments = [_segment(sentence, 0, work.models) for sentence in work.sentences]
    return {
        "refined": text_tensor(segment.target.encode() for segment in segments),
        "result": text_tensor(map(msgspec.json.encode, segments)),
    }


def _translation(document: Document, models: dict[str, str]) -> Translation:
    pieces, segments, read, written = [], [], 0, 0
    for sentence in document.sentences:
        written += sentence.start - read
        pieces += [document.text[read : sentence.start], sentence.target]
        segments.append(_segment(sentence, written, models))
        read, written = sentence.start + len(sentence.source), written + len(sentence.target)
    return Translation("".join(pieces) + document.text[read:], segments, models)


def _segment(sentence: Sentence, target_start: int, models: dict[str, str]) -> Segment:
    target, quality, words, gaps = sentence.target, None, [], []
    if scores := sentence.scores:
        quality, gaps = round(1 - scores.hter, _DIGITS), [round(gap, _DIGITS) for gap in scores.gaps]
        errors = zip(word_spans(target), scores.words, strict=True)
        words = [Word(target[start:end], start, end, round(error, _DIGITS)) for (start, end), error in errors]
    found = quality, words, gaps, sentence.problems
    return Segment(sentence.source, target, *found, sentence.start, target_start, models, sentence.changes)


def text_tensor(items: Iterable[bytes]) -> NDArray[np.object_]:
    return np.array(list(items), dtype=object)
