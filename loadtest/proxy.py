"""HAProxy with the configuration in deploy/, on loopback, before two replicas and the first one's workbench."""

import contextlib
import os
import shutil
import subprocess
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from loadtest.served import Served, request
from postedit_workbench.server import ANY_PORTS, HOST

CONFIGURATION = Path(__file__).parents[1] / "deploy/haproxy.cfg"
HAPROXY = shutil.which("haproxy") or shutil.which("haproxy", path="/usr/sbin")
_SELF_SIGNED = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1 -subj /CN=postedit"


@dataclass(frozen=True)
class Proxy:
    urls: list[str]  # gRPC and HTTP
    workbench: str
    certificate: Path


@contextlib.contextmanager
def balancing(one: Served, two: Served) -> Iterator[Proxy]:
    assert HAPROXY, "haproxy is not installed"
    free = ANY_PORTS.claimed()
    ports = {"PROXY_GRPC": free.grpc, "PROXY_HTTP": free.http, "PROXY_TLS": free.metrics, "WORKBENCH": one.workbench}
    for name, replica in {"ONE": one, "TWO": two}.items():
        ports |= {f"{name}_GRPC": replica.ports.grpc, f"{name}_HTTP": replica.ports.http}
    addresses = {name: f"{HOST}:{port}" for name, port in ports.items()}
    with tempfile.TemporaryDirectory() as folder:
        pem = Path(folder, "tls.pem")
        files = ["-addext", f"subjectAltName=IP:{HOST}", "-out", str(pem), "-keyout", f"{pem}.key"]
        subprocess.run([*_SELF_SIGNED.split(), *files], check=True, capture_output=True)
        environment = os.environ | addresses | {"CERTIFICATE": str(pem)}
        with subprocess.Popen([HAPROXY, "-db", "-f", CONFIGURATION], env=environment) as process:
            try:
                while not _answers(free.http):
                    assert process.poll() is None, "haproxy did not start"
                    time.sleep(0.05)
                urls = [addresses["PROXY_GRPC"], f"http://{addresses['PROXY_HTTP']}"]
                yield Proxy(urls, f"https://{addresses['PROXY_TLS']}", pem)
            finally:
                process.terminate()


def _answers(port: int) -> bool:
    try:
        request(port, "/v2/health/ready")
    except OSError:
        return False
    return True
