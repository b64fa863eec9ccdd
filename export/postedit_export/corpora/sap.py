"""SAP's post-edits of software documentation (Buschbeck and Exel 2020). They are for research only."""

from pathlib import Path


def read(data: Path) -> list[tuple[str, str, str]]:
    """Source, draft and post-edit. Half of the sources have neither, and are left out."""
    files = (data / f"post-edits/sap/term_postedits.test.ende.{side}" for side in ("src", "mt", "pe"))
    rows = zip(*(file.read_text(encoding="utf-8").split("\n") for file in files), strict=True)
    return [(source.strip(), draft.strip(), edit.strip()) for source, draft, edit in rows if edit.strip()]
