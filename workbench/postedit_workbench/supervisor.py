"""Keeps Triton serving: starts it again when it or a step dies or hangs, moves it to newer models, and drains it."""

import contextlib
import re
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import NoReturn

from postedit import Error, Unavailable
from postedit_ensemble import staging
from postedit_ensemble.board import Board
from postedit_ensemble.watch import Watch
from postedit_workbench import learned, server, session

_RETRY_SECONDS, _REBUILD_SECONDS, _RELOAD_SECONDS = 2, 60, 600


class Supervisor:
    def __init__(self, models: Path, ports: server.Ports, logs: Path) -> None:
        self._ports, self._logs = ports, logs
        self._wanted = self._working = models

    def run(self, announce: Callable[[server.Server], None]) -> NoReturn:
        """Until Ctrl-C. Only a failure of the first start is raised."""
        has_served = False
        while True:
            models, is_up = self._wanted, False
            session.messages.print("Starting Triton…")
            try:
                with server.serve(models, self._ports, changeable=True, logs=self._logs) as running:
                    self._working, is_up = models, True
                    if not has_served:
                        announce(running)
                    has_served = True
                    self._watch(running)
            except (Unavailable, OSError) as error:
                if not has_served:
                    raise
                session.warn(f"postedit: {error}", "red")
            if not is_up:
                self._give_up(models)
                time.sleep(_RETRY_SECONDS)

    def follow(self, adapters: Path | None, build: Callable[[Path | None], Path]) -> None:
        """From now on, wants the models of whichever adapters `postedit learn` has installed in the place of these."""

        def look() -> None:
            known, complaint = adapters, ""
            while True:
                time.sleep(1)
                try:
                    if (installed := learned.current()) != known:
                        self._wanted = build(installed)
                        known, complaint = installed, ""
                except (Error, OSError) as error:
                    if complaint != (complaint := f"postedit: the models stay as they are, since {error}"):
                        session.warn(complaint, "red")
                    time.sleep(_REBUILD_SECONDS)

        threading.Thread(target=look, name="learned", daemon=True).start()

    def _watch(self, running: server.Server) -> NoReturn:
        with contextlib.closing(Board(running.board)) as board:
            watch = Watch(board)
            try:
                while True:
                    _wait(running, watch)
                    if (models := self._wanted) != self._working:
                        self._change(running, board, models)
            except KeyboardInterrupt:
                session.messages.print("Finishing the requests in hand. Ctrl-C again stops at once.")
                try:
                    board.drain()
                except KeyboardInterrupt:
                    running.process.kill()
                raise

    def _change(self, running: server.Server, board: Board, models: Path) -> None:
        """One model at a time, since each is in memory twice for a moment. If one fails, the others go back."""
        names = sorted(new.name for new in models.iterdir() if staging.differs(self._working / new.name, new))
        for at, name in enumerate(names):
            if cause := _reload(running, board, models / name):
                for earlier in names[:at]:
                    _reload(running, board, self._working / earlier)
                session.warn(f"postedit: the models stay as they are, since {name} failed to load: {cause}", "red")
                self._give_up(models)
                return
        self._working = models
        session.messages.print(f"Changed over to the models in {models}.")

    def _give_up(self, models: Path) -> None:
        if self._wanted == models:
            self._wanted = self._working


def _wait(running: server.Server, watch: Watch) -> None:
    """Triton never answers the requests that a dead step held. Only its own end tells their callers to try again."""
    fault = watch.look()
    if running.process.poll() is not None:
        raise running.failure()
    if fault:
        running.process.kill()
        raise running.with_shortages(fault)


def _reload(running: server.Server, board: Board, model: Path) -> str | None:
    """Gives the cause if it failed. The API that would do this stays off, since it can also be made to run code."""
    outcome = re.compile(rf"successfully loaded '{model.name}'|failed to load '{model.name}'[^:]*: (.+)\n")
    start, deadline = running.log.stat().st_size, time.monotonic() + _RELOAD_SECONDS
    staging.point(running.staged / model.name, model)
    watch = Watch(board)
    while not (found := outcome.search(running.log.read_bytes()[start:].decode(errors="replace"))):
        if time.monotonic() > deadline:
            board.drain()
            running.process.kill()
            raise Unavailable(f"Triton had not loaded {model.name} after {_RELOAD_SECONDS} seconds")
        _wait(running, watch)
    return found[1]
