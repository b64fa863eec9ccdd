"""`postedit serve` under overload and faults, with tiny models on the real Triton."""

import asyncio
import contextlib
import fcntl
import os
import re
import shutil
import signal
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from unittest.mock import Mock

import psutil
import pytest

import standin
from loadtest import limits, stress
from loadtest.served import request
from postedit import Client, Overloaded, Timeout, Unavailable
from postedit_ensemble import workspace
from postedit_ensemble.admission import BOUNDS
from postedit_ensemble.runtime import cores
from postedit_workbench import learned, supervisor
from tests.workbench.web.serving import until

BULK = " " + "x" * 5000


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return tmp_path_factory.mktemp("home")


@pytest.fixture(scope="module")
def models(home):
    return standin.repository(home / "models")


@pytest.fixture(scope="module")
def served(home, models):
    with standin.serve(models, XDG_DATA_HOME=str(home)) as served:
        yield served


@pytest.fixture
def impatient(served):
    with Client(served.urls[0], retries=0, timeout=120) as client:
        yield client


def metric(served, series):
    found = re.search(rf"(?m)^postedit_{re.escape(series)} (.+)", request(served.ports.metrics, "/metrics")[1].decode())
    return float(found[1]) if found else None


def holds(served, requests):
    until(lambda: metric(served, 'queue_requests{feature="translate"}') == requests)


def shared_memory(served):
    prefix = re.search(r"prefix-name=(\S+)", " ".join(served.processes()["tritonserver"].cmdline()))[1]
    assert len(list(Path("/dev/shm").glob(f"{prefix}*"))) > 1
    return lambda: list(Path("/dev/shm").glob(f"{prefix}*"))


def test_a_full_lane_refuses_at_once_and_spares_the_others_and_what_it_has_admitted(served, impatient, tmp_path):
    gate, admitted = tmp_path / "gate", []
    with ThreadPoolExecutor(64) as threads, Client(served.urls[1]) as patient:
        try:
            while (metric(served, 'queue_seconds{lane="bulk"}') or 0) < BOUNDS["bulk"]:
                admitted.append(threads.submit(impatient.translate, f"{gate}{BULK * cores()} nested"))
                holds(served, len(admitted))
            with pytest.raises(Overloaded, match="seconds of bulk work are waiting"):
                impatient.translate(BULK)
            assert impatient.translate("short").text == "SHORT"
            waiting = threads.submit(patient.translate, [BULK] * 3)
            until(lambda: metric(served, 'requests_total{feature="translate",outcome="refused"}') >= 4)
        finally:
            gate.touch()
        assert all(call.result().text.endswith("NESTED") for call in admitted)
        assert [result.text for result in waiting.result()] == [BULK.upper()] * 3
    answered = len(admitted) + 4
    until(lambda: metric(served, 'requests_total{feature="translate",outcome="answered"}') == answered)
    until(lambda: metric(served, 'request_seconds_bucket{feature="translate",lane="bulk",le="+Inf"}') == answered - 1)
    until(lambda: metric(served, 'queue_seconds{lane="bulk"}') == 0)


def test_work_that_was_given_up_is_dropped_and_holds_no_room(served, impatient, tmp_path):
    for url in served.urls:
        with Client(url) as client, pytest.raises(Timeout):
            client.translate(f"{tmp_path}/gate", timeout=0.5)
    (tmp_path / "gate").touch()
    until(lambda: metric(served, 'requests_total{feature="translate",outcome="expired"}'))
    until(lambda: metric(served, 'queue_seconds{lane="short"}') == 0)


