"""The ZIP archive of a Word file."""

import io
import shutil
import zipfile
import zlib
from collections.abc import Iterator
from copy import copy

from postedit import InvalidInput
from postedit.wire import naming
from postedit_workbench.documents import limits, xml_files
from postedit_workbench.documents.xml_files import Element

_TYPES = "[Content_Types].xml"
_ENTRIES = 4  # a field of the record that ends an archive
_ENCRYPTED = 1  # a flag of a ZIP entry


def check(data: bytes) -> None:
    """Of every part, so that a damaged picture is found before the work, and not after it."""
    try:
        if end := zipfile._EndRecData(io.BytesIO(data)):  # type: ignore[attr-defined]
            limits.check(end[_ENTRIES], limits.MAX_PARTS, "parts")  # before they are listed, which takes seconds
        archive = zipfile.ZipFile(io.BytesIO(data))
        parts = archive.infolist()
        limits.check(len(parts), limits.MAX_PARTS, "parts")
        limits.check(sum(part.file_size for part in parts), limits.MAX_UNPACKED, "bytes when unpacked")
        if any(part.flag_bits & _ENCRYPTED for part in parts):
            raise InvalidInput("it is encrypted; save a copy without the password")
        if any(part.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for part in parts):
            raise InvalidInput("it is compressed in a way that Word does not read")
        if len(set(archive.namelist())) < len(parts):
            raise InvalidInput("it is damaged: two of its parts have the same name")
        if damaged := archive.testzip():
            raise InvalidInput(f"it is damaged, in {damaged}")
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError, OverflowError):
        cause = "it is damaged or cut off" if data.startswith(b"PK") else "it is no Word file: a DOCX is a ZIP archive"
        raise InvalidInput(cause) from None
    if _TYPES not in archive.namelist():
        raise InvalidInput("it is a ZIP archive, but no Word file")


class Package:
    def __init__(self, data: bytes) -> None:
        self._archive = zipfile.ZipFile(io.BytesIO(data))
        self._roots: dict[str, Element] = {}
        self._bytes_read = 0
        self.changed: set[str] = set()
        types = self.root(_TYPES)
        defaults = {entry.get("Extension", "").lower(): entry for entry in types.iter("{*}Default")}
        overrides = {entry.get("PartName", "").lower(): entry for entry in types.iter("{*}Override")}
        self._types = {
            part: overrides.get(f"/{part.lower()}", defaults.get(part.rpartition(".")[2].lower(), types))
            for part in self._archive.namelist()
        }

    def parts(self, *kinds: str) -> Iterator[str]:
        """Those whose content type ends in one of these, kind by kind."""
        for kind in kinds:
            for part, entry in self._types.items():
                if entry.get("ContentType", "").removesuffix("+xml").endswith(kind):
                    yield part

    def root(self, part: str) -> Element:
        if part not in self._roots:
            size = self._archive.getinfo(part).file_size
            self._bytes_read += size
            limits.check(self._bytes_read, limits.MAX_MARKUP, "bytes of text and markup")
            with naming(part), self._archive.open(part) as file:
                self._roots[part] = xml_files.parse(file.read(size))
        return self._roots[part]

    def save(self) -> bytes:
        """A part that has not changed is copied byte for byte."""
        output = io.BytesIO()
        with zipfile.ZipFile(output, "w") as archive:
            for part in self._archive.infolist():
                if part.filename in self.changed:
                    archive.writestr(copy(part), xml_files.serialize(self._roots[part.filename]))
                else:
                    with self._archive.open(part) as old, archive.open(copy(part), "w") as new:
                        shutil.copyfileobj(old, new)
        return output.getvalue()
