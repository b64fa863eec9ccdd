import contextlib
import re
import signal
import time
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from loadtest.bench import chart, plan, results, rig, tables
from loadtest.bench.results import Row
from postedit import InvalidInput
from postedit_workbench import session

_TABLE = re.compile(r"(?s)(?<=<!-- bench -->\n).*?(?=<!-- /bench -->)")
_ROWS = f"Names, groups such as estimate, or patterns such as '*/http'. Of: {', '.join(plan.NAMES)}."


def main(
    data: session.Data,
    rows: Annotated[list[str] | None, typer.Argument(help=_ROWS)] = None,
    scale: Annotated[float, typer.Option(min=0.001, help="Multiplies each row's number of items.")] = 1,
    file: Annotated[
        Path | None, typer.Option("--results", help="The JSON file. Without it: one for each scale, in the cache.")
    ] = None,
    show: Annotated[bool, typer.Option("--show", help="Run nothing, and print the results so far.")] = False,
    docs: Annotated[
        Path | None,
        typer.Option(exists=True, file_okay=False, help="Run nothing; write this folder's speed.svg and figures.md."),
    ] = None,
) -> None:
    """Time these rows, or all but beams, documents and page. Each result replaces the last of its name."""
    file = file or rig.folder() / f"results-{scale:g}.json"
    try:
        trials = plan.chosen(rows or [])
    except InvalidInput as error:
        raise typer.BadParameter(str(error)) from None
    failures = [] if show or docs else _run(trials, rig.Rig(data, scale), file)
    saved = results.load(file)
    if found := [saved[name] for name in plan.NAMES if name in saved]:
        session.results.print(tables.terminal(found), soft_wrap=False)
        if docs:
            _write_docs(found, docs)
    session.messages.print(f"Results are in {file}" if found else f"There are no results in {file}")
    if failures:
        session.warn(f"These rows failed, so any figure of theirs is an earlier one: {', '.join(failures)}", "red")
    raise typer.Exit(bool(failures) or not found)


def _run(trials: list[tuple[plan.Trial, list[str]]], shared: rig.Rig, file: Path) -> list[str]:
    """The rows that failed. One fault does not cost the rest of a long run."""
    failures, began = [], time.monotonic()
    with contextlib.closing(shared):
        for trial, names in trials:
            session.messages.print(f"{(time.monotonic() - began) / 60:4.1f} min  {', '.join(names)}")
            try:
                results.save(file, [replace(row, machine=shared.machine()) for row in trial.run(shared, names)])
            except Exception:
                session.messages.print_exception(max_frames=6)
                failures += names
                shared.close()
    session.messages.print(f"{(time.monotonic() - began) / 60:4.1f} min  in all")
    return failures


def _write_docs(rows: list[Row], docs: Path) -> None:
    page = docs / "figures.md"
    text, places = _TABLE.subn(lambda _: tables.markdown(rows), page.read_text(encoding="utf-8"))
    if not places:
        raise typer.BadParameter(f"{page} needs the lines <!-- bench --> and <!-- /bench --> around the table's place")
    page.write_text(text, encoding="utf-8")
    (docs / "speed.svg").write_text(chart.svg(rows), encoding="utf-8")


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the servers are stopped
    if not session.results.is_terminal:
        session.results.width = 220
    typer.run(main)
