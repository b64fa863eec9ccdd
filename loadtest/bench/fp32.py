"""Our QE models, and the paper's search for suggestions, in fp32 transformers."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache

import numpy as np
import torch
from safetensors.numpy import load_file
from transformers import XLMRobertaForMaskedLM

from loadtest.bench.layouts import Layout
from loadtest.bench.workloads import Item
from postedit import wire
from postedit_ensemble.arrays import Floats
from postedit_ensemble.mt import prompts
from postedit_ensemble.qe.blend import HEADS, Blend
from postedit_ensemble.qe.likelihood import Likelihood
from postedit_ensemble.qe.pairs import PairTokenizer
from postedit_ensemble.qe.scores import score
from postedit_ensemble.suggest.blanks import blanks
from postedit_ensemble.suggest.pieces import MASK, PADDING, Pieces
from postedit_ensemble.suggest.search import COUNTS
from postedit_ensemble.text.typography import plain
from postedit_export.bases import T5, XLMR, XLMR_PIECES
from postedit_export.t5_tokens import t5_tokenizer
from postedit_export.train import reference
from postedit_export.translators import adapter_file

type Ids = list[int]


def estimate(layout: Layout, items: Sequence[Item]) -> list[float]:
    return _estimator(layout.device)(layout, items)


def suggest(layout: Layout, items: Sequence[Item]) -> list[str]:
    torch.set_num_threads(layout.threads)
    return [_paper_search(*_masked_model(layout.device), item) for item in items]


class _Estimator:
    """Like ours, it scores only the shortlist and the text's own pieces in its forced pass of t5-small."""

    def __init__(self, device: str) -> None:
        own, small, base = adapter_file("qe", None), adapter_file("t5-small", None), T5["t5-small"].fetch()
        self._device, self._encoder = device, reference.estimator(own).to(device)
        self._t5 = torch.nn.Module.to(reference.translator(base, small), device)
        self._pair, self._tokenizer = PairTokenizer(XLMR.file(XLMR_PIECES)), t5_tokenizer(base)
        self._blend = Blend([load_file(own)[head].tolist() for head in HEADS])
        self._shortlist = torch.tensor(load_file(small)["shortlist"].tolist(), device=device)
        self._output = self._t5.get_parameter("shared.weight").detach()
        self._listed = self._output[self._shortlist]

    def __call__(self, layout: Layout, items: Sequence[Item]) -> list[float]:
        pairs = [self._pair(item.source, item.draft) for item in items]
        sources = self._tokenizer.encode_batch([prompts.task("de") + plain(item.source) for item in items])
        targets = self._tokenizer.encode_batch([plain(item.draft) for item in items])
        logits = iter(_by_length(layout, self._logits, [[window.ids] for pair in pairs for window in pair.windows]))
        costs = _by_length(layout, self._costs, [[s.ids, t.ids] for s, t in zip(sources, targets, strict=True)])
        qualities = []
        for item, pair, target, own in zip(items, pairs, targets, costs, strict=True):
            likelihood = Likelihood([*target.offsets[:-1], (len(item.draft), len(item.draft) + 1)], own)
            scores = score(pair, [next(logits) for _ in pair.windows])
            qualities.append(1 - self._blend(scores, pair.words, likelihood).hter)
        return qualities

    @torch.inference_mode()
    def _logits(self, windows: Sequence[Ids]) -> list[Floats]:
        logits = self._encoder.logits(self._padded(windows, PADDING)).cpu().numpy()
        return [rows[: len(ids)] for ids, rows in zip(windows, logits, strict=True)]

    @torch.inference_mode()
    def _costs(self, sources: Sequence[Ids], targets: Sequence[Ids]) -> list[Floats]:
        source, target, read = self._padded(sources, 0), self._padded(targets, 0), self._t5.get_submodule
        memory = read("encoder")(source, attention_mask=source != 0).last_hidden_state
        states = read("decoder")(
            torch.nn.functional.pad(target[:, :-1], (1, 0)),
            encoder_hidden_states=memory,
            encoder_attention_mask=source != 0,
            use_cache=False,
        ).last_hidden_state[target != 0] * (memory.shape[-1] ** -0.5)  # [pieces, width]
        own = torch.cat([source[source != 0], target[target != 0]]).unique()
        extra = self._output[own[~torch.isin(own, self._shortlist)]]
        total = torch.cat([states @ self._listed.T, states @ extra.T], 1).logsumexp(1)
        costs = (total - (states * self._output[target[target != 0]]).sum(1)).clamp(min=0).cpu().numpy()
        return np.split(costs, np.cumsum([len(ids) for ids in targets])[:-1])

    def _padded(self, rows: Sequence[Ids], padding: int) -> torch.Tensor:
        width = max(map(len, rows))
        return torch.tensor([row + [padding] * (width - len(row)) for row in rows], device=self._device)


