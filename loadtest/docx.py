"""The least that makes a Word file."""

import zipfile

_MAIN = "application/vnd.openxmlformats-officedocument.wordprocessingml.document.main+xml"
_SCHEMAS = "http://schemas.openxmlformats.org"


def write_parts(archive: zipfile.ZipFile, body: str) -> None:
    archive.writestr(
        "[Content_Types].xml",
        f'<Types xmlns="{_SCHEMAS}/package/2006/content-types">'
        f'<Override PartName="/word/document.xml" ContentType="{_MAIN}"/></Types>',
    )
    archive.writestr(
        "word/document.xml",
        f'<w:document xmlns:w="{_SCHEMAS}/wordprocessingml/2006/main"><w:body>{body}</w:body></w:document>',
    )
