"""A model's export beside its torch original."""

import numpy as np
import onnx
import torch

from postedit_ensemble.cuda import sessions
from postedit_ensemble.search.decoder import Decoder, Sentence

FP16_MAX = float(np.finfo(np.float16).max)


def forced(network, model, source, target):
    """Both sides' log-probabilities after each token of the target, over the tokens that ours scores."""
    decoder, fed = Decoder(network), [network.shape.start, *target]
    seat = decoder.seat(Sentence(source, 1, len(fed)))
    decoder.encode([seat])
    tokens = [*network.shortlist, *seat.tokens]
    ours = torch.from_numpy(decoder.feed(seat.rows, [fed])[0][:, : len(tokens)])
    with torch.no_grad():
        theirs = model(torch.tensor([source]), decoder_input_ids=torch.tensor([fed])).logits[0][:, tokens]
    return ours.log_softmax(1), theirs.log_softmax(1)


def watch_ranges(monkeypatch, folder):
    """Has each graph that is opened from now on give out all its fp16 values, which are then truly rounded.

    ONNX Runtime's CPU provider would otherwise keep them in fp32, and hide an overflow. Gives a dict that is filled
    with the largest magnitude that each graph has held.
    """
    largest, original, run = {}, sessions._open, sessions.Session.run

    def exposing(path, _):
        model = onnx.load(path)
        outline = onnx.shape_inference.infer_shapes(model).graph.value_info
        # The bias that hides a key is large by design.
        masked = {node.input[0] for node in model.graph.node if node.op_type == "Softmax"}
        masked |= {node.output[0] for node in model.graph.node if node.op_type in ("Gather", "Transpose")}
        halves = [v for v in outline if v.type.tensor_type.elem_type == onnx.TensorProto.FLOAT16]
        model.graph.output.extend(value for value in halves if value.name not in masked)
        onnx.save(model, copy := folder / "watched.onnx")
        session = original(copy, None)
        session.name = f"{path.parents[1].name}/{path.stem}"
        return session

    def watched(self, *arguments):
        found, name = run(self, *arguments), self._session.name
        tops = [np.abs(x.astype(np.float32)).max() for x in found.values() if x.dtype == np.float16]
        largest[name] = float(np.max([largest.get(name, 0), *tops]))
        return {name: x for name, x in found.items() if x.dtype != np.float16}

    monkeypatch.setattr(sessions, "_open", exposing)
    monkeypatch.setattr(sessions.Session, "run", watched)
    return largest
