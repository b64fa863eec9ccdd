"""What the commands share: the options that choose a server, a client of it, and progress bars."""

import contextlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Annotated, Literal

import typer
from rich.console import Console
from rich.markup import escape
from rich.progress import Progress

from postedit import Client, InvalidInput, Timeout, Unavailable
from postedit.wire import DEFAULT_URL
from postedit_ensemble.cuda.device import Device
from postedit_workbench import learned, marks, server

DEFAULT_MT_MODEL = "t5-base"
_LONG_INPUT = 2000  # characters

messages = Console(stderr=True, highlight=False, markup=False, emoji=False, soft_wrap=True)
results = Console(highlight=False, markup=False, emoji=False, soft_wrap=True)

Url = Annotated[
    str | None,
    typer.Option(
        envvar="POSTEDIT_URL",
        help="HOST:PORT for gRPC, or the http(s):// address of Triton or a workbench, whose key is read from "
        f"POSTEDIT_API_KEY. Without it: {DEFAULT_URL}, or else a private server.",
    ),
]
MtModels = Annotated[
    list[str] | None,
    typer.Option(
        "--mt-model",
        envvar="POSTEDIT_MT_MODEL",
        help="t5-base (the default), t5-small, or a Marian model by hub name or folder. Repeat it for more pairs.",
    ),
]
T5Model = Annotated[Literal["t5-base", "t5-small"], typer.Option(envvar="POSTEDIT_MT_MODEL")]
Adapters = Annotated[
    Path | None,
    typer.Option(
        envvar="POSTEDIT_ADAPTERS",
        exists=True,
        file_okay=False,
        help="A folder of adapters from postedit train. Without it: those that postedit learn installed.",
    ),
]
OnDevice = Annotated[
    Device | None,
    typer.Option(envvar="POSTEDIT_DEVICE", help="Without it: cuda if there is a GPU and the gpu extra, or else cpu."),
]
SourceLang = Annotated[
    str | None, typer.Option(envvar="POSTEDIT_SOURCE_LANG", help="Without it: the one that the file names, or en.")
]
TargetLang = Annotated[
    str | None, typer.Option(envvar="POSTEDIT_TARGET_LANG", help="Without it: the one that the file names, or de.")
]
StoreFolder = Annotated[
    Path | None,
    typer.Option(
        "--store", envvar="POSTEDIT_STORE", file_okay=False, help="The store's folder, if not the user's own."
    ),
]
Beam = Annotated[int, typer.Option(envvar="POSTEDIT_BEAM", help="The width of the search; 1 is greedy.")]
Json = Annotated[bool, typer.Option("--json", envvar="POSTEDIT_JSON", help="Write the whole result as JSON.")]
Data = Annotated[
    Path,
    typer.Option(envvar="POSTEDIT_DATA", exists=True, file_okay=False, help="The folder of the data sets."),
]


def repository(mt_models: list[str] | None, adapters: Path | None = None, device: Device | None = None) -> Path:
    return server.repository(mt_models or [DEFAULT_MT_MODEL], adapters or learned.current(), device)


@contextlib.contextmanager
def connect(url: str | None, mt_models: list[str] | None = None) -> Iterator[Client]:
    """A running server may hold other models, so naming one always starts a private server."""
    if url and mt_models:
        raise typer.BadParameter("--mt-model is for a private server; the one at --url has its own models")
    with contextlib.ExitStack() as stack:
        if not url and (mt_models or not _answers(DEFAULT_URL)):
            models = repository(mt_models)
            with messages.status("Starting a private server (postedit serve would save the wait)"):
                url = stack.enter_context(server.serve(models)).grpc_url
        yield stack.enter_context(Client(url or DEFAULT_URL))


@contextlib.contextmanager
def progress(label: str, characters: int) -> Iterator[Callable[[float], None]]:
    hidden = characters < _LONG_INPUT or not messages.is_terminal
    with Progress(console=messages, transient=True, disable=hidden) as bar:
        task = bar.add_task(escape(marks.printable(label)), total=1)
        yield lambda share: bar.update(task, completed=share)


def warn(message: str, style: str = "yellow") -> None:
    messages.print(marks.printable(message), style=style)


def _answers(url: str) -> bool:
    with Client(url, retries=0) as client:
        try:
            client.translate("", estimate=False, timeout=5)
        except Unavailable:
            return False
        except (Timeout, InvalidInput):  # it is there, but busy or serving other pairs
            pass
    return True
