"""`postedit serve` as an operator runs it, on free ports of loopback, and what can be seen of it from outside."""

import contextlib
import http.client
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import psutil

from postedit import Unavailable
from postedit_workbench.server import HOST, Ports

_POSTEDIT = (str(Path(sys.executable).with_name("postedit")),)
_START_SECONDS = 900


@dataclass(frozen=True)
class Served:
    process: subprocess.Popen[bytes]
    ports: Ports
    workbench: int  # its port
    output: Path

    @property
    def urls(self) -> list[str]:
        return [self.ports.grpc_url, f"http://{HOST}:{self.ports.http}"]

    @property
    def said(self) -> str:
        return self.output.read_text(encoding="utf-8")

    @property
    def log(self) -> Path:
        """Triton's."""
        return Path(f"/proc/{self.processes()['tritonserver'].pid}/fd/1").readlink()

    def processes(self) -> dict[str, psutil.Process]:
        """Triton, and each step's process under its model's name."""
        found = {}
        for child in psutil.Process(self.process.pid).children(recursive=True):
            with contextlib.suppress(psutil.Error):
                if name := re.search(r"/bin/(tritonserver) |_stub .* (\w+)_0_0\b", " ".join(child.cmdline())):
                    found[name[1] or name[2]] = child
        return found

    def memory(self) -> int:
        """Bytes of PSS, over all its processes."""
        total, top = 0, psutil.Process(self.process.pid)
        for process in [top, *top.children(recursive=True)]:
            with contextlib.suppress(psutil.Error):
                total += process.memory_full_info().pss
        return total

    def is_ready(self) -> bool:
        try:
            ready = request(self.ports.http, "/v2/health/ready")[0] == 200
            return ready and b"ready" in request(self.ports.http, "/v2/models/monitor/generate", b'{"probe": ""}')[1]
        except (OSError, http.client.HTTPException):
            return False


@contextlib.contextmanager
def serve(
    *options: str, postedit: Sequence[str] = _POSTEDIT, environment: Mapping[str, str] | None = None
) -> Iterator[Served]:
    with tempfile.TemporaryDirectory() as store, Path(store, "output").open("wb") as output:
        ports = [f"--{name}port=0" for name in ("", "http-", "grpc-", "metrics-")]
        command = [*postedit, "serve", *ports, f"--store={store}", *options]
        with subprocess.Popen(command, stdout=output, stderr=output, env=environment) as process:
            try:
                yield _announced(process, Path(output.name))
            finally:
                process.terminate()


def request(port: int, path: str, body: bytes | None = None, headers: Mapping[str, str] = {}) -> tuple[int, bytes]:
    with contextlib.closing(http.client.HTTPConnection(HOST, port, timeout=600)) as connection:
        connection.request("GET" if body is None else "POST", path, body, headers)
        response = connection.getresponse()
        return response.status, response.read()


def _announced(process: subprocess.Popen[bytes], output: Path) -> Served:
    deadline = time.monotonic() + _START_SECONDS
    while "\n  log " not in (said := output.read_text(encoding="utf-8", errors="replace")):
        if process.poll() is not None or time.monotonic() > deadline:
            raise Unavailable(said)
        time.sleep(0.05)
    ports = {name: int(port) for name, port in re.findall(r"(?m)^  (\w+) +\S+:(\d+)", said)}
    return Served(process, Ports(ports["HTTP"], ports["gRPC"], ports["metrics"]), ports["workbench"], output)
