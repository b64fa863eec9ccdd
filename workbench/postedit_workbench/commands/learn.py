import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich.table import Column, Table

from postedit_workbench import learned, marks, session

if TYPE_CHECKING:
    from postedit_export.learn.course import Candidate
    from postedit_export.learn.lessons import Edit

_SHARED = (
    "The models are the whole server's. What they learn, terms and even phrases, can show up in every job, "
    "whichever client it is for."
)


def learn(
    memory: Annotated[list[str] | None, typer.Option(help="Learn from this memory. Repeatable.")] = None,
    tmx: Annotated[
        list[Path] | None, typer.Option(exists=True, dir_okay=False, help="Learn from this TMX file. Repeatable.")
    ] = None,
    documents: Annotated[
        bool, typer.Option("--documents", help="Learn from the confirmed segments of all the workbench's documents.")
    ] = False,
    undo: Annotated[bool, typer.Option("--undo", help="Go back to the models before the last run.")] = False,
    store: session.StoreFolder = None,
    mt_model: session.T5Model = "t5-base",
) -> None:
    """Adapt English to German translation and its quality estimation, and install what is better.

    An interrupted run goes on where it was. With no options, it says what has been learned.
    """
    names = [*(f"the memory {name}" for name in memory or ()), *(path.name for path in tmx or ())]
    names += ["the workbench's documents"] * documents
    if undo and names:
        raise typer.BadParameter("--undo learns nothing, so it takes no --memory, --tmx or --documents")
    if undo:
        with learned.locked():
            _say(f"Removed {learned.go_back().note}.")
    elif names:
        from postedit_export.learn.lessons import latest

        edits = latest(_edits(memory or [], tmx or [], documents, store))
        with learned.locked():
            _learn(edits, ", ".join(names), mt_model)
    notes = [f"\n  {installation.note}" for installation in reversed(learned.history())]
    _say(f"Installed, newest first:{''.join(notes)}" if notes else "The shipped models are in use.")
    if not (names or undo):
        _say("To learn, give --memory NAME, --tmx FILE or --documents.")


def show(candidate: "Candidate") -> None:
    numbers = (Column(name, justify="right") for name in ("Before", "After", "Needs"))
    table = Table(candidate.job.capitalize(), *numbers, "", box=None, pad_edge=False)
    for result in candidate.results:
        before, after, bar = (f"{mark:.{result.test.digits}f}" for mark in (result.before, result.after, result.bar))
        table.add_row(result.test.name, before, after, f"{result.test.relation} {bar}", "failed" * (not result.passed))
    session.results.print(table, "")


def _edits(memories: list[str], files: list[Path], documents: bool, store: Path | None) -> Iterator["Edit"]:
    """The documents come last, so that a triplet takes the place of the same segment in a memory."""
    from postedit_export.learn.lessons import Edit
    from postedit_workbench.memory import pairs

    found = [*map(pairs.from_tmx, files), *(pairs.from_memory(name, store) for name in memories)]
    found += [pairs.from_documents(store)] if documents else []
    return (Edit(pair.source, pair.target, pair.draft or "") for own in found for pair in own)


def _learn(edits: list["Edit"], origin: str, mt_model: str) -> None:
    from postedit_export.learn import course

    session.warn(_SHARED)
    if learned.current():
        session.warn("A run starts from the shipped models, so what it installs replaces all that was learned before.")
    work, better = learned.folder() / "unfinished", []
    for candidate in course.learn(edits, mt_model, work, session.messages.print):
        show(candidate)
        if candidate.is_better:
            better.append(candidate)
        else:
            _say(f"The new model for {candidate.job} is not installed, since it failed a test.")
    if better:
        models = " and ".join(f"{candidate.job} ({candidate.revision})" for candidate in better)
        learned.install([candidate.adapter for candidate in better], f"{models}, learned from {origin}")
        _say("A running server changes over by itself, for all its jobs. To go back: postedit learn --undo")
    elif learned.current():
        session.warn("What was learned before is still in use. To remove it: postedit learn --undo")
    shutil.rmtree(work)


def _say(text: str) -> None:
    session.results.print(marks.printable(text))
