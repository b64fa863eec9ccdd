"""One way in for both formats."""

from postedit.markup.html_reader import read_html
from postedit.markup.outline import Outline
from postedit.markup.pieces import Format
from postedit.markup.xml_reader import read_xml


def read(text: str, format: Format, language: str, *, is_segment: bool = False) -> Outline:
    """XML must be well formed, unless it is a segment, whose pairs may reach into others."""
    return read_html(text, language) if format == "html" else read_xml(text, is_segment)
