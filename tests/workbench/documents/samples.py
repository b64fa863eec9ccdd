"""Small files built in code, and translations that need no model."""

import io
import zipfile

from lxml import etree

from postedit_workbench import documents
from postedit_workbench.documents import Target, tagged

WORD = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
NAMESPACES = (
    f'xmlns:w="{WORD}" xmlns:m="http://schemas.openxmlformats.org/officeDocument/2006/math" '
    'xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006" '
    'xmlns:wp="http://schemas.openxmlformats.org/drawingml/2006/wordprocessingDrawing" '
    'xmlns:a="http://schemas.openxmlformats.org/drawingml/2006/main"'
)
_OFFICE = "application/vnd.openxmlformats-officedocument"


def archive(parts):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as file:
        for name, content in parts.items():
            file.writestr(name, content)
    return data.getvalue()


def unpack(data):
    with zipfile.ZipFile(io.BytesIO(data)) as file:
        return {name: file.read(name) for name in file.namelist()}


def docx(body, others=None, **stories):
    """Each story, such as `header`, is given as what its root holds."""
    roots = {"document": f"<w:body>{body}</w:body>", **stories}
    kinds = {name: f"wordprocessingml.{name}" for name in stories} | {"document": "wordprocessingml.document.main"}
    types = "".join(f'<Override PartName="/word/{n}.xml" ContentType="{_OFFICE}.{kinds[n]}+xml"/>' for n in roots)
    parts = {"[Content_Types].xml": f'<Types><Default Extension="xml" ContentType="application/xml"/>{types}</Types>'}
    parts |= {f"word/{name}.xml": f"<w:{name} {NAMESPACES}>{inner}</w:{name}>" for name, inner in roots.items()}
    return archive(parts | (others or {}))


def p(*content):
    return f"<w:p>{''.join(part if part.startswith('<') else r(part) for part in content)}</w:p>"


def r(content, properties=""):
    inner = content if content.startswith("<") else f'<w:t xml:space="preserve">{content}</w:t>'
    return f"<w:r><w:rPr>{properties}</w:rPr>{inner}</w:r>"


def xliff1(units, languages='source-language="en-US" target-language="de-DE"'):
    return (
        '<xliff version="1.2" xmlns="urn:oasis:names:tc:xliff:document:1.2" xmlns:mq="MQXliff" '
        'xmlns:m="http://www.memsource.com/mxlf/2.0" '
        f'xmlns:sdl="http://sdl.com/FileTypes/SdlXliff/1.0"><file original="a" datatype="xml" {languages}>'
        f"<body>{units}</body></file></xliff>"
    ).encode()


def xliff2(units):
    head = '<xliff version="2.0" xmlns="urn:oasis:names:tc:xliff:document:2.0" srcLang="en">'
    return f'{head}<file id="f">{units}</file></xliff>'.encode()


def unit(source, rest="", attributes="", id=1):
    return f'<trans-unit id="{id}" {attributes}><source>{source}</source>{rest}</trans-unit>'


def sources(name, data):
    return [unit.source for unit in documents.read(name, data).units]


def written(name, data, *targets):
    given = [Target(target) if isinstance(target, str) else target for target in targets]
    return documents.read(name, data).write(given, "de")


def find(xml, path):
    return etree.fromstring(xml).findall(".//" + "/".join(f"{{*}}{step}" for step in path.split("/")))


def swap_case(text):
    """Other words, with every tag in its place."""
    return _changed(text, lambda words: words.swapcase(), 1)


def scramble(text):
    """Every tag moves, and the words look like markup."""
    return _changed(text, lambda words: " ".join(words.split(" ")[::-1]) + "<b>&amp;\"'", -1)


def _changed(text, change, step):
    def walk(nodes):
        return [change(n) if isinstance(n, str) else tagged.Tag(n.name, walk(n.children)) for n in nodes[::step]]

    return tagged.render(walk(tagged.parse(text)))
