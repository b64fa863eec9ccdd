"""CTranslate2, on the same checkpoint as ours."""

import json
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any

import ctranslate2

from loadtest.bench.layouts import Layout
from loadtest.bench.workloads import Item
from postedit_ensemble.mt import prompts
from postedit_ensemble.text.typography import plain
from postedit_export import builds
from postedit_export.bases import T5
from postedit_export.graphs import t5
from postedit_export.t5_tokens import t5_tokenizer
from postedit_export.translators import adapter_file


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


def translate(model: str, beam: int, layout: Layout, items: Sequence[Item]) -> list[str]:
    translator, tokenizer, pieces = _load(model, replace(layout, batch=0))
    encoded = [own.ids for own in tokenizer.encode_batch([prompts.task("de") + plain(item.source) for item in items])]
    results = translator.translate_batch(
        [[pieces[token] for token in tokens] for tokens in encoded],
        beam_size=beam,
        max_batch_size=layout.batch,
        batch_type="tokens",
        max_decoding_length=2 * max(map(len, encoded)) + 12,
        disable_unk=True,
    )
    return [tokenizer.decode(list(map(tokenizer.token_to_id, result.hypotheses[0]))) for result in results]


@lru_cache(1)
def _load(model: str, layout: Layout) -> tuple[Any, Any, list[str]]:
    folder = convert(model)
    translator = ctranslate2.Translator(
        str(folder),
        layout.device,
        compute_type=layout.precision,
        inter_threads=layout.workers,
        intra_threads=layout.threads,
    )
    pieces = json.loads((folder / "shared_vocabulary.json").read_text(encoding="utf-8"))
    translator.translate_batch([pieces[100:120]] * 2 * layout.workers, max_batch_size=1, max_decoding_length=4)
    return translator, t5_tokenizer(T5[model].fetch()), pieces
