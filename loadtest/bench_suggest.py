"""Times one suggestion at the client, through Triton, in turns with the paper's search in fp32 transformers.

The peer fills 1 to m masks, where m is as many mask counts as ours tries, with the same beam and all cores.
It batches every count and beam in each step, and runs its output layer only at the masks.
"""

import statistics
import time
from collections.abc import Callable
from functools import partial

import torch
import typer
from rich.table import Table
from transformers import XLMRobertaForMaskedLM

from postedit import Client, wire
from postedit_ensemble.suggest.blanks import blanks
from postedit_ensemble.suggest.pieces import MASK, PADDING, Pieces
from postedit_ensemble.suggest.search import COUNTS
from postedit_export.bases import XLMR, XLMR_PIECES
from postedit_workbench import server, session
from postedit_workbench.evaluation import suggest

_ROUNDS, _SPANS = 3, 10

Query = tuple[str, str, int, int]


def main(data: session.Data) -> None:
    gold = suggest.Table(data, "test20", slice(100))
    marked = zip(gold.items, gold.gold_marks(), strict=True)
    queries = [(item.source, item.target, *spans[0]) for item, spans in marked if spans][:_SPANS]
    model = XLMRobertaForMaskedLM.from_pretrained(XLMR.fetch()).eval()
    table = Table("", "milliseconds", "ratio", box=None)
    table.title = f"One suggestion: m = {COUNTS}, k = {wire.DEFAULT_K}, median of {_ROUNDS}"
    with (
        server.serve(session.repository(None)) as running,
        Client(running.grpc_url) as grpc,
        Client(running.http_url) as http,
    ):
        peer = partial(paper_search, model, Pieces(XLMR.file(XLMR_PIECES)))
        systems: dict[str, Callable[..., object]] = {"fp32 peer": peer, "gRPC": grpc.suggest, "HTTP": http.suggest}
        for system in systems.values():
            _seconds(system, queries[:1])  # warm-up
        rounds = [[_seconds(system, queries) for system in systems.values()] for _ in range(_ROUNDS)]
    medians = [statistics.median(seconds) for seconds in zip(*rounds, strict=True)]
    for name, seconds in zip(systems, medians, strict=True):
        table.add_row(name, f"{1000 * seconds:.0f}", f"{medians[0] / seconds:.1f}")
    session.results.print(table, width=100)


@torch.inference_mode()
def paper_search(model: XLMRobertaForMaskedLM, pieces: Pieces, *query: *Query) -> list[str]:
    blank, k = blanks(pieces, *query)[0], wire.DEFAULT_K
    beams: dict[int, list[tuple[float, list[int]]]] = {count: [(0.0, [])] for count in range(1, COUNTS + 1)}
    for step in range(COUNTS):
        live = [(count, *hypothesis) for count in beams if count > step for hypothesis in beams[count]]
        rows = [blank.opening + blank.target(ids + [MASK] * (count - step)) for count, _, ids in live]
        batch = torch.tensor([row + [PADDING] * (len(rows[-1]) - len(row)) for row in rows])
        states = model.roberta(batch, attention_mask=batch != PADDING).last_hidden_state
        best = model.lm_head(states[:, len(blank.opening) + 1 + len(blank.left) + step]).log_softmax(1).topk(k)
        grown: dict[int, list[tuple[float, list[int]]]] = {}
        for (count, score, ids), gains, tokens in zip(live, best.values.tolist(), best.indices.tolist(), strict=True):
            grown.setdefault(count, []).extend((score + g, [*ids, t]) for g, t in zip(gains, tokens, strict=True))
        beams |= {count: sorted(beam, reverse=True)[:k] for count, beam in grown.items()}
    return [pieces.decode(ids) for _, ids in sorted((h for beam in beams.values() for h in beam), reverse=True)[:k]]


def _seconds(system: Callable[..., object], queries: list[Query]) -> float:
    start = time.perf_counter()
    for query in queries:
        system(*query)
    return (time.perf_counter() - start) / len(queries)


if __name__ == "__main__":
    typer.run(main)
