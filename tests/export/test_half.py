"""The half-precision graphs of tiny models: on the GPU where there is one, and else with the CPU standing in."""

import ctypes
import math
import random
from types import SimpleNamespace

import numpy as np
import onnx
import onnxruntime
import pytest
import torch
from transformers import MarianMTModel, XLMRobertaForMaskedLM

import tiny
from parity import FP16_MAX, forced, watch_ranges
from postedit import InvalidInput
from postedit_ensemble.cuda import device
from postedit_ensemble.models import open_encoder, open_network
from postedit_ensemble.search.batch import Job
from postedit_ensemble.search.beam import Beam
from postedit_ensemble.search.decoder import Decoder, Sentence
from postedit_ensemble.search.engine import Engine
from postedit_ensemble.search.forced import Forced
from postedit_ensemble.search.layers import POSITIONS, Reading, positions_in
from postedit_ensemble.search.network import Marks
from postedit_ensemble.search.states import Trace
from postedit_export import translators
from postedit_export.graphs import half_graph, t5, xlmr
from postedit_export.graphs.half_network import HalfWriter
from postedit_export.train import reference
from postedit_export.weights import Weights

SOURCE, TARGET = np.random.default_rng(0).integers(3, 85, (2, 300)).tolist()


@pytest.fixture(scope="module")
def folder(tmp_path_factory, tiny_marian):
    """Each kind of model, and under `half` its export."""
    folder = tmp_path_factory.mktemp("half")
    base, dual = tiny.t5(folder / "t5"), tiny.dual_adapter(folder / "dual.safetensors")
    t5.export(base, None, folder / "half/t5", HalfWriter)
    t5.export(base, dual, folder / "half/dual", HalfWriter)
    t5.export(base, dual, folder / "int8/dual")
    translators.export(translators.resolve([str(tiny_marian)])[0], folder / "half/marian", HalfWriter)
    base, adapter = tiny.xlmr(folder / "xlmr")
    xlmr.export(base, adapter, folder / "half/xlmr", HalfWriter)
    xlmr.export_estimator(base, adapter, folder / "half/qe", HalfWriter)
    return folder


def test_t5_predicts_as_torch_does(folder):
    ours, theirs = forced(open_network(folder / "half/t5"), reference.translator(folder / "t5", None), SOURCE, TARGET)
    assert (ours - theirs).abs().max() < 0.02


def test_marian_predicts_as_torch_does(folder, tiny_marian):
    model = MarianMTModel.from_pretrained(tiny_marian)
    ours, theirs = forced(open_network(folder / "half/marian"), model, SOURCE, TARGET)
    assert (ours - theirs).abs().max() < 0.02


def test_a_t5_whose_stream_is_past_the_range_of_fp16_does_not_overflow(tmp_path, monkeypatch):
    t5.export(base := tiny.t5(tmp_path / "base", loudness=100_000), None, tmp_path / "half", HalfWriter)
    model, largest = reference.translator(base, None), watch_ranges(monkeypatch, tmp_path)
    added = []
    model.encoder.block[0].layer[1].DenseReluDense.register_forward_hook(lambda *call: added.append(call[2]))
    ours, theirs = forced(open_network(tmp_path / "half"), model, SOURCE[:40], TARGET[:40])
    assert max(largest.values()) < FP16_MAX < added[0].abs().max()
    assert (ours - theirs).abs().max() < 0.02


