from pathlib import Path
from typing import Annotated

import typer

from postedit_workbench import session

app = typer.Typer(help="Train an adapter again, on the CPU or CUDA. An interrupted run goes on where it was.")

Output = Annotated[
    Path,
    typer.Option("--output", "-o", envvar="POSTEDIT_ADAPTERS", file_okay=False, help="The folder to write it to."),
]


@app.command()
def qe(data: session.Data, output: Output = Path("adapters")) -> None:
    """Quality estimation, from DATA/parallel/train and DATA/mlqe-pe."""
    from postedit_export.train import qe

    qe.train(data, *_files(output, "qe"))


@app.command()
def mt(
    data: session.Data,
    output: Output = Path("adapters"),
    mt_model: session.T5Model = "t5-base",
) -> None:
    """English to German, from DATA/parallel/train."""
    from postedit_export.bases import T5
    from postedit_export.train import mt

    mt.train(T5[mt_model], data, *_files(output, mt_model))


@app.command()
def suggest(data: session.Data, output: Output = Path("adapters")) -> None:
    """Suggestion, from DATA/parallel/train, DATA/wets and DATA/mlqe-pe."""
    from postedit_export.train import suggest

    suggest.train(data, *_files(output, "suggest"))


@app.command()
def refine(data: session.Data, output: Output = Path("adapters")) -> None:
    """Refinement, from DATA/parallel/train and DATA/mlqe-pe."""
    from postedit_export.train import refine

    refine.train(data, *_files(output, "refine"))


@app.command()
def context(data: session.Data, output: Output = Path("adapters")) -> None:
    """The context layers of t5-base, from DATA/parallel/train."""
    from postedit_export.train import context

    context.train(data, *_files(output, "context"))


@app.command()
def ape(data: session.Data, output: Output = Path("adapters")) -> None:
    """Monolingual post-editing, from DATA/parallel/train and DATA/mlqe-pe."""
    from postedit_export.train import ape

    ape.train(data, *_files(output, "ape"))


@app.command()
def align(data: session.Data, output: Output = Path("adapters")) -> None:
    """The alignment head of t5-base, from DATA/parallel/train."""
    from postedit_export.train import align

    align.train(data, *_files(output, "align"))


def _files(folder: Path, name: str) -> tuple[Path, Path]:
    session.messages.print(f"To use the result: postedit serve --adapters {folder}")
    return folder / f"{name}.safetensors", folder / f"{name}.checkpoint"
