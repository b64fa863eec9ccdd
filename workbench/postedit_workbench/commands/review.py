from pathlib import Path
from typing import Annotated

import msgspec
import typer

from postedit import InvalidInput, Segment, wire
from postedit.wire import naming
from postedit_workbench import documents, marks, session, text_files
from postedit_workbench.documents import Unit, report, tagged, translation
from postedit_workbench.documents.model import base_language
from postedit_workbench.documents.xliff import Xliff
from postedit_workbench.text_files import STANDARD

BELOW_THRESHOLD = 4  # an exit status


def review(
    file: Annotated[Path, typer.Argument(help="XLIFF, or a text with one source a line.")],
    target: Annotated[Path | None, typer.Argument(help="That text's translation, line for line.")] = None,
    source_lang: session.SourceLang = None,
    target_lang: session.TargetLang = None,
    json: session.Json = False,
    html: Annotated[Path | None, typer.Option(help="Write a report to this file, in the place of the list.")] = None,
    fail_under: Annotated[
        float | None,
        typer.Option(
            envvar="POSTEDIT_FAIL_UNDER",
            help=f"Exit with status {BELOW_THRESHOLD} if the quality of the whole is below this, from 0 to 1.",
        ),
    ] = None,
    url: session.Url = None,
) -> None:
    """Estimate an existing translation, and list its segments with their marks, the worst first."""
    if fail_under is not None and not 0 <= fail_under <= 1:
        raise InvalidInput(f"--fail-under is {fail_under:g}; it must be from 0 to 1, such as 0.8 for 80%")
    if html:
        text_files.check_output(html, text_files.identities([file, target or file]))
    name, is_xliff = text_files.name(target or file), target is None
    if target:
        units, languages = _line_pairs(file, target), (source_lang or "en", target_lang or "de")
    else:
        units, languages = _xliff(file, source_lang, target_lang)
    segments = _estimate(name, units, languages, is_xliff, url)
    rows = [(unit.place, segment) for unit, segment in zip(units, segments, strict=True)]
    worst_first = sorted(rows, key=lambda row: row[1].quality or 0)
    quality, empty = translation.quality(segments) or 0, sum(not unit.target for unit in units)
    summary = f"Quality {quality:.1%}. Segments: {len(units):,}" + f", not translated: {empty:,}" * bool(empty) + "."
    if html:
        text_files.write(html, report.page(f"Review of {name}", summary, worst_first, languages, is_xliff))
    if json:
        items = [_place(place, is_xliff) | msgspec.to_builtins(segment) for place, segment in rows]
        text_files.write(STANDARD, msgspec.json.encode(items) + b"\n")
    elif not html:
        colour, width = bool(session.results.color_system), max(len(place) for place, _ in rows)
        for place, segment in worst_first:
            session.results.print(marks.report(f"{place:<{width}} ", segment, colour, is_xliff))
    session.messages.print(summary)
    if fail_under is not None and quality < fail_under:
        session.warn(f"postedit: the quality is below {fail_under:.1%}", "red")
        raise typer.Exit(BELOW_THRESHOLD)


def _xliff(file: Path, source_lang: str | None, target_lang: str | None) -> tuple[list[Unit], tuple[str, str]]:
    document = documents.read(name := text_files.name(file), text_files.read(file))
    with naming(name):
        if not isinstance(document, Xliff):
            raise InvalidInput("it is no XLIFF; give that, or a text and its translation, line for line")
        units = [unit for unit in document.units if unit.target or tagged.has_words(unit.source)]
        return units, translation.languages(document, source_lang, target_lang)


def _line_pairs(source: Path, target: Path) -> list[Unit]:
    sources, targets = text_files.read_lines(source), text_files.read_lines(target)
    for longer, other in ((sources, targets), (targets, sources)):
        while len(longer) > len(other) and not longer[-1].strip():
            longer.pop()
    if len(sources) != len(targets):
        raise InvalidInput(f"{source} has {len(sources):,} lines but {target} has {len(targets):,}")
    pairs = enumerate(zip(sources, targets, strict=True), 1)
    return [Unit(*pair, place=f"line {number}") for number, pair in pairs if "".join(pair).strip()]


def _estimate(
    name: str, units: list[Unit], languages: tuple[str, str], is_xliff: bool, url: str | None
) -> list[Segment]:
    sources, targets = [unit.source for unit in units], [unit.target or "" for unit in units]
    if not units:
        raise InvalidInput(f"{name}: there is nothing to review")
    for unit, source, target in zip(units, sources, targets, strict=True):
        with naming(f"{name}: {unit.place}"):
            wire.check_pairs([source], [target])
    with session.connect(url) as client, session.progress("Estimating", sum(map(len, sources))) as progress:
        return client.estimate(
            sources,
            targets,
            source_lang=base_language(languages[0]),
            target_lang=base_language(languages[1]),
            format="xml" if is_xliff else "text",
            progress=progress,
        )


def _place(place: str, is_xliff: bool) -> dict[str, object]:
    return {"place": place} if is_xliff else {"place": place, "line": int(place.removeprefix("line "))}
