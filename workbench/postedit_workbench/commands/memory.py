import contextlib
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich.table import Table
from rich.text import Text

from postedit import InvalidInput
from postedit.wire import naming
from postedit_workbench import marks, session, text_files
from postedit_workbench.documents import tagged
from postedit_workbench.memory import tmx

if TYPE_CHECKING:
    from postedit_workbench.store.memories import Memories

_SHOWN = 20  # entries

Name = Annotated[str, typer.Argument(help="The memory's.")]

app = typer.Typer(help="Keep translation memories, which the workbench shares.")


@contextlib.contextmanager
def opened(folder: Path | None) -> Iterator["Memories"]:
    from postedit_workbench.store import Store  # needs the server's packages

    with contextlib.closing(Store(folder)) as store:
        yield store.memories


@app.command("list")
def list_(store: session.StoreFolder = None) -> None:
    """List the memories."""
    table = Table("Name", "Source", "Target", "Entries", box=None, pad_edge=False)
    with opened(store) as memories:
        for memory in memories.all():
            table.add_row(Text(memory.name), Text(memory.source_lang), Text(memory.target_lang), f"{memory.size:,}")
    session.results.print(table)


@app.command("import")
def import_(
    name: Name,
    file: Annotated[Path, typer.Argument(exists=True, dir_okay=False, help="TMX.")],
    source_lang: Annotated[str | None, typer.Option(help="For a new memory, if not the file's.")] = None,
    target_lang: Annotated[str | None, typer.Option(help="For a new memory, if the file has several.")] = None,
    store: session.StoreFolder = None,
) -> None:
    """Add a TMX file to a memory, which is made if need be."""
    with opened(store) as memories, file.open("rb") as stream, session.messages.status("Importing"):
        if memory := memories.find(name):
            memory.check_languages(source_lang or memory.source_lang, target_lang or memory.target_lang)
            source_lang, target_lang = memory.source_lang, memory.target_lang
        with naming(str(file)):
            content = tmx.Tmx(stream)
            languages = content.languages(source_lang, target_lang)
        memory = memory or memories.create(name, *languages)
        report = memories.load(memory.id, content)
    session.warn(f"{memory.name} ({' to '.join(languages)}): {report}", "none")


@app.command()
def export(
    name: Name,
    output: Annotated[Path, typer.Option("--output", "-o", help="Without it: standard output.")] = text_files.STANDARD,
    store: session.StoreFolder = None,
) -> None:
    """Write a memory as TMX 1.4."""
    with opened(store) as memories:
        memory = memories.named(name)
        text_files.check_output(output, text_files.identities([memories.path]))
        text_files.write(output, tmx.write(memories.entries(memory.id), memory.source_lang, memory.target_lang))


@app.command()
def search(
    name: Name, text: Annotated[str, typer.Argument(help="Of a source or a target.")], store: session.StoreFolder = None
) -> None:
    """Show the last added entries that hold a text."""
    with opened(store) as memories:
        found = memories.concordance(memories.named(name).id, text, _SHOWN + 1)
    for entry in found[:_SHOWN]:
        for side in (entry.source, entry.target):
            line = Text(marks.printable(tagged.plain(side)))
            line.highlight_words([text], "bold", case_sensitive=False)
            session.results.print(line)
        session.results.print()
    if not 0 < len(found) <= _SHOWN:
        session.warn(f"There are more than these {_SHOWN}." if found else "No entry holds that.", "dim")


@app.command()
def delete(
    name: Name,
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask.")] = False,
    store: session.StoreFolder = None,
) -> None:
    """Erase a memory for good."""
    with opened(store) as memories:
        memory = memories.named(name)
        if not (yes or typer.confirm(f"Erase {memory.name} and all its entries ({memory.size:,})?", err=True)):
            raise InvalidInput("nothing was erased")
        memories.delete(memory.id)
