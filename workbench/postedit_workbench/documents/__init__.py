"""File formats. Each changes nothing in a file but its text and its language marks."""

import re
from collections.abc import Callable
from pathlib import PurePath

from postedit import InvalidInput
from postedit.wire import naming
from postedit_workbench.documents import limits
from postedit_workbench.documents.docx import Docx
from postedit_workbench.documents.html import Html
from postedit_workbench.documents.limits import MAX_FILE
from postedit_workbench.documents.model import Document, Target, Unit
from postedit_workbench.documents.text import Text
from postedit_workbench.documents.xliff import Xliff
from postedit_workbench.documents.xliff.export import as_xliff

__all__ = ["MAX_FILE", "Document", "Target", "Unit", "as_xliff", "becomes_xliff", "read"]

_FORMATS: dict[str, Callable[[bytes], Document]] = {
    **dict.fromkeys((".docx", ".docm", ".dotx", ".dotm"), Docx),
    **dict.fromkeys((".xlf", ".xliff", ".sdlxliff", ".mqxliff", ".mxliff"), Xliff),
    **dict.fromkeys((".html", ".htm", ".xhtml"), Html),
}
_STRUCTURED = {".json", ".po", ".pot", ".resx", ".tmx", ".xml", ".yaml", ".yml"}  # as prose, they would be ruined
_NO_DOCX = {*_STRUCTURED, ".doc", ".md", ".odt", ".pdf", ".rtf", ".txt"}
_XLIFF = re.compile(rb"(?:\xef\xbb\xbf)?(?:\s++|<[?!][^>]*+>)*+<xliff\s")
_ZIP, _OLD_OFFICE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


def read(name: str, data: bytes, source_lang: str | None = None) -> Document:
    """The name's ending chooses the format, or else the content. InvalidInput names the file and the cause.

    `source_lang` overrules an HTML page's own, which decides what parts of it are foreign and left alone.
    """
    with naming(name):
        limits.check(len(data), MAX_FILE, "bytes")
        _refuse_foreign(data)
        try:
            format = _format(PurePath(name).suffix.lower(), data)
            return Html(data, source_lang) if format is Html else format(data)
        except RecursionError:
            raise InvalidInput(f"its markup is nested deeper than the limit of {limits.MAX_DEPTH}") from None


def becomes_xliff(document: Document, name: str) -> bool:
    """Whether the name of its translation asks for that. InvalidInput if it promises another format."""
    suffix = PurePath(name).suffix.lower()
    named = _FORMATS.get(suffix)
    if suffix in (".xlf", ".xliff") or named is type(document):
        return named is not type(document)
    if (named and (named, type(document)) != (Html, Text)) or (isinstance(document, Docx) and suffix in _NO_DOCX):
        raise InvalidInput(f"it cannot be written as {suffix}; give {name} the input's ending, or .xlf for XLIFF")
    return False


def _format(suffix: str, data: bytes) -> Callable[[bytes], Document]:
    named = _FORMATS.get(suffix)
    if data.startswith(_ZIP):
        if named not in (None, Docx):
            raise InvalidInput(f"it is a ZIP archive, not what {suffix} says; unpack it, or give it its right name")
        return Docx
    if named or _XLIFF.match(data):
        return named or Xliff
    if suffix in _STRUCTURED:
        raise InvalidInput(f"{suffix} files are not read; export XLIFF, or name it .txt to translate it as plain text")
    return Text


def _refuse_foreign(data: bytes) -> None:
    if data.startswith(_OLD_OFFICE):  # which is also what holds an encrypted DOCX
        if "EncryptedPackage".encode("utf-16-le") in data:
            raise InvalidInput("it is encrypted; save a copy without the password")
        raise InvalidInput("it is in an old Office format, such as .doc; save it as DOCX")
    for signature, kind in ((b"%PDF-", "a PDF"), (b"{\\rtf", "RTF")):
        if data.startswith(signature):
            raise InvalidInput(f"it is {kind}, which is not read; save it as DOCX")
