"""Starts and stops the embedded Triton."""

import contextlib
import http.client
import importlib.util
import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from dataclasses import astuple, dataclass
from pathlib import Path

from postedit.errors import Unavailable
from postedit_ensemble.cuda.device import Device, chosen
from postedit_workbench import preflight

# Always: this release of Triton has published faults that allow remote code execution.
HOST = "127.0.0.1"
_LOG, _BOARD, _STAGED = "triton.log", "board", "models"  # in a server's folder
_START_SECONDS, _DRAIN_SECONDS = 600, 20
_STALL_SECONDS, _IDLE_SHARE = 10, 0.05  # Triton and its stubs use less of a core than this when they only wait
_POLLING = ["--model-control-mode=poll", "--repository-poll-secs=1"]
# Ends Triton, and then whatever is left of its steps, once this process has gone and so closed the shell's input.
# Linux's own signal for that comes again for each thread of the parent, and Triton's handler can hang on a second one.
_UNDERTAKER = "read _; kill $0; for _ in $(seq 100); do kill -0 $0 || break; sleep 0.1; done; kill -9 -$0"


@dataclass(frozen=True)
class Ports:
    http: int = 8000
    grpc: int = 8001
    metrics: int = 8002

    @property
    def grpc_url(self) -> str:
        return f"{HOST}:{self.grpc}"

    def claimed(self) -> "Ports":
        """Checks that each is free. 0 becomes any free port."""
        with contextlib.ExitStack() as stack:
            return Ports(*(stack.enter_context(listen(port)).getsockname()[1] for port in astuple(self)))


ANY_PORTS = Ports(0, 0, 0)


@dataclass(frozen=True)
class Server:
    ports: Ports
    process: subprocess.Popen[bytes]
    folder: Path
    log: Path

    @property
    def board(self) -> Path:
        return self.folder / _BOARD

    @property
    def staged(self) -> Path:
        return self.folder / _STAGED

    @property
    def grpc_url(self) -> str:
        return self.ports.grpc_url

    @property
    def http_url(self) -> str:
        return f"http://{HOST}:{self.ports.http}"

    def failure(self) -> Unavailable:
        if self.process.poll() == -signal.SIGKILL:
            return Unavailable("Triton was killed, perhaps for lack of memory")
        lines = self.log.read_text(encoding="utf-8", errors="replace").splitlines()
        errors = [line for line in lines if line.startswith("E") and "cuda" not in line.lower()][:1] or lines[-5:]
        return self.with_shortages(f"Triton stopped with status {self.process.poll()}: {' '.join(errors)}")

    def with_shortages(self, failure: str) -> Unavailable:
        faults = preflight.room_faults()
        return Unavailable(f"{failure}; {preflight.complaint(faults)}" if faults else failure)


def repository(mt_models: list[str], adapters: Path | None = None, device: Device | None = None) -> Path:
    """Builds the models if need be, once the machine is known to be able to serve them."""
    _require(preflight.platform_faults() + preflight.python_faults())
    _triton_folder()
    from postedit_export import builds, repository

    device = chosen(device)
    disk = preflight.DISK_FOR_MODELS * (2 if device == "cuda" else 1)  # fp16, and TensorRT's engines
    return repository.build(
        mt_models, adapters, lambda: _require(preflight.disk_faults(builds.cache_folder(), disk)), device
    )


class _Stalled(Unavailable):
    pass


@contextlib.contextmanager
def serve(
    models: Path, ports: Ports = ANY_PORTS, changeable: bool = False, logs: Path | None = None
) -> Iterator[Server]:
    """Gives the server once it is ready. A `changeable` one polls its `staged` models.

    It leaves nothing behind but its log, and that only if there is a folder for `logs`.
    """
    with contextlib.ExitStack() as stack:
        try:
            server = stack.enter_context(_started(models, ports, changeable, logs))
        except _Stalled:  # on a busy machine, Triton and a new stub can each end up waiting for the other
            server = stack.enter_context(_started(models, ports, changeable, logs))
        yield server


@contextlib.contextmanager
def _started(models: Path, ports: Ports, changeable: bool, logs: Path | None) -> Iterator[Server]:
    from postedit_ensemble import board, staging, workspace

    workspace.sweep()
    _require(preflight.room_faults())
    ports = ports.claimed()
    with workspace.claimed() as folder, (_next_log(logs, ports) if logs else folder / _LOG).open("wb") as log:
        if changeable:
            staging.stage(models, folder / _STAGED)
        command = _command(folder / _STAGED if changeable else models, ports, folder) + _POLLING * changeable
        process = subprocess.Popen(
            [*command, workspace.option(folder)],
            env=_environment() | {board.PATH_VARIABLE: str(folder / _BOARD)},
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            start_new_session=True,  # Ctrl-C would otherwise kill the stubs before Triton can drain them
        )
        with _ending(process):
            server = Server(ports, process, folder, Path(log.name))
            _wait_until_ready(server)
            yield server


