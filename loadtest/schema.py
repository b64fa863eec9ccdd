"""Runs schemathesis on every call of a private workbench. Any 5xx answer fails.

schemathesis loads this module too, for its hook.
"""

import contextlib
import os
import subprocess
import sys
import tempfile
import zlib
from pathlib import Path
from typing import Annotated, Any

import httpx
import schemathesis
import typer

from postedit_workbench import server, session
from postedit_workbench.store import Store
from postedit_workbench.web import app
from postedit_workbench.web.guard import Access

ALL_PHASES = "examples,coverage,fuzzing"
EXAMPLES = 200

_NAME, _PAGE = "sample.html", b"<p>The <b>pump</b> stopped. Nobody noticed.</p>"
_INPUTS = {"translate": ["text", "previous"], "refine": ["source", "target", "actions"]}


@schemathesis.hook
def before_call(_: object, case: Any, __: object) -> None:
    """Generated names find nothing, so three calls in four get real ones, and reach the code behind the look-up."""
    digest = zlib.crc32(ascii((case.path_parameters, case.query, case.body)).encode())
    if digest % 4 == 0:
        return
    path, body = case.path_parameters or {}, case.body if isinstance(case.body, dict) else {}
    if case.path.startswith("/api/"):
        with httpx.Client(base_url=case.operation.base_url, trust_env=False, timeout=60) as http:
            real = _real_names(http, case.path, "glossary" if "terms" in case.path or digest % 8 == 1 else "memory")
        for fields in (path, body if case.path.endswith(("/import", "{key}")) else {}):
            fields |= {name: value for name, value in real.items() if name in fields}
    elif case.path.startswith("/translate"):
        body |= {"source": "auto" if len(body) % 2 else "en", "target": "de"}
    elif isinstance(inputs := body.get("inputs"), list):
        for tensor, name in zip(inputs, _INPUTS.get(path.get("model", ""), ["target", "source"]), strict=False):
            if isinstance(tensor, dict):
                tensor["name"] = name


def _real_names(http: httpx.Client, route: str, kind: str) -> dict[str, object]:
    """Made anew if a call has deleted them. `kind` is that of the collection that `id` names."""
    ids = {found["kind"]: found["id"] for found in http.get("/api/collections").json() if found["name"] == _NAME}
    for missing in sorted({"memory", "glossary"} - set(ids)):
        ids[missing] = http.post("/api/collections", json={"kind": missing, "name": _NAME}).json()["id"]
    if route.startswith("/api/collections"):
        return {"id": ids[kind]}
    known = [document for document in http.get("/api/documents").json()["documents"] if document["name"] == _NAME]
    key = (known[0] if known else http.post("/api/documents", files={"file": (_NAME, _PAGE)}, data=ids).json())["id"]
    return ids | {"key": key, "id": http.get(f"/api/documents/{key}").json()["segments"][0]["id"]}


def fuzz(triton_url: str, examples: int, seed: int, phases: str = ALL_PHASES, only: str = "") -> int:
    """Its exit status, which is 0 if nothing failed."""
    with (
        tempfile.TemporaryDirectory() as folder,
        contextlib.closing(Store(Path(folder))) as store,
        server.listen(0) as listener,
        app.served(app.application(store, triton_url, ["en-de"], Access()), listener),
    ):
        schema = f"http://{server.HOST}:{listener.getsockname()[1]}/api/openapi.json"
        options = [
            f"--max-examples={examples}",
            f"--seed={seed}",
            f"--phases={phases}",
            f"--include-path-regex={only or '.'}",
        ]
        fixed = ["--checks=not_a_server_error", "--mode=all", "--suppress-health-check=all", "--request-timeout=120"]
        return subprocess.call(
            [sys.executable, "-m", "schemathesis.cli", "run", schema, *options, *fixed, "--warnings=off"],
            cwd=folder,  # for what it leaves behind
            env=os.environ
            | {"SCHEMATHESIS_HOOKS": "loadtest.schema", "PYTHONPATH": str(Path(__file__).parents[1]), "no_proxy": "*"},
        )


def main(
    examples: Annotated[int, typer.Option(help="For each call, beside the schema's edge cases.")] = EXAMPLES,
    seed: int = 1,
    only: Annotated[str, typer.Option(help="A pattern for the paths to try.")] = "",
) -> None:
    with server.serve(session.repository(None)) as running:
        status = fuzz(running.grpc_url, examples, seed, only=only)
        if running.process.poll() is not None:
            raise running.failure()
    raise typer.Exit(status)


if __name__ == "__main__":
    typer.run(main)