def test_the_dual_encoder_and_its_extra_columns_agree_with_int8(folder):
    found = []
    for kind in ("int8", "half"):
        decoder = Decoder(open_network(folder / kind / "dual"))
        marked = [Marks(TARGET[:size], [at % 6 for at in range(size)]) for size in (7, 30)]
        seats = [decoder.seat(Sentence(SOURCE[: len(m.tokens)], 1, 12, [88], m)) for m in marked]
        decoder.encode(seats)
        fed = [TARGET[:12], TARGET[:1]]
        found.append(decoder.feed([seat.rows[0] for seat in seats], fed, [[at // 2 for at in range(12)], [20]]))
    for int8, half in zip(*found, strict=True):
        assert np.abs(int8 - half).max() < 0.2


def test_searches_in_a_full_batch_score_as_torch_scores_their_results(folder):
    network, model = open_network(folder / "half/t5"), reference.translator(folder / "t5", None)
    rng, jobs = random.Random(0), []
    for _ in range(50):
        size = rng.randint(1, 12)
        search = rng.choice([Beam(1, size, 1), Beam(10, size, 1), Forced(TARGET[: size * size])])
        jobs.append(Job(rng.choices(SOURCE, k=rng.randint(1, 40)), search, math.inf, trace=Trace()))
    (engine := Engine(network, 2)).submit(jobs)
    engine.close()
    for job in jobs:
        result, is_forced = job.result.result(), isinstance(job.search, Forced)
        tokens = job.search.extras if is_forced else list(result.tokens)
        with torch.no_grad():
            theirs = model(torch.tensor([job.source]), labels=torch.tensor([tokens]))
        assert np.abs(job.trace.source - theirs.encoder_last_hidden_state[0].numpy()).max() < 0.03
        scores = theirs.logits[0, :, network.shortlist].log_softmax(1)
        own = scores[range(len(tokens)), np.searchsorted(network.shortlist, tokens)]
        if is_forced:
            assert np.abs(result - own.numpy()).max() < 0.02
        elif job.search.width > 1:  # a greedy search's scores are not normalized
            assert result.score == pytest.approx(float(own.sum()), abs=0.05)
        else:
            assert (scores.max(1).values - own).max() < 0.02


def test_xlmr_reads_predicts_and_estimates_as_torch_does(folder):
    encoder, model = open_encoder(folder / "half/xlmr"), XLMRobertaForMaskedLM.from_pretrained(folder / "xlmr")
    texts = [SOURCE[at : 2 * at + 1] for at in range(20)]  # more than TensorRT takes at once
    with torch.no_grad():
        theirs = [model(torch.tensor([text]), output_hidden_states=True) for text in texts]
    embedded, lengths = encoder.embed(np.concatenate(texts)), [len(text) for text in texts]
    for layers in (1, 2):
        states = encoder.whole(embedded, lengths, layers)
        assert np.abs(states - np.concatenate([own.hidden_states[layers][0] for own in theirs])).max() < 0.03

    columns = encoder.columns_with([70, 80])
    ours = torch.from_numpy(encoder.predict(states[-20:], columns)).log_softmax(1)[:, : len(columns)]
    assert (ours - theirs[-1].logits[0][:, columns].log_softmax(1)).abs().max() < 0.03

    reading, positions, cache = Reading.packed(lengths), positions_in(lengths), encoder.cache(len(embedded) + 1)
    assert np.abs(encoder.run(embedded, positions, cache, np.arange(len(embedded)), reading) - states).max() < 0.03
    last = Reading(reading.tables.copy(), reading.rows[-1:], reading.counts[-1:])  # again, against the cache
    last.tables[-1, 19] = spare = len(embedded)
    again = encoder.run(embedded[-1:], positions[-1:], cache, np.array([spare]), last)
    assert np.abs(again - states[-1]).max() < 0.03

    weight, bias = Weights(folder / "xlmr", folder / "xlmr/adapter.safetensors").affine("heads")
    logits = open_encoder(folder / "half/qe").heads(texts)[-1]
    assert np.abs(logits - (theirs[-1].hidden_states[-1][0].numpy() @ weight.T + bias)).max() < 0.3


@pytest.mark.parametrize(
    "graph",
    [
        *(f"dual/fp16/{name}" for name in ("encoder", "hypothesis_encoder", "decoder", "second_memory", "output")),
        *(f"marian/fp16/{name}" for name in ("encoder", "decoder")),
        *(f"xlmr/fp16/{name}" for name in ("encoder", "cached", "output")),
    ],
)
def test_tensorrt_builds_an_engine_for_texts_up_to_the_longest(folder, graph):
    profile = build_engine(folder / f"half/{graph}.onnx")
    assert all(largest[1] == POSITIONS for name, (*_, largest) in profile.items() if name == "embedded")


@pytest.fixture
def machine(monkeypatch):
    """Pretends to have a driver, a GPU and those providers."""

    def pretend(version, providers):
        driver = SimpleNamespace(cuInit=lambda _: 0, cuDeviceGet=lambda *_: 0)
        driver.cuDeviceGetName = lambda name, *_: setattr(name, "value", b"NVIDIA L4")
        driver.cuDriverGetVersion = lambda found: setattr(found._obj, "value", version)
        monkeypatch.setattr(device, "ctypes", SimpleNamespace(**vars(ctypes) | {"CDLL": lambda _: driver}))
        monkeypatch.setattr(onnxruntime, "get_available_providers", lambda: providers)
        for name in ("_gpu", "_obstacle"):
            monkeypatch.setattr(device, name, getattr(device, name).__wrapped__)

    monkeypatch.delenv("POSTEDIT_DEVICE", raising=False)
    return pretend


@pytest.mark.parametrize(
    ("version", "providers", "chosen", "line"),
    [
        (13_000, [device.CUDA], "cuda", "NVIDIA L4, in fp16"),
        (13_000, [], "cpu", "the CPU, in int8 (NVIDIA L4 needs postedit[gpu], without plain onnxruntime)"),
        (12_080, [device.CUDA], "cpu", "the CPU, in int8 (NVIDIA L4 needs a driver for CUDA 13)"),
    ],
)
def test_a_gpu_serves_if_it_can_and_else_is_told_what_it_needs(machine, tmp_path, version, providers, chosen, line):
    machine(version, providers)
    assert device.chosen(None) == chosen
    assert device.chosen("cpu") == "cpu"
    (tmp_path / "mt/1/en-de" / (device.GRAPHS if chosen == "cuda" else "")).mkdir(parents=True)
    assert device.serving(tmp_path) == line


def test_an_unknown_device_is_refused(monkeypatch):
    monkeypatch.setenv("POSTEDIT_DEVICE", "gpu")
    with pytest.raises(InvalidInput, match="must be cpu or cuda, not 'gpu'"):
        device.chosen(None)


def build_engine(path):
    """With TensorRT-RTX, the one edition that needs no GPU, and with the graph's own types."""
    trt = pytest.importorskip("tensorrt_rtx")
    builder = trt.Builder(logger := trt.Logger(trt.Logger.ERROR))
    network = builder.create_network(1 << int(trt.NetworkDefinitionCreationFlag.STRONGLY_TYPED))
    parser = trt.OnnxParser(network, logger)
    assert parser.parse_from_file(str(path)), parser.get_error(0).desc()
    shapes = {value.name: value.type.tensor_type.shape.dim for value in onnx.load(path).graph.input}
    profile = half_graph.profile({name: [d.dim_param or d.dim_value for d in dims] for name, dims in shapes.items()})
    config, bounds = builder.create_builder_config(), builder.create_optimization_profile()
    for name, own in profile.items():
        bounds.set_shape(name, *own)
    config.add_optimization_profile(bounds)
    assert builder.build_serialized_network(network, config).nbytes
    return profile