def _next_log(logs: Path, ports: Ports) -> Path:
    """The one before is kept, since it tells of a crash. The port keeps two servers' logs apart."""
    log = logs.absolute() / f"triton-{ports.grpc}.log"
    with contextlib.suppress(FileNotFoundError):
        log.replace(f"{log}.1")
    return log


def listen(port: int, host: str = HOST) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        cause = os.strerror(error.errno).lower() if error.errno and error.errno > 0 else "no such address"
        raise Unavailable(f"cannot listen on port {port}{'' if host == HOST else f' of {host}'}: {cause}") from None


def _require(faults: list[str]) -> None:
    if faults:
        raise Unavailable(preflight.complaint(faults))


def _triton_folder() -> Path:
    found = importlib.util.find_spec("pytriton")
    if not (found and found.origin):
        raise Unavailable("this installation is a client only; to run a server, install postedit[server]")
    return Path(found.origin).parent / "tritonserver"


def _command(models: Path, ports: Ports, folder: Path) -> list[str]:
    from postedit_workbench import replica

    triton, backends = _triton_folder(), folder / "backends"
    stub = triton / f"python_backend_stubs/3.{sys.version_info.minor}/triton_python_backend_stub"
    (backends / "python").mkdir(parents=True)
    for path in [*triton.glob("backends/python/*.*"), stub]:
        shutil.copy(path, backends / "python")  # Triton refuses a link
    return [
        str(triton / "bin/tritonserver"),
        f"--model-repository={models}",
        f"--backend-directory={backends}",
        *(f"--{name}-address={HOST}" for name in ("http", "grpc", "metrics")),
        *(f"--{name}-port={port}" for name, port in vars(ports).items()),
        *replica.restrictions(),
        f"--exit-timeout-secs={_DRAIN_SECONDS}",
        "--allow-gpu-metrics=false",
        "--disable-auto-complete-config",
    ]


def _environment() -> dict[str, str]:
    from postedit_workbench.replica import TUNING

    libraries = [
        _triton_folder().parents[1] / "nvidia_pytriton.libs",
        Path(preflight.libpython() or "").parent,
        *filter(None, [os.environ.get("LD_LIBRARY_PATH")]),  # where a container has the GPU's driver
    ]
    paths = {
        # The stub ignores PYTHONPATH, and finds its environment through PATH.
        "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ.get("PATH", os.defpath)]),
        "LD_LIBRARY_PATH": os.pathsep.join(map(str, libraries)),
    }
    return os.environ | TUNING | paths


def _wait_until_ready(server: Server) -> None:
    start = looked = time.monotonic()
    before = 0.0, 0
    while (now := time.monotonic()) < start + _START_SECONDS:
        if server.process.poll() is not None:
            raise server.failure()
        if now > looked + _STALL_SECONDS:
            seconds, read = _effort(server.process.pid)
            if seconds - before[0] < _IDLE_SHARE * _STALL_SECONDS and read == before[1]:
                server.process.kill()
                raise _Stalled("Triton stalled while it loaded the models")
            looked, before = now, (seconds, read)
        connection = http.client.HTTPConnection(HOST, server.ports.http, timeout=1)
        with contextlib.suppress(OSError, http.client.HTTPException), contextlib.closing(connection):
            connection.request("GET", "/v2/health/ready")
            if connection.getresponse().status == http.HTTPStatus.OK:
                return
        time.sleep(0.05)
    raise Unavailable(f"Triton was not ready after {_START_SECONDS} seconds")


def _effort(pid: int) -> tuple[float, int]:
    """The CPU seconds of a process and its children, and the bytes that they have read from a disk."""
    import psutil

    seconds, read = 0.0, 0
    with contextlib.suppress(psutil.Error):
        for process in [triton := psutil.Process(pid), *triton.children()]:
            seconds += sum(process.cpu_times()[:2])
            read += process.io_counters().read_bytes
    return seconds, read


@contextlib.contextmanager
def _ending(process: subprocess.Popen[bytes]) -> Iterator[None]:
    """Triton ends with the block, or with this process if that is killed."""
    command, quiet = ["/bin/sh", "-c", _UNDERTAKER, str(process.pid)], subprocess.DEVNULL
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=quiet, stderr=quiet, start_new_session=True) as shell:
        try:
            yield
        finally:
            try:
                process.terminate()
                with contextlib.suppress(subprocess.TimeoutExpired):
                    process.wait(_DRAIN_SECONDS + 5)
            finally:  # also after a second Ctrl-C
                with contextlib.suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)
                process.wait()
                shell.kill()
