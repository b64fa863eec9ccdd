"""The fp32 torch models that the int8 exports are held to."""

import math
import tempfile
from pathlib import Path

import torch
from transformers import T5ForConditionalGeneration, XLMRobertaForMaskedLM, XLMRobertaModel
from transformers.utils import logging

from postedit_ensemble.mt.translator import longest_target
from postedit_ensemble.runtime import cores
from postedit_ensemble.search.batch import Job
from postedit_ensemble.search.beam import Beam
from postedit_ensemble.search.engine import Engine
from postedit_ensemble.search.network import Network
from postedit_export.bases import XLMR
from postedit_export.graphs import t5, xlmr
from postedit_export.t5_tokens import FIRST_NEW, LETTERS, TEXT_PIECES
from postedit_export.train import loop
from postedit_export.train.qe import Estimator
from postedit_export.train.suggest import PACE, Suggester
from postedit_export.weights import Weights

_BATCH = 64

logging.set_verbosity_error()  # or each load lists the weights that it leaves out
logging.disable_progress_bar()


def translator(base: Path, adapter: Path | None) -> T5ForConditionalGeneration:
    model = T5ForConditionalGeneration.from_pretrained(base)
    _load(model, Weights(base, adapter))
    if adapter:  # what its training never scored
        unused = [
            2,
            *range(TEXT_PIECES, FIRST_NEW),
            *range(FIRST_NEW + len(LETTERS), model.config.vocab_size),
        ]
        model.generation_config.suppress_tokens = unused
    return model


def estimator(adapter: Path) -> Estimator:
    model = Estimator(XLMRobertaModel.from_pretrained(XLMR.fetch(), add_pooling_layer=False))
    _load(model, Weights(XLMR.fetch(), adapter))
    return model.eval()


def suggester(adapter: Path) -> Suggester:
    weights, base = Weights(XLMR.fetch(), adapter), XLMRobertaForMaskedLM.from_pretrained(XLMR.fetch())
    _load(base.roberta, weights, "roberta")
    model = Suggester(base, weights.adapter["shortlist"].tolist())
    for name in xlmr.SUGGESTION_HEADS:
        model.get_parameter(name).data = torch.from_numpy(weights[name]) / PACE.get(name, 1)
    return model.eval()


def search_fp32(base: Path, adapter: Path | None, sources: list[list[int]], beam: int) -> list[list[int]]:
    model = translator(base, adapter).to(loop.DEVICE)
    found: dict[int, list[int]] = {}
    order = sorted(range(len(sources)), key=lambda index: len(sources[index]))
    for at in range(0, len(order), _BATCH):
        ids = loop.padded([sources[index] for index in order[at : at + _BATCH]], 0)
        limit = longest_target(ids.shape[1])
        written = model.generate(
            ids, attention_mask=ids != 0, num_beams=beam, early_stopping=beam > 1, max_new_tokens=limit
        )
        found.update(zip(order[at:], written.tolist(), strict=False))
    return [found[index][1 : 1 + longest_target(len(source))] for index, source in enumerate(sources)]


def search_int8(base: Path, adapter: Path | None, sources: list[list[int]], beam: int) -> list[list[int]]:
    """The engine alone, with none of the splitting, masking and checking that the server does."""
    with tempfile.TemporaryDirectory() as folder:
        t5.export(base, adapter, Path(folder))
        network = Network(Path(folder))
        engine = Engine(network, cores())
        jobs = [Job(ids, Beam(beam, longest_target(len(ids)), network.shape.end), math.inf) for ids in sources]
        engine.submit(jobs)
        engine.close()
    return [list(job.result.result().tokens) for job in jobs]


def _load(model: torch.nn.Module, weights: Weights, prefix: str = "") -> None:
    for name, parameter in model.named_parameters(prefix):
        parameter.data.copy_(torch.from_numpy(weights[name]))