def test_learned_models_come_and_go_without_a_dropped_request(served, home, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(home))
    answers, stop, before = ["A"], threading.Event(), served.processes()

    def ask(url):
        with Client(url, retries=0, timeout=120) as client:
            while not stop.is_set():
                answers.append(client.translate("a").text)

    def install(name, mark):
        (tmp_path / "where").write_text(str(standin.repository(tmp_path / name, mark)), encoding="utf-8")
        learned.install([tmp_path / "where"], name)

    with ThreadPoolExecutor(3) as threads, Client(served.urls[0], retries=0) as client:
        askers = [threads.submit(ask, url) for url in served.urls]
        slow = threads.submit(client.translate, f"{tmp_path}/gate")
        try:
            install("learned", "!")
            until(lambda: answers[-1] == "A!")
            (tmp_path / "gate").touch()
            assert slow.result().text.endswith("GATE")  # from the model that had it
            install("broken", None)
            until(lambda: "since mt failed to load" in served.said)
            assert client.translate("a").text == "A!"
            learned.go_back(), learned.go_back()
            until(lambda: answers[-1] == "A")
        finally:
            stop.set()
            (tmp_path / "gate").touch()
    assert [asker.result() for asker in askers] == [None, None]
    assert set(answers) == {"A", "A!"}
    assert {name for name, process in served.processes().items() if process != before[name]} == {"mt"}


@pytest.mark.parametrize(("victim", "message"), [("mt", "the model mt died"), ("tritonserver", "Triton was killed")])
def test_a_dead_process_fails_its_requests_and_is_replaced(served, impatient, tmp_path, victim, message):
    left, log = shared_memory(served), served.log
    file = log.stat().st_ino
    with ThreadPoolExecutor(1) as threads:
        call = threads.submit(impatient.translate, f"{tmp_path}/never")
        until((tmp_path / "never.awaited").exists)
        served.processes()[victim].kill()
        assert isinstance(call.exception(), Unavailable)
    assert not served.is_ready()
    until(served.is_ready)
    until(lambda: impatient_answer(impatient) == "BACK")
    assert message in served.said
    assert served.log == log and Path(f"{log}.1").stat().st_ino == file
    assert not left()


@pytest.mark.parametrize(("victim", "name"), [("mt", "the model mt"), ("tritonserver", "Triton")])
def test_a_process_that_hangs_is_replaced_and_a_pause_of_the_whole_server_is_no_hang(models, victim, name):
    with standin.serve(models, SILENT_SECONDS="3") as served, Client(served.urls[0], retries=0) as client:
        everything = [psutil.Process(served.process.pid), *served.processes().values()]
        for process in everything:
            process.suspend()
        time.sleep(3.5)
        for process in everything:
            process.resume()
        assert client.translate("a").text == "A"
        assert "has not responded" not in served.said
        served.processes()[victim].suspend()
        until(lambda: f"{name} has not responded for 3 seconds" in served.said)
        until(lambda: impatient_answer(client) == "BACK")


def test_a_short_soak_and_a_kill_under_load_give_no_wrong_answer_and_no_hung_request(served):
    mix = {standin.capitals: 1}
    soak = asyncio.run(stress.soak(served, stress.Capacity(25, 0), 0.001, mix))
    kills = asyncio.run(stress.kills(served, 20, 1, mix))
    assert [found.holds for found in soak + kills if found.what == "calls"] == [True, True]


@pytest.mark.parametrize("limit", limits.FILE_LIMITS[2:], ids=lambda limit: limit.name)  # the others take gigabytes
def test_a_file_at_a_limit_is_taken_and_one_past_it_is_refused_by_name(served, limit):
    assert limits.tried(limit, limit.size, served.workbench)[0] == 201
    status, answer, _ = limits.tried(limit, limit.size + 1, served.workbench)
    assert (status, b"limit" in answer) == (400, True)


def impatient_answer(client):
    with contextlib.suppress(Unavailable):  # its channel may still be waiting to connect again
        return client.translate("back").text


def test_sigterm_finishes_what_was_admitted_and_refuses_the_rest(served, impatient, tmp_path):
    """The last test of this server."""
    left = shared_memory(served)
    with ThreadPoolExecutor(1) as threads:
        call = threads.submit(impatient.translate, f"{tmp_path}/gate nested")
        until((tmp_path / "gate.awaited").exists)
        served.process.terminate()
        until(lambda: not served.is_ready())
        with pytest.raises(Unavailable, match="stopping"):
            impatient.translate("late")
        (tmp_path / "gate").touch()
        assert call.result().text.endswith("NESTED")
    assert served.process.wait() == 0
    assert not left()


