"""The peers, in a process of their own, which alone imports them."""

import importlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from loadtest.bench.layouts import Layout
from loadtest.bench.workloads import Item


@dataclass(frozen=True)
class Peer:
    name: str
    function: str  # of this package; it takes the arguments, a layout and the items
    arguments: tuple[str | int, ...] = ()
    batch: int = 0  # tokens, from which the search for its layout starts
    sample: int | None = None  # of the first slice's items, for that search; with 0, it takes all the cores

    def precisions(self, device: str) -> list[str]:
        """T5 overflows fp16."""
        if self.function.startswith("fp32"):
            return ["fp32"]
        return ["int8", "int8_bfloat16", "bfloat16"] if device == "cuda" else ["int8"]

    def run(self, layout: Layout, items: Sequence[Item]) -> list[Any]:
        module, function = self.function.split(".")
        return list(
            getattr(importlib.import_module(f"{__package__}.{module}"), function)(*self.arguments, layout, items)
        )


def ctranslate2(model: str, beam: int = 1, batch: int = 1024) -> Peer:
    return Peer("CTranslate2", "ct2.translate", (model, beam), batch // beam)


ESTIMATOR = Peer("transformers", "fp32.estimate", batch=512, sample=48)
SUGGESTER = Peer("the paper's search", "fp32.suggest", sample=0)
