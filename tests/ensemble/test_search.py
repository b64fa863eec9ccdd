import contextlib
import math
import os
import random
import threading
import time

import numpy as np
import pytest

import tiny
from postedit import Timeout
from postedit_ensemble import runtime
from postedit_ensemble.search.batch import Job
from postedit_ensemble.search.beam import Beam, Options
from postedit_ensemble.search.decoder import Decoder, Sentence
from postedit_ensemble.search.engine import Engine
from postedit_ensemble.search.network import Network
from postedit_ensemble.search.states import Trace
from postedit_export.graphs import t5

END, A, B, C = range(4)
# Greedy search takes A, after which nothing is likely.
TABLE = {(): {A: 0.6, B: 0.39, C: 0.01}, (A,): {A: 0.34, B: 0.33, END: 0.33}, (B,): {END: 0.99, C: 0.01}}


def search(beam):
    def scores(row):
        return {t: math.log(p) for t, p in TABLE.get(beam.live[row].tokens, {END: 0.5, A: 0.3, C: 0.2}).items()}

    while beam.live:
        best = [list(scores(row).items())[: beam.breadth] for row in range(len(beam.live))]
        beam.advance(Options(best, lambda row, token: scores(row).get(token, -20)))
    return beam.result().tokens


class MustWriteC:
    tokens = (C,)

    def progress(self, written):
        return int(C in written)

    def wanted(self, written):
        return [] if C in written else [C]


def test_a_beam_finds_what_greedy_search_misses():
    assert search(Beam(1, 10, END)) == (A, A, END)
    assert search(Beam(2, 10, END)) == (B, END)


def test_a_constraint_is_met_before_the_end():
    *written, last = search(Beam(2, 10, END, MustWriteC()))
    assert C in written
    assert last == END


def test_a_search_that_runs_out_of_room_lacks_its_end():
    assert search(Beam(1, 2, END)) == (A, A)


@pytest.fixture(scope="module")
def network(tmp_path_factory):
    folder = tmp_path_factory.mktemp("t5")
    t5.export(tiny.t5(folder / "base"), None, folder / "int8")
    return Network(folder / "int8")


@pytest.fixture
def engine(network):
    engine = Engine(network, 2)
    yield engine
    engine.close()


def job(seed, deadline=math.inf):
    rng = random.Random(seed)
    return Job(
        rng.choices(range(3, 90), k=rng.randint(1, 120)),
        Beam(rng.choice([1, 1, 3, 10]), rng.randint(1, 40), 1),
        deadline,
    )


def test_searches_that_join_and_leave_a_full_batch_score_as_they_do_alone(engine):
    together = [job(seed) for seed in range(300)]
    engine.submit(together)
    for seed in range(0, 300, 5):
        engine.submit([alone := job(seed)])
        assert alone.result.result()[:2] == together[seed].result.result()[:2]


def test_an_expired_search_fails_alone(engine):
    late, fine = job(1, time.time() - 1), job(2)
    engine.submit([late, fine])
    assert isinstance(late.result.exception(), Timeout)
    assert fine.result.result().tokens


def test_a_search_that_raises_fails_alone_and_the_engine_goes_on(engine):
    class Broken(MustWriteC):
        def wanted(self, written):
            raise KeyError("broken")

    jobs = [job(seed) for seed in range(20)]
    engine.submit([broken := Job([5, 6], Beam(2, 9, 1, Broken()), math.inf), *jobs])
    assert isinstance(broken.result.exception(), KeyError)
    assert all(job.result.result().tokens for job in jobs)


def test_known_tokens_in_one_call_and_after_a_cut_give_the_same_logits(network):
    decoder, source, tokens = Decoder(network), [7, 8, 9, 1], [0, 11, 12, 13, 14]
    one, other = (decoder.seat(Sentence(source, rows=1, limit=9)) for _ in range(2))
    decoder.encode([one, other])
    stepwise = np.concatenate([decoder.feed(one.rows, [[token]])[0] for token in tokens])
    assert np.array_equal(decoder.feed(other.rows, [[0, 11, 50, 51]])[0][:2], stepwise[:2])
    decoder.cut(other, 2)
    assert np.array_equal(decoder.feed(other.rows, [tokens[2:]])[0], stepwise[2:])


class Watching(Beam):
    """Notes the priority of its thread, and holds that thread until it may go on."""

    def __init__(self):
        super().__init__(1, 3, 1)
        self.started, self.may_go_on = threading.Event(), threading.Event()

    def advance(self, options):
        self.niceness = os.getpriority(os.PRIO_PROCESS, threading.get_native_id())
        self.started.set()
        assert self.may_go_on.wait(60)
        super().advance(options)


def test_an_interactive_search_waits_for_no_bulk_work_and_has_the_higher_priority(network):
    bulk, interactive = (Job([5, 6, 1], Watching(), math.inf) for _ in range(2))
    with contextlib.closing(Engine(network, 1)) as engine:
        with runtime.handing_on(bulk=True):
            engine.submit([bulk])
        assert bulk.search.started.wait(60)
        interactive.search.may_go_on.set()
        engine.submit([interactive])
        answer = interactive.result.result(60)
        assert not bulk.result.done()
        bulk.search.may_go_on.set()
        assert bulk.result.result(60) == answer
    assert interactive.search.niceness == os.nice(0) < bulk.search.niceness


@pytest.mark.parametrize("noise", [0, 0.05, 1])
def test_guesses_save_steps_and_change_no_token_and_no_state(network, tmp_path, monkeypatch, noise):
    t5.export(tiny.t5(tmp_path / "base"), None, tmp_path / "int8")
    guesser = Network(tmp_path / "int8")
    embedding = guesser._tables["embedding"]
    embedding += np.random.default_rng(0).normal(0, noise * embedding.std(), embedding.shape)
    monkeypatch.setattr("postedit_ensemble.search.guesser._WORTH_MORE", 0)
    runs = []
    for network.guesser in (guesser, None):
        with contextlib.closing(Engine(network, 1)) as engine:
            found = []
            for seed in range(8):
                own = Job(job(seed).source, Beam(1, 1 + 4 * seed, 1), math.inf, trace=Trace())
                engine.submit([own])
                tokens = own.result.result().tokens
                found.append((tokens, own.trace.take(tokens).target.tolist()))
        runs.append((found, engine.steps))
    assert runs[0][0] == runs[1][0]
    assert noise == 1 or runs[0][1] < runs[1][1] / 2
