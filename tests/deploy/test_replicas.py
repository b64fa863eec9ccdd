"""Replicas with tiny models: on a bare Triton, and behind the real proxy."""

import asyncio
import contextlib
import shutil
import subprocess
import sys

import psutil
import pytest

import standin
from loadtest import proxy, stress
from loadtest.served import request
from postedit import Client, Unauthorized, Unavailable
from postedit_workbench import server, session
from tests.workbench.web.serving import KEY, until


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    return standin.repository(tmp_path_factory.mktemp("models"))


@pytest.mark.skipif(not proxy.HAPROXY, reason="haproxy is not installed")
def test_no_call_fails_when_one_of_two_replicas_is_killed_and_tls_reaches_the_workbench(models, monkeypatch):
    with (
        standin.serve(models, f"--api-key={KEY}") as one,
        standin.serve(models) as two,
        proxy.balancing(one, two) as balanced,
    ):
        caught, outcomes = asyncio.run(stress.failover(balanced.urls, two, 30, 1.5, {standin.capitals: 1}))
        assert int(caught.measured) > 0
        assert outcomes.holds, outcomes.measured
        assert request(int(balanced.urls[1].rpartition(":")[2]), "/v2/repository/index", b"{}")[0] == 403

        with Client(balanced.workbench, api_key=KEY, retries=0) as client, pytest.raises(Unavailable, match="trusted"):
            client.translate("a")
        monkeypatch.setenv("SSL_CERT_FILE", str(balanced.certificate))
        with Client(balanced.workbench, api_key=KEY) as client:
            assert client.translate("over tls").text == "OVER TLS"
        with Client(balanced.workbench, api_key="") as client, pytest.raises(Unauthorized):
            client.translate("a")


def test_a_moved_repository_serves_on_a_plain_triton_which_ends_when_a_step_dies(client, tmp_path):
    """As in the image, but with one ensemble, to be quick."""
    built, moved, ports = session.repository(None), tmp_path / "moved", server.ANY_PORTS.claimed()
    small = [path for path in built.rglob("*") if path.is_file() and path.suffix in (".pbtxt", ".py", ".json", ".txt")]
    assert not [path for path in small if bytes(built.parent) in path.read_bytes()]
    modes = {path.stat().st_mode for path in built.rglob("*") if path.is_file() and path.suffix != ".pyc"}
    assert len(modes) == 1  # the umask's, so that the image's user can read the weights too
    for name in ["monitor", "suggest", "suggest_preprocess", "infill", "suggest_postprocess"]:
        shutil.copytree(built / name, moved / name)
    command = server._command(moved, ports, tmp_path)
    plain = [
        part
        for part in command
        if part.endswith(("tritonserver", "backends", "moved", server.HOST)) or "-port=" in part
    ]
    replica = [sys.executable, "-m", "postedit_workbench.replica", *plain]
    with subprocess.Popen(replica, env=server._environment(), stderr=subprocess.PIPE, text=True) as process:
        try:
            with Client(ports.grpc_url, retries=0) as there:

                def answer():
                    assert process.poll() is None
                    with contextlib.suppress(Unavailable):
                        return there.suggest("A red door.", "Eine blaue Tür.", 5, 10)

                assert until(answer) == client.suggest("A red door.", "Eine blaue Tür.", 5, 10)
            assert b"restricted" in request(ports.http, "/v2/repository/index", b"{}")[1]
            next(p for p in psutil.Process(process.pid).children(recursive=True) if "infill_0_0" in p.cmdline()).kill()
            assert "the model infill died" in process.communicate(timeout=60)[1]
            assert process.returncode == 1
        finally:
            process.terminate()
