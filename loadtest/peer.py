"""CTranslate2 in int8, on the same checkpoint as ours. It runs in a process of its own."""

import json
import time
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import ctranslate2

from postedit_ensemble.mt import prompts
from postedit_ensemble.text.typography import plain
from postedit_export import builds
from postedit_export.bases import T5
from postedit_export.graphs import t5
from postedit_export.t5_tokens import t5_tokenizer
from postedit_export.translators import adapter_file


@dataclass(frozen=True)
class Layout:
    workers: int
    threads: int  # of each
    batch: int  # sentences; 0 for one call a sentence

    def __str__(self) -> str:
        return f"{self.workers} × {self.threads} threads" + (f", batches of {self.batch}" if self.batch else "")


def convert(model: str) -> Path:
    base, adapter = T5[model], adapter_file(model, None)

    def write(folder: Path) -> None:
        import torch

        from postedit_export.train import reference

        translator = reference.translator(base.fetch(), adapter)
        # The peer's int8 needs this as much as ours: without it, it loses half its BLEU.
        output, gain = map(torch.from_numpy, t5.output_layer(translator.shared.weight.detach().numpy()))
        translator.lm_head.weight = torch.nn.Parameter(output)
        translator.decoder.final_layer_norm.weight.data *= gain
        converter = ctranslate2.converters.TransformersConverter(str(base.fetch()))
        converter.load_model = lambda *_, **__: translator
        converter.convert(str(folder / "model"), quantization="int8")

    return builds.built(f"ctranslate2-{builds.digest([base.revision_with(adapter)])}", write) / "model"


def translate(model: str, layout: Layout, beam: int, sources: list[str]) -> tuple[float, list[str]]:
    """Seconds, tokenization included as it is for ours, and the targets."""
    translator, tokenizer, pieces = _load(model, layout.workers, layout.threads)
    ids, targets = {piece: token for token, piece in enumerate(pieces)}, []
    start = time.perf_counter()
    for batch in [sources] if layout.batch else [[source] for source in sources]:
        encoded = [tokenizer.encode(prompts.task("de") + plain(source)).ids for source in batch]
        results = translator.translate_batch(
            [[pieces[token] for token in tokens] for tokens in encoded],
            beam_size=beam,
            max_batch_size=layout.batch,
            max_decoding_length=2 * max(map(len, encoded)) + 12,
            disable_unk=True,
        )
        targets += [tokenizer.decode([ids[piece] for piece in result.hypotheses[0]]) for result in results]
    return time.perf_counter() - start, targets


@cache
def _load(model: str, workers: int, threads: int) -> tuple[Any, Any, list[str]]:
    folder = convert(model)
    translator = ctranslate2.Translator(str(folder), compute_type="int8", inter_threads=workers, intra_threads=threads)
    pieces = json.loads((folder / "shared_vocabulary.json").read_text(encoding="utf-8"))
    translator.translate_batch([pieces[100:120]] * 2 * workers, max_batch_size=1, max_decoding_length=20)  # warm-up
    return translator, t5_tokenizer(T5[model].fetch()), pieces
