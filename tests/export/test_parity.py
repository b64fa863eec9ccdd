"""Each export against its fp32 torch model. The real models are in int8, or in fp16 under POSTEDIT_DEVICE=cuda."""

import json
import math
import random

import numpy as np
import pytest
import torch
from transformers import MarianMTModel, MarianTokenizer

import tiny
from parity import forced
from postedit_ensemble.models import open_encoder, open_infiller, open_network
from postedit_ensemble.mt import prompts
from postedit_ensemble.mt.vocabulary import Vocabulary
from postedit_ensemble.qe.pairs import PairTokenizer
from postedit_ensemble.qe.scores import score
from postedit_ensemble.refine.template import Spelling
from postedit_ensemble.search.batch import Job
from postedit_ensemble.search.beam import Beam
from postedit_ensemble.search.decoder import Decoder, Sentence
from postedit_ensemble.search.engine import Engine
from postedit_ensemble.search.network import Marks, Network
from postedit_ensemble.steps import infill, qe, refine
from postedit_ensemble.suggest.blanks import blanks
from postedit_ensemble.suggest.pieces import MASK, Pieces
from postedit_ensemble.suggest.search import search
from postedit_export import pickled_weights, translators
from postedit_export.bases import T5, XLMR, XLMR_PIECES
from postedit_export.graphs import t5
from postedit_export.t5_tokens import t5_tokenizer
from postedit_export.train import reference, refine_data
from postedit_export.train.dual_encoder import DualEncoder
from postedit_export.train.suggest_data import Edit, Example
from postedit_export.weights import Weights
from postedit_workbench import session

PAIRS = [
    ("The doctor checked the heating in Austria.", "Die Ärztin prüfte die Heizung in Österreich."),
    ("We cannot open the shop before Tuesday, sadly.", "Leider können wir den Laden nicht vor Dienstag öffnen."),
    ("Kubernetes restarts the crashed sidecar.", "Kubernetes startet das abgestürzte Sidecar neu."),
    ("It was a long day and the night was short. " * 14, "Es war ein langer Tag und die Nacht war kurz. " * 14),
]


def divergence(ours, theirs):
    return float((theirs.exp() * (theirs - ours)).sum(1).mean())


@pytest.mark.parametrize(("name", "language"), [("t5-small", "de"), ("t5-small", "fr"), ("t5-base", "de")])
def test_t5_predicts_as_torch_does(name, language):
    folder = session.repository([name]) / f"mt/1/en-{language}"
    adapter = translators.adapter_file(name, None) if language == "de" else None
    network, vocabulary, model = (
        open_network(folder),
        Vocabulary(folder),
        reference.translator(T5[name].fetch(), adapter),
    )
    for source, target in PAIRS:
        ids = [*vocabulary.source(prompts.task(language) + source), 1]
        target = vocabulary.target(target) if adapter else model.generate(torch.tensor([ids]))[0, 1:].tolist()
        assert divergence(*forced(network, model, ids, target)) < 0.008


def test_t5_positions_match_at_every_distance(tmp_path):
    t5.export(base := tiny.t5(tmp_path / "base"), None, tmp_path / "int8")
    source, target = np.random.default_rng(0).integers(3, 90, (2, 300)).tolist()
    ours, theirs = forced(Network(tmp_path / "int8"), reference.translator(base, None), source, target)
    assert (ours - theirs).abs().max() < 0.15


def test_beam_search_finds_the_translations_of_transformers():
    base, adapter = T5["t5-small"].fetch(), translators.adapter_file("t5-small", None)
    vocabulary = Vocabulary(session.repository(["t5-small"]) / "mt/1/en-de")
    sources = [[*vocabulary.source(prompts.task("de") + sentence), 1] for sentence in tiny.sentences(40)]
    theirs = reference.search_fp32(base, adapter, sources, 4)
    greedy, beam = (
        sum(one == other[: len(one)] for one, other in zip(ours, theirs, strict=True))
        for ours in (reference.search_int8(base, adapter, sources, width) for width in (1, 4))
    )
    assert beam >= max(24, greedy + 1)  # int8 breaks near ties its own way


@pytest.mark.parametrize("activation", ["swish", "relu"])
def test_marian_tokenizes_predicts_and_searches_as_transformers_does(tmp_path, activation):
    base = tiny.marian(tmp_path / "base", activation)
    translators.resolve([str(base)])[0].export(tmp_path / "int8")
    network, vocabulary = Network(tmp_path / "int8"), Vocabulary(tmp_path / "int8")
    model, tokenizer = MarianMTModel.from_pretrained(base), MarianTokenizer.from_pretrained(base)
    engine, same = Engine(network, 1), 0
    for sentence in tiny.sentences(10):
        ids = [*vocabulary.source(sentence), vocabulary.card.end]
        assert ids == tokenizer(sentence).input_ids
        ours, theirs = forced(network, model, ids, ids[::-1])
        assert (ours - theirs).abs().max() < 0.12
        engine.submit([job := Job(ids, Beam(1, 6, vocabulary.card.end), math.inf)])
        banned = [tokenizer.unk_token_id, tokenizer.pad_token_id]
        written = model.generate(torch.tensor([ids]), max_new_tokens=6, suppress_tokens=banned)[0, 1:].tolist()
        same += list(job.result.result().tokens) == written
    engine.close()
    assert same >= 8


