"""Runs the locust users against a private server on loopback, for a set time."""

import os
import subprocess
import sys
from pathlib import Path

import typer

from postedit_workbench import server, session


def locust(running: server.Server, users: int, seconds: int, *options: str) -> int:
    """Its exit status, which is 0 if no request failed."""
    command = [sys.executable, "-m", "locust", "-f", str(Path(__file__).with_name("locustfile.py"))]
    load = ["--headless", "--only-summary", "--stop-timeout=60", f"-u{users}", f"-r{users}", f"-t{seconds}s"]
    urls = {"POSTEDIT_GRPC_URL": running.grpc_url, "POSTEDIT_HTTP_URL": running.http_url}
    return subprocess.call([*command, *load, *options], env=os.environ | urls | {"LOCUST_SKIP_MONKEY_PATCH": "1"})


def main(users: int = 8, seconds: int = 30, mt_model: session.MtModels = None) -> None:
    with server.serve(session.repository(mt_model)) as running:
        raise typer.Exit(locust(running, users, seconds))


if __name__ == "__main__":
    typer.run(main)
