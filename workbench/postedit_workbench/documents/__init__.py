"""File formats. Each changes nothing in a file but its text and its language marks."""

from pathlib import PurePath

from postedit import InvalidInput
from postedit_workbench.documents.model import Document, Target, Unit
from postedit_workbench.documents.text import Text

__all__ = ["MAX_FILE", "Document", "Target", "Unit", "read"]

MAX_FILE = 100 * 10**6  # bytes


def read(name: str, data: bytes) -> Document:
    """The name's ending chooses the format. InvalidInput names the file and the cause."""
    try:
        if len(data) > MAX_FILE:
            raise InvalidInput(f"it has {len(data):,} bytes; the limit is {MAX_FILE // 10**6} MB")
        if PurePath(name).suffix.lower() in (".html", ".htm", ".xhtml"):
            from postedit_workbench.documents.html import Html

            return Html(data)
        return Text(data)
    except InvalidInput as error:
        raise InvalidInput(f"{name}: {error}") from None
