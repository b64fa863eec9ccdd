"""The postedit command."""

import signal
import sys

import typer

from postedit import Error, InvalidInput, Overloaded, Timeout, Unavailable
from postedit_workbench import marks, session
from postedit_workbench.commands import evaluate, learn, memory, review, serve, train, translate

FAILED, BAD_INPUT, NO_SERVER = 1, 2, 3
_EXTRAS = {"torch": "train", "simplemma": "train", "eflomal": "align"}

app = typer.Typer(
    help="Turns machine translation into finished translation.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for command in (serve.serve, translate.translate, review.review, learn.learn, serve.export):
    app.command()(command)
app.add_typer(memory.app, name="memory", no_args_is_help=True)
app.add_typer(train.app, name="train", no_args_is_help=True)
app.add_typer(evaluate.app, name="evaluate", no_args_is_help=True)


def main() -> None:
    # Each ends a server cleanly, as Ctrl-C does. Under nohup, a hang-up stays ignored.
    for name in ("SIGINT", "SIGTERM", "SIGHUP"):
        number = getattr(signal, name, None)
        if number and (name != "SIGHUP" or signal.getsignal(number) != signal.SIG_IGN):
            signal.signal(number, signal.default_int_handler)
    try:
        app()
    except InvalidInput as error:
        _fail(str(error), BAD_INPUT)
    except (Unavailable, Overloaded, Timeout) as error:
        _fail(str(error), NO_SERVER)
    except Error as error:
        _fail(str(error), FAILED)
    except OSError as error:
        _fail(
            f"{error.filename}: {error.strerror}" if error.filename else str(error),
            BAD_INPUT if error.filename else FAILED,
        )
    except ModuleNotFoundError as error:
        extra = _EXTRAS.get(error.name or "", "train" if sys.argv[1] in ("train", "learn") else "server")
        _fail(f"{error.name} is not installed; this command needs postedit[{extra}]", FAILED)


def _fail(message: str, status: int) -> None:
    session.messages.print(marks.printable(f"postedit: {message}"), style="red")
    sys.exit(status)