@pytest.mark.parametrize("zipped", [True, False])
def test_pickled_weights_are_read_without_torch(tmp_path, zipped):
    matrix = torch.randn(4, 6)
    tensors = {"whole": matrix, "tied": matrix, "view": matrix.T[1:], "half": torch.randn(3).half()}
    torch.save(tensors, tmp_path / "model.bin", _use_new_zipfile_serialization=zipped)
    loaded = pickled_weights.load(tmp_path / "model.bin")
    assert {name: array.tolist() for name, array in loaded.items()} == {n: t.tolist() for n, t in tensors.items()}


def test_a_pickle_that_names_anything_but_tensors_is_refused(tmp_path):
    torch.save({"weight": json.dumps}, tmp_path / "model.bin")
    with pytest.raises(Exception, match=r"json\.dumps, which is no plain tensor"):
        pickled_weights.load(tmp_path / "model.bin")


def test_suggestion_scores_as_torch_does():
    root = session.repository(None)
    pieces, ours = Pieces.of(root), open_infiller(root / infill.MODEL_FOLDER)
    theirs, differences = reference.suggester(translators.adapter_file("suggest", None)), []
    for (source, target), span in zip(PAIRS, [(4, 17), (22, 22), (23, 42)], strict=False):
        (blank,) = blanks(pieces, source, target, *span)
        opening = blank.opening
        for filling in sorted(search(ours, blank, 5), key=lambda f: f.log_probability)[-6:]:
            edit = Edit(len(opening) + 1 + len(blank.left), blank.old, list(filling.tokens))
            batch = [Example(opening + blank.target(blank.old or [MASK]), len(opening) - 1, [], [edit])]
            if edit.new:
                batch.append(Example(opening + blank.target([MASK] * len(edit.new)), len(opening) - 1, [edit], []))
            with torch.no_grad():
                tokens, length = theirs.losses(batch)
            differences += [filling.score + float(tokens.sum()), filling.length_score + float(length)]
    assert np.abs(differences).mean() < 0.25


def test_quality_estimation_scores_as_torch_does():
    encoder = open_encoder(session.repository(None) / qe.ENCODER_FOLDER)
    model = reference.estimator(translators.adapter_file("qe", None))
    tokenize = PairTokenizer(XLMR.file(XLMR_PIECES))
    for source, target in [*PAIRS, (PAIRS[0][0], PAIRS[1][1])]:
        pair = tokenize(source, target)
        ids = np.array([pair.windows[0].ids])
        with torch.no_grad():
            theirs = score(pair, list(model.logits(torch.from_numpy(ids)).numpy()))
        ours = score(pair, encoder.heads(ids))
        slack = 4 if len(pair.words) > 100 else 1  # on one sentence said 14 times, the model is undecided
        assert ours.hter == pytest.approx(theirs.hter, abs=0.04 * slack)
        assert np.abs(np.subtract(ours.words + ours.gaps, theirs.words + theirs.gaps)).mean() < 0.02 * slack


def test_the_dual_encoder_predicts_as_torch_does():
    base, adapter = T5["t5-small"].fetch(), translators.adapter_file("refine", None)
    model, spelling = DualEncoder(Weights(base, adapter)), Spelling(t5_tokenizer(base))
    decoder = Decoder(network := open_network(session.repository(None) / refine.MODEL_FOLDER))
    triplets = [(source, target.replace("n ", "m "), target) for source, target in PAIRS[:3]] * 3
    for batch in refine_data.batches(triplets, spelling, 1, random.Random(0)):
        source, tokens, marks, fed, places = (rows[0].tolist() for rows in batch[:5])
        decoder.encode([seat := decoder.seat(Sentence(source, 1, len(fed), (), Marks(tokens, marks)))])
        columns = [*network.shortlist, *seat.tokens]
        ours = torch.from_numpy(decoder.feed(seat.rows, [fed], [places])[0][:, : len(columns)])
        with torch.no_grad():
            theirs = model.states(*map(torch.from_numpy, batch[:5]))[0] @ model.embedding[columns].T
        assert divergence(ours.log_softmax(1)[batch.labelled], theirs.log_softmax(1)[batch.labelled]) < 0.01
