from pathlib import Path
from typing import Annotated

import msgspec
import typer

from postedit import Translation, wire
from postedit_workbench import marks, session, text_files
from postedit_workbench.text_files import STANDARD


def translate(
    file: Annotated[Path, typer.Argument(help="UTF-8 text, or - for standard input.")] = STANDARD,
    output: Annotated[Path, typer.Option("--output", "-o", help="Where to write.")] = STANDARD,
    source_lang: session.SourceLang = "en",
    target_lang: session.TargetLang = "de",
    beam: session.Beam = wire.DEFAULT_BEAM,
    formality: Annotated[
        wire.Formality | None, typer.Option(envvar="POSTEDIT_FORMALITY", help="Sie or du, in German.")
    ] = None,
    json: session.Json = False,
    url: session.Url = None,
    mt_model: session.MtModels = None,
) -> None:
    """Translate a text. On a terminal, doubtful words are marked."""
    wire.parse_options({"beam": beam}, wire.TranslateOptions)
    if output != STANDARD:
        text_files.check_output(output, file)
    text = text_files.read(file)
    shows_marks = output == STANDARD and not json and session.results.is_terminal
    with session.connect(url, mt_model) as client:
        with session.progress("Translating", len(text)) as progress:
            result = client.translate(
                text,
                source_lang=source_lang,
                target_lang=target_lang,
                beam=beam,
                formality=formality,
                estimate=json or shows_marks,
                progress=progress,
            )
        if shows_marks:
            session.results.print(marks.marked_text(result), end="" if result.text.endswith("\n") else "\n")
        else:
            text_files.write(output, msgspec.json.encode(result) + b"\n" if json else result.text.encode())
        _list_problems(text, result)


def _list_problems(text: str, result: Translation) -> None:
    line, counted = 1, 0
    for segment in result.segments:
        line, counted = line + text.count("\n", counted, segment.source_start), segment.source_start
        for problem in segment.problems:
            session.messages.print(marks.printable(f"line {line}: {problem}"), style="yellow")
