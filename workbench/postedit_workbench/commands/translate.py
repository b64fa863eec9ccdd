import contextlib
import functools
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated

import msgspec
import typer

from postedit import Client, InvalidInput, Segment, Translation, wire
from postedit.async_client import TranslateOptions
from postedit.wire import naming
from postedit_workbench import documents, glossary_files, marks, session, text_files
from postedit_workbench.commands import memory as memory_command
from postedit_workbench.documents import Document, Target, translation
from postedit_workbench.documents.docx import Docx
from postedit_workbench.documents.model import base_language
from postedit_workbench.documents.text import Text
from postedit_workbench.documents.xliff import Xliff
from postedit_workbench.memory import recall
from postedit_workbench.text_files import STANDARD


def translate(
    files: Annotated[
        list[Path] | None, typer.Argument(help="DOCX, XLIFF, HTML or UTF-8 text. Without one: standard input.")
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output",
            "-o",
            help="A file, NAME.xlf for XLIFF, or a folder. "
            "Without it: standard output, or NAME.de.EXT for a DOCX or several files.",
        ),
    ] = None,
    source_lang: session.SourceLang = None,
    target_lang: session.TargetLang = None,
    beam: session.Beam = wire.DEFAULT_BEAM,
    formality: Annotated[
        wire.Formality | None, typer.Option(envvar="POSTEDIT_FORMALITY", help="Sie or du, in German.")
    ] = None,
    glossary: Annotated[
        Path | None,
        typer.Option(envvar="POSTEDIT_GLOSSARY", help="CSV or TSV: source terms, and the target terms to use."),
    ] = None,
    memory: Annotated[
        str | None, typer.Option(envvar="POSTEDIT_MEMORY", help="A memory's name. Its exact matches are used.")
    ] = None,
    store: session.StoreFolder = None,
    json: session.Json = False,
    url: session.Url = None,
    mt_model: session.MtModels = None,
) -> None:
    """Translate files, and keep their formatting. On a terminal, the doubtful words of a text are marked."""
    wire.parse_options({"beam": beam}, wire.TranslateOptions)
    files = list(dict.fromkeys(files or [STANDARD]))
    if len(files) > 1 and output and not output.is_dir():
        raise InvalidInput(f"{output} is no folder, and there are {len(files):,} files to write")
    inputs = [*files, glossary] if glossary else files
    with contextlib.ExitStack() as stack:
        connect = functools.cache(lambda: stack.enter_context(session.connect(url, mt_model)))
        outputs = _Outputs(output, len(files) > 1, json, text_files.identities(inputs))
        options: TranslateOptions = {"beam": beam, "formality": formality, "align": json}
        memories = stack.enter_context(_memory(memory, store))
        job = _Job(connect, outputs, (source_lang, target_lang), options, _glossary(glossary), memories)
        failures = 0
        for file in files:
            try:
                job.run(file)
            except (InvalidInput, FileNotFoundError, IsADirectoryError, PermissionError) as error:
                if len(files) == 1:
                    raise
                failures += 1
                cause = f"{error.filename}: {error.strerror}" if isinstance(error, OSError) else error
                session.warn(f"postedit: {cause}", "red")
    if failures:
        raise InvalidInput(f"{failures:,} of {len(files):,} files could not be translated")


def _glossary(file: Path | None) -> Callable[[str, str], wire.Glossary | None]:
    """Its terms for a pair of languages, since those choose its columns."""
    if file is None:
        return lambda *_: None
    name, data = text_files.name(file), text_files.read(file)

    @functools.cache
    def terms(source: str, target: str) -> wire.Glossary:
        with naming(name):
            content = glossary_files.read(data, source, target)
        if skipped := content.skipped:
            more = f", and {len(skipped) - 1:,} more lines," * (len(skipped) > 1)
            session.warn(f"{name}: line {skipped[0]}{more} lacked a source or a target term")
        return content.terms

    return terms


@contextlib.contextmanager
def _memory(name: str | None, store: Path | None) -> Iterator[Callable[[str, str], recall.Lookup | None]]:
    """Its exact matches, for a pair of languages that must be its own."""
    if name is None:
        yield lambda *_: None
        return
    with memory_command.opened(store) as memories:
        memory = memories.named(name)

        def lookup(source: str, target: str) -> recall.Lookup:
            memory.check_languages(source, target)
            return functools.partial(memories.exact, memory.id)

        yield lookup