def cramped(models, temporary, folder, size):
    """A server that has a small file system of its own in that folder."""
    if not shutil.which("unshare") or subprocess.call(["unshare", "-rm", "true"]):
        pytest.skip("unshare cannot make a mount namespace here")
    script = f'export TMPDIR={temporary}; mount -t tmpfs -o size={size} x {folder}; exec "$@"'
    return standin.served.serve(postedit=["unshare", "-rm", "sh", "-c", script, "sh", *standin.command(models)])


def test_an_answer_that_has_no_room_in_shared_memory_fails_and_does_not_hang(tmp_path):
    models = standin.repository(tmp_path / "models", mark="!" * 70 * 10**6)
    with cramped(models, tmp_path, "/dev/shm", "64M") as served, Client(served.urls[0], retries=0) as client:
        with pytest.raises(Unavailable):
            client.translate("a", timeout=60)
        until(
            lambda: any(
                "no room for an answer" in str(log.read_bytes()) for log in served.output.parent.glob("*.log.1")
            )
        )


@pytest.mark.parametrize("folder", ["/dev/shm", "$TMPDIR"])
def test_too_little_room_is_named(models, tmp_path, folder):
    with (
        pytest.raises(Unavailable, match=rf"needs \d+ MB free for ({folder}|{tmp_path}) \(there are 1"),
        cramped(models, tmp_path, folder, "1M"),
    ):
        pass


def test_what_a_crash_of_everything_leaves_goes_with_the_next_start(models):
    with standin.serve(models) as crashed:
        left, processes = shared_memory(crashed), list(crashed.processes().values())
        workspace.sweep()
        assert len(left()) > 1
        crashed.process.send_signal(signal.SIGSTOP)
        for process in processes:
            process.suspend()  # as if stuck
        processes[0].kill()
        crashed.process.kill()
    workspace.sweep()
    assert not left()
    until(lambda: not any(process.is_running() and process.status() != "zombie" for process in processes))


@pytest.mark.parametrize("triton_signal", [0, signal.SIGKILL])
def test_no_process_outlives_a_server_that_is_killed(models, triton_signal):
    with standin.serve(models) as crashed:
        processes = crashed.processes()
        crashed.process.kill()
        processes["tritonserver"].send_signal(triton_signal)
    until(lambda: not any(own.is_running() and own.status() != "zombie" for own in processes.values()))


def test_the_temporary_folder_has_the_lock_that_systemd_tmpfiles_respects():
    with workspace.claimed() as folder:
        other = os.open(folder, os.O_RDONLY)
        with pytest.raises(BlockingIOError):
            fcntl.flock(other, fcntl.LOCK_EX | fcntl.LOCK_NB)
        os.close(other)


def test_a_build_of_learned_models_that_fails_is_named_once_and_tried_again(tmp_path, monkeypatch):
    build, warn = Mock(side_effect=[OSError("the disk is full")] * 2 + [tmp_path / "new"]), Mock()
    monkeypatch.setattr(supervisor, "time", Mock())
    monkeypatch.setattr(supervisor, "threading", Mock(Thread=lambda target, **_: Mock(start=target)))
    monkeypatch.setattr(learned, "current", Mock(side_effect=[tmp_path] * 4 + [KeyboardInterrupt]))
    monkeypatch.setattr(supervisor.session, "warn", warn)
    follower = supervisor.Supervisor(tmp_path / "old", None, tmp_path)
    with pytest.raises(KeyboardInterrupt):
        follower.follow(None, build)
    assert follower._wanted == tmp_path / "new"
    assert ["the disk is full" in call.args[0] for call in warn.call_args_list] == [True]


def test_a_reload_that_never_ends_stops_triton(tmp_path, monkeypatch):
    monkeypatch.setattr(supervisor, "_RELOAD_SECONDS", 0)
    running, board = Mock(log=tmp_path / "log", staged=tmp_path / "staged"), Mock(dead=list, beats=dict)
    running.process.poll.return_value = None
    running.log.touch()
    (running.staged / "mt/1").mkdir(parents=True)
    with pytest.raises(Unavailable, match="had not loaded mt"):
        supervisor._reload(running, board, tmp_path / "mt")
    assert board.drain.called and running.process.kill.called
