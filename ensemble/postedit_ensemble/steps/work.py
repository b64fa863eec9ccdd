"""What one step of an ensemble hands to the next, as JSON in a tensor."""

import time
from concurrent.futures import Future
from typing import Any, Protocol

import msgspec
import numpy as np
from numpy.typing import NDArray

from postedit.errors import InvalidInput, Timeout
from postedit.results import Problem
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
    to_estimate: bool = True
    problems: list[Problem] = []
    scores: Scores | None = None


class Document(msgspec.Struct, array_like=True):
    text: str
    sentences: list[Sentence]


class Work(msgspec.Struct):
    documents: list[Document]
    options: TranslateOptions
    deadline: float  # on the clock of time.time
    models: dict[str, str] = {}

    @property
    def sentences(self) -> list[Sentence]:
        return [sentence for document in self.documents for sentence in document.sentences]

    @property
    def pair(self) -> str:
        return f"{self.options.source_lang}-{self.options.target_lang}"

    @staticmethod
    def unpack(inputs: Tensors) -> "Work":
        try:
            return msgspec.json.decode(inputs["work"].item(), type=Work)
        except ValueError as error:
            raise InvalidInput(f"this step is for the ensembles to call: {error}") from None

    def pack(self) -> Tensors:
        return {"done": np.array([[msgspec.json.encode(self)]], dtype=object)}

    def check_deadline(self) -> None:
        if time.time() > self.deadline:
            raise Timeout("the deadline passed in the queue")
