from pathlib import Path
from typing import Annotated

import msgspec
import typer

from postedit import InvalidInput, wire
from postedit_workbench import marks, session, text_files


def review(
    source: Annotated[Path, typer.Argument(help="One source a line.")],
    target: Annotated[Path, typer.Argument(help="Its translation, line for line.")],
    source_lang: session.SourceLang = "en",
    target_lang: session.TargetLang = "de",
    json: session.Json = False,
    url: session.Url = None,
) -> None:
    """Estimate an existing translation, and list its lines with their marks, the worst first."""
    sources, targets = _lines(source), _lines(target)
    for longer, other in ((sources, targets), (targets, sources)):
        while len(longer) > len(other) and not longer[-1].strip():
            longer.pop()
    if len(sources) != len(targets):
        raise InvalidInput(f"{source} has {len(sources):,} lines but {target} has {len(targets):,}")
    lines = [index for index, pair in enumerate(zip(sources, targets, strict=True)) if "".join(pair).strip()]
    with session.connect(url) as client, session.progress("Estimating", sum(map(len, sources))) as progress:
        segments = client.estimate(
            [sources[index] for index in lines],
            [targets[index] for index in lines],
            source_lang=source_lang,
            target_lang=target_lang,
            progress=progress,
        )
    numbered = [(index + 1, segment) for index, segment in zip(lines, segments, strict=True)]
    if json:
        items = [{"line": line, **msgspec.to_builtins(segment)} for line, segment in numbered]
        text_files.write(text_files.STANDARD, msgspec.json.encode(items) + b"\n")
        return
    colour, width = bool(session.results.color_system), len(str(len(sources)))
    for line, segment in sorted(numbered, key=lambda item: item[1].quality or 0):
        session.results.print(marks.report(f"line {line:>{width}} ", segment, colour))


def _lines(path: Path) -> list[str]:
    lines = text_files.read_lines(path)
    for number, line in enumerate(lines, 1):
        wire.check_texts(f"line {number} of {path}", [line], wire.MAX_SIDE)
    return lines