_estimator = cache(_Estimator)


def _by_length(layout: Layout, run: Callable[..., list[Floats]], rows: list[list[Ids]]) -> list[Floats]:
    """`run` gets a batch's columns."""
    sizes, batches = [sum(map(len, row)) for row in rows], list[list[int]]()
    for index in sorted(range(len(rows)), key=lambda index: -sizes[index]):
        if not batches or (len(batches[-1]) + 1) * sizes[batches[-1][0]] > layout.batch:
            batches.append([])
        batches[-1].append(index)
    with ThreadPoolExecutor(layout.workers, initializer=torch.set_num_threads, initargs=(layout.threads,)) as pool:
        results = pool.map(lambda batch: run(*zip(*(rows[index] for index in batch), strict=True)), batches)
        found = {i: own for batch, all in zip(batches, results, strict=True) for i, own in zip(batch, all, strict=True)}
    return [found[index] for index in range(len(rows))]


@cache
def _masked_model(device: str) -> tuple[XLMRobertaForMaskedLM, Pieces]:
    return XLMRobertaForMaskedLM.from_pretrained(XLMR.fetch()).eval().to(device), Pieces(XLMR.file(XLMR_PIECES))


@torch.inference_mode()
def _paper_search(model: XLMRobertaForMaskedLM, pieces: Pieces, item: Item) -> str:
    """Fills 1 to m masks, where m is as many counts as ours tries, with the same beam and the untuned model.

    It batches every count and beam in each step, and runs its output layer only at the masks.
    """
    blank, k = blanks(pieces, item.source, item.draft, *item.span)[0], wire.DEFAULT_K
    beams: dict[int, list[tuple[float, list[int]]]] = {count: [(0.0, [])] for count in range(1, COUNTS + 1)}
    for step in range(COUNTS):
        live = [(count, *hypothesis) for count in beams if count > step for hypothesis in beams[count]]
        rows = [blank.opening + blank.target(ids + [MASK] * (count - step)) for count, _, ids in live]
        batch = torch.tensor([row + [PADDING] * (len(rows[-1]) - len(row)) for row in rows], device=model.device)
        states = model.roberta(batch, attention_mask=batch != PADDING).last_hidden_state
        best = model.lm_head(states[:, len(blank.opening) + 1 + len(blank.left) + step]).log_softmax(1).topk(k)
        grown: dict[int, list[tuple[float, list[int]]]] = {}
        for (count, total, ids), gains, tokens in zip(live, best.values.tolist(), best.indices.tolist(), strict=True):
            grown.setdefault(count, []).extend((total + g, [*ids, t]) for g, t in zip(gains, tokens, strict=True))
        beams |= {count: sorted(beam, reverse=True)[:k] for count, beam in grown.items()}
    _, ids = max(hypothesis for beam in beams.values() for hypothesis in beam)
    return " ".join(f"{item.draft[: item.span[0]]} {pieces.decode(ids)} {item.draft[item.span[1] :]}".split())
