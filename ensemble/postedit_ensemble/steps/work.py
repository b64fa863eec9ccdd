"""What one step of an ensemble hands to the next, as JSON in a tensor."""

from concurrent.futures import Future
from typing import Any, Protocol, Self

import msgspec
import numpy as np
from numpy.typing import NDArray

from postedit.errors import InvalidInput
from postedit.glossary import Term
from postedit.results import Change, Link, Problem
from postedit.wire import TranslateOptions
from postedit_ensemble.qe.scores import Scores
from postedit_ensemble.text.parts import Part

Tensors = dict[str, NDArray[Any]]


class Step(Protocol):
    def __call__(self, inputs: Tensors, parameters: dict[str, object], /) -> Tensors | Future[Tensors]: ...


class Sentence(msgspec.Struct, array_like=True):
    source: str
    target: str
    start: int = 0  # of the source, in its document
    parts: list[Part] = []
    tokens: list[list[int]] = []  # of each part
    has_words: bool = True  # else no model reads it
    problems: list[Problem] = []
    scores: Scores | None = None
    changes: list[Change] = []
    given: list[list[int]] | None = None  # the target's tokens for each part, where it is read and not translated
    score: float = 0.0  # their log-probability
    links: list[Link] = []
    terms: tuple[Term, ...] = ()  # of the glossary


class Document(msgspec.Struct, array_like=True):
    text: str
    sentences: list[Sentence]
    before: list[Sentence] = []  # its context, which is no part of the result
    target: str = ""  # of a pair, in the caller's format
    is_marked: bool = False  # its sentences are without their tags, which go back where the links say


class Message(msgspec.Struct):
    deadline: float  # on the clock of time.time

    @classmethod
    def unpack(cls, inputs: Tensors) -> Self:
        try:
            return msgspec.json.decode(inputs["work"].item(), type=cls)
        except ValueError as error:
            raise InvalidInput(f"this step is for the ensembles to call: {error}") from None

    def pack(self) -> Tensors:
        return {"done": np.array([[msgspec.json.encode(self)]], dtype=object)}


class Work(Message):
    documents: list[Document]
    options: TranslateOptions
    models: dict[str, str] = msgspec.field(default_factory=dict)
    to_repair: bool = False
    glossary: dict[str, str] = msgspec.field(default_factory=dict)  # what repair's own translations need

    @property
    def sentences(self) -> list[Sentence]:
        return [sentence for document in self.documents for sentence in document.sentences]

    @property
    def runs(self) -> list[list[Sentence]]:
        """The sentences that follow each other."""
        runs = [document.before + document.sentences for document in self.documents]
        return [[sentence for run in runs for sentence in run]] if self.options.document else runs
