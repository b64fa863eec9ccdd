"""`postedit serve` as a user starts it, on free ports and with a store of its own."""

import contextlib
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import psutil

from postedit import Client, Unavailable
from postedit_workbench import server

COMMAND = str(Path(sys.executable).with_name("postedit"))
_START_SECONDS, _POLL_SECONDS = 600, 0.05


@dataclass(frozen=True)
class Served:
    process: psutil.Process
    grpc_url: str
    http_url: str
    workbench_url: str
    start_seconds: float  # from the command to its first translation with every default

    @property
    def device(self) -> str:
        paths = (own.path for process in self._processes() for own in process.memory_maps())
        return "cuda" if any("onnxruntime_providers_cuda" in path for path in paths) else "cpu"

    def gigabytes(self) -> float:
        """The PSS of all its processes. Another server would take over a part of the files that both map."""
        return sum(process.memory_full_info().pss for process in self._processes()) / 1e9

    def _processes(self) -> list[psutil.Process]:
        return [self.process, *self.process.children(recursive=True)]


@contextlib.contextmanager
def serve(mt_model: str, cores: int | None = None) -> Iterator[Served]:
    subprocess.run([COMMAND, "export", f"--mt-model={mt_model}"], check=True, stdout=subprocess.DEVNULL)
    with server.listen(0) as listener:
        port, ports = listener.getsockname()[1], server.ANY_PORTS.claimed()
    options = [f"--mt-model={mt_model}", f"--port={port}", *(f"--{name}-port={at}" for name, at in vars(ports).items())]
    http_url, workbench_url = (f"http://{server.HOST}:{at}" for at in (ports.http, port))
    with tempfile.TemporaryDirectory() as store, tempfile.TemporaryFile("w+", encoding="utf-8") as log:
        start = time.perf_counter()
        with _pinned(cores):
            process = subprocess.Popen([COMMAND, "serve", f"--store={store}", *options], stdout=log, stderr=log)
        try:
            if not _first_answer(process, http_url):
                log.seek(0)
                raise Unavailable(f"the server did not start: {log.read()}")
            seconds = time.perf_counter() - start
            yield Served(psutil.Process(process.pid), ports.grpc_url, http_url, workbench_url, seconds)
        finally:
            process.terminate()
            process.wait()


@contextlib.contextmanager
def _pinned(cores: int | None) -> Iterator[None]:
    """This thread, and so a process that it starts."""
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, sorted(allowed)[:cores])
    try:
        yield
    finally:
        os.sched_setaffinity(0, allowed)


def _first_answer(process: subprocess.Popen[bytes], http_url: str) -> bool:
    """Over HTTP, since gRPC would wait ever longer between its attempts to connect."""
    deadline = time.monotonic() + _START_SECONDS
    with Client(http_url, retries=0) as client:
        while process.poll() is None and time.monotonic() < deadline:
            with contextlib.suppress(Unavailable):
                client.translate("Are you ready?")
                return True
            time.sleep(_POLL_SECONDS)
    return False