@dataclass
class _Outputs:
    asked: Path | None
    are_several: bool
    are_json: bool
    inputs: set[text_files.Identity]
    _taken: set[Path] = field(default_factory=set)

    def choose(self, file: Path, document: Document, language: str) -> Path:
        is_binary = isinstance(document, Docx) and not self.are_json and file != STANDARD
        if self.asked and not self.asked.is_dir():
            path = self.asked
        elif self.asked or self.are_several or is_binary:
            name = f"{file.stem}.{language}{file.suffix}" + ".json" * self.are_json
            path = (self.asked or file.parent) / Path(name).name
            if path in self._taken:
                raise InvalidInput(f"{path} is the output of another file with the same name")
            if not self.asked and path.exists():  # someone may have edited it since
                raise InvalidInput(f"{path} exists; name it, or its folder, with -o to replace it")
        else:
            path = STANDARD
        text_files.check_output(path, self.inputs)
        self._taken.add(path)
        return path


@dataclass
class _Job:
    connect: Callable[[], Client]  # not before a file has proved good, since a private server is slow to start
    outputs: _Outputs
    languages: tuple[str | None, str | None]
    options: TranslateOptions
    glossary: Callable[[str, str], wire.Glossary | None]
    memory: Callable[[str, str], recall.Lookup | None]

    def run(self, file: Path) -> None:
        name = text_files.name(file)
        document = documents.read(name, text_files.read(file), self.languages[0])
        with naming(name):
            source, target = translation.languages(document, *self.languages)
            output = self.outputs.choose(file, document, target)
            as_xliff = not self.outputs.are_json and documents.becomes_xliff(document, output.name)
            options = self.options | {"source_lang": base_language(source), "target_lang": base_language(target)}
            options["glossary"], memory = self.glossary(source, target), self.memory(source, target)
            label = f"{name}: " if self.outputs.are_several else ""
            if isinstance(document, Text) and not as_xliff:
                done = self._text(document.text, output, label, options, memory)
            else:
                options["estimate"] = self.outputs.are_json or as_xliff or isinstance(document, Xliff)  # for the score
                write = functools.partial(document.write, language=target)
                if as_xliff:
                    original = Path(name).name, document.units
                    write = functools.partial(documents.as_xliff, *original, source_lang=source, target_lang=target)
                done = self._document(document, write, output, label, options, memory)
        if memory:
            matches = sum(segment.models == recall.MEMORY for segment in done)
            session.warn(f"{label}{matches:,} of {len(done):,} segments came from the memory", "dim")
        if output not in (STANDARD, self.outputs.asked):
            session.warn(f"Wrote {output}", "dim")

    def _text(
        self, text: str, output: Path, label: str, options: TranslateOptions, memory: recall.Lookup | None
    ) -> list[Segment]:
        client, json = self.connect(), self.outputs.are_json
        shows_marks = output == STANDARD and not json and session.results.is_terminal
        with session.progress(f"{label}Translating", len(text)) as progress:
            result = client.translate(text, **options | {"estimate": json or shows_marks, "progress": progress})
        if memory:
            result = recall.applied(text, result, memory, is_tagged=False)
        if shows_marks:
            session.results.print(marks.marked_text(result), end="" if result.text.endswith("\n") else "\n")
        else:
            text_files.write(output, _json(result) if json else result.text.encode())
        line, counted = 1, 0
        for segment in result.segments:
            line, counted = line + text.count("\n", counted, segment.source_start), segment.source_start
            for problem in segment.problems:
                session.warn(f"{label}line {line}: {problem}")
        return result.segments

    def _document(
        self,
        document: Document,
        write: Callable[[list[Target | None]], bytes],
        output: Path,
        label: str,
        options: TranslateOptions,
        memory: recall.Lookup | None,
    ) -> list[Segment]:
        client, json, units = self.connect(), self.outputs.are_json, document.units
        with session.progress(f"{label}Translating", sum(len(unit.source) for unit in units)) as progress:
            results = translation.translate(client, document, memory, **options | {"progress": progress})
        done: list[tuple[str, Translation]] = [
            (unit.place, result) for unit, result in zip(units, results, strict=True) if result
        ]
        if json:
            text_files.write(output, _json([{"place": at, **msgspec.to_builtins(result)} for at, result in done]))
        else:
            text_files.write(output, write(translation.targets(results)))
        for place, result in done:
            for segment in result.segments:
                for problem in segment.problems:
                    session.warn(f"{label}{place}: {problem}")
        if kept := len(units) - len(done):
            session.warn(f"{label}{kept:,} of {len(units):,} segments had a translation, and keep it", "dim")
        return [segment for _, result in done for segment in result.segments]


def _json(result: object) -> bytes:
    return msgspec.json.encode(result) + b"\n"
