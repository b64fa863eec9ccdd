"""A review as one HTML page, which loads nothing and runs nothing."""

from collections.abc import Sequence

from lxml import etree
from lxml.builder import E

from postedit import Segment
from postedit_workbench import marks
from postedit_workbench.documents.xml_files import Element

_STYLE = """
:root { color-scheme: light dark; font: 16px/1.5 system-ui, sans-serif }
body { max-width: 75rem; margin: 2rem auto; padding: 0 1rem }
h1 { font-size: 1.4rem; overflow-wrap: anywhere }
table { border-collapse: collapse; width: 100% }
th, td { padding: .5rem .75rem; text-align: left; vertical-align: top; border-bottom: 1px solid #8885 }
td[lang] { width: 40%; overflow-wrap: anywhere }
tbody th { font-weight: normal; opacity: .75 }
mark { color: inherit; text-underline-offset: .25em }
.doubtful { background: #fc03; text-decoration: underline dotted #b80 2px }
.wrong { background: #f003; text-decoration: underline wavy #d22; font-weight: 600 }
"""


def page(
    title: str, summary: str, rows: Sequence[tuple[str, Segment]], languages: tuple[str, str], is_tagged: bool
) -> bytes:
    """Each row is a place and its segment."""
    policy = {"http-equiv": "Content-Security-Policy", "content": "default-src 'none'; style-src 'unsafe-inline'"}
    title = marks.printable(title)
    head = E.head(
        E.meta(charset="utf-8"),
        E.meta(policy),
        E.meta(name="viewport", content="width=device-width"),
        E.title(title),
        E.style(_STYLE),
    )
    key = E.p("Words are ", _mark("doubtful", 1), " or ", _mark("probably wrong", 2), ". ")
    key.append(E.span(_mark(marks.GAP, 2), " stands where a word seems to be missing."))
    table = E.table(
        E.thead(E.tr(*(E.th(heading, scope="col") for heading in ("Place", "Quality", "Source", "Target")))),
        E.tbody(*(_row(place, segment, languages, is_tagged) for place, segment in rows)),
    )
    root = E.html(head, E.body(E.h1(title), E.p(summary), key, table), lang="en")
    return etree.tostring(root, method="html", encoding="utf-8", doctype="<!DOCTYPE html>")


def _row(place: str, segment: Segment, languages: tuple[str, str], is_tagged: bool) -> Element:
    target = [_mark(text, level) if level else text for text, level in marks.pieces(segment, is_tagged)]
    return E.tr(
        E.th(marks.printable(place), scope="row"),
        E.td(marks.percent(segment.quality)),
        E.td(marks.shown(segment.source, is_tagged), lang=languages[0]),
        E.td(*target, lang=languages[1]),
    )


def _mark(text: str, level: int) -> Element:
    return E.mark(text, {"class": "wrong" if level == 2 else "doubtful"})
