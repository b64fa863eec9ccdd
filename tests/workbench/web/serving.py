"""The real `postedit serve`, on a store and a port of its own."""

import os
import re
import subprocess
import sys
import time
from pathlib import Path

import httpx

from postedit_workbench import server
from tests.workbench.documents.samples import unit, xliff1

KEY = "a-key-of-twenty-signs"
PATIENCE = 180  # seconds; only a failure waits this long


def command(store, triton_url, *options):
    program = Path(sys.executable).with_name("postedit")
    return [program, "serve", f"--store={store}", f"--triton-url={triton_url or nowhere()}", "--port=0", *options]


def environment():
    return {name: value for name, value in os.environ.items() if not name.startswith("POSTEDIT_")}


def nowhere():
    return server.ANY_PORTS.claimed().grpc_url


def until(condition):
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return result


def bilingual(*pairs):
    units = (unit(source, f"<target>{target}</target>", id=n) for n, (source, target) in enumerate(pairs, 1))
    return xliff1("".join(units))


class Workbench:
    """With no `triton_url`, no Triton answers it."""

    def __init__(self, store, triton_url=None, *options):
        self.store, self._options, self.url = store, options, None
        self.start(triton_url)
        self.http = httpx.Client(base_url=self.url, timeout=PATIENCE, trust_env=False, verify=False)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.http.close()
        self.kill()

    def start(self, triton_url=None):
        port = [f"--port={self.url.rpartition(':')[2]}"] if self.url else []
        arguments = command(self.store, triton_url, *self._options, *port)
        self.process = subprocess.Popen(arguments, stdout=subprocess.PIPE, text=True, env=environment())
        self.url = next(match[0] for line in self.process.stdout if (match := re.search(r"http://\S+", line)))

    def kill(self):
        self.process.kill()
        self.process.communicate()

    def add(self, name, data):
        """The document's path under /api, which is also its page's."""
        return f"/documents/{self.upload(name, data).raise_for_status().json()['id']}"

    def upload(self, name, data, **form):
        return self.http.post("/api/documents", files={"file": (name, data)}, data=form)

    def segments(self, path):
        return self.http.get(f"/api{path}").raise_for_status().json()["segments"]

    def save(self, path, segment, target):
        edit = {"id": segment["id"], "version": segment["version"], "target": target}
        return self.http.patch(f"/api{path}/segments", json=[edit]).raise_for_status().json()[0]
