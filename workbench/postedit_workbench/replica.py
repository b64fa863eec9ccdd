"""Runs a container's Triton: `python -m postedit_workbench.replica tritonserver --model-repository=…`.

Triton answers nothing that a dead step held, and stays healthy by its own account. So this ends it when a step dies
or hangs, for the container to be started again. On SIGTERM it first lets the admitted requests finish.
"""

import os
import secrets
import signal
import subprocess
import sys
import threading

from postedit_ensemble import workspace
from postedit_ensemble.board import PATH_VARIABLE, Board
from postedit_ensemble.watch import Watch
from postedit_workbench import preflight

# Huge pages spare the weights their TLB misses, the thresholds spare each step its page faults, and with one arena
# no thread keeps freed memory to itself.
_MALLOC = {"hugetlb": 1, "mmap_threshold": 32 << 20, "trim_threshold": 32 << 20, "arena_max": 1}
TUNING = {  # of Triton's environment. The steps share the cores out themselves
    "GLIBC_TUNABLES": ":".join(f"glibc.malloc.{name}={value}" for name, value in _MALLOC.items()),
    "OPENBLAS_NUM_THREADS": "1",
    "TOKENIZERS_PARALLELISM": "false",
}


def restrictions() -> list[str]:
    """The options that lock Triton's admin APIs, which can be made to run code, with a key that nobody is told."""
    key = f"model-repository,shared-memory,logging,trace:postedit-admin={secrets.token_hex(16)}"
    return [f"--http-restricted-api={key}", f"--grpc-restricted-protocol={key}"]


def main(command: list[str]) -> int | str:
    stopping = threading.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: stopping.set())
    workspace.sweep()  # a pod's shared memory outlives its container
    if faults := preflight.room_faults():
        return f"postedit: {preflight.complaint(faults)}"
    with workspace.claimed() as folder:
        board, environment = Board(folder / "board"), os.environ | TUNING | {PATH_VARIABLE: str(folder / "board")}
        command = [*command, *restrictions(), workspace.option(folder)]
        triton = subprocess.Popen(command, env=environment, start_new_session=True)
        watch = Watch(board)
        while not stopping.is_set() and triton.poll() is None:
            if fault := watch.look():
                os.killpg(triton.pid, signal.SIGKILL)
                return f"postedit: {fault}"
        board.drain()
        triton.terminate()
        return triton.wait()


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
