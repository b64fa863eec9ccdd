"""The time for a Word file, read, translated and written, over that for its sentences as plain text."""

import io
import random
import statistics
import time
import zipfile
from itertools import batched

import typer
from rich.table import Table

from postedit import Client
from postedit_export.corpora import parallel
from postedit_workbench import documents, session
from postedit_workbench.documents import tagged, translation

_SENTENCES_A_PAGE, _SENTENCES_A_PARAGRAPH = 24, 4  # about 450 words a page
_FORMATTED = 0.25  # of the sentences have two words in bold or italics
_MAIN = "application/vnd.openxmlformats-officedocument.wordprocessingml.document.main+xml"
_SCHEMAS = "http://schemas.openxmlformats.org"


def main(
    data: session.Data, pages: int = 100, rounds: int = 3, url: session.Url = None, mt_model: session.MtModels = None
) -> None:
    sources = (source for source, _ in parallel.read_evaluation(data, "newstest2014"))
    sentences = list(dict.fromkeys(sources))[: pages * _SENTENCES_A_PAGE]
    paragraphs = list(batched(sentences, _SENTENCES_A_PARAGRAPH))
    file, plain = _docx(paragraphs), [" ".join(paragraph) for paragraph in paragraphs]
    with session.connect(url, mt_model) as client:
        _time_docx(client, _docx(paragraphs[:4]))  # warm-up
        times = [(_time_plain(client, plain), *_time_docx(client, file)) for _ in range(rounds)]
    text, whole, own = map(statistics.median, zip(*times, strict=True))
    table = Table("plain text", "DOCX", "of that, reading and writing", "more", box=None)
    table.title = f"Seconds for {len(sentences) // _SENTENCES_A_PAGE} pages, median of {rounds}"
    table.add_row(f"{text:.2f}", f"{whole:.2f}", f"{own:.2f}", f"{whole / text - 1:+.1%}")
    session.results.print(table, width=100)


def _time_plain(client: Client, paragraphs: list[str]) -> float:
    start = time.perf_counter()
    client.translate(paragraphs, document=True, estimate=False, align=False)
    return time.perf_counter() - start


def _time_docx(client: Client, file: bytes) -> tuple[float, float]:
    start = time.perf_counter()
    document = documents.read("report.docx", file)
    sent = time.perf_counter()
    results = translation.translate(client, document, estimate=False, align=False)
    answered = time.perf_counter()
    document.write(translation.targets(results), "de")
    seconds = time.perf_counter() - start
    return seconds, seconds - (answered - sent)


def _docx(paragraphs: list[tuple[str, ...]]) -> bytes:
    chance = random.Random(0)
    body = "".join(f"<w:p>{''.join(_runs(s, chance) for s in paragraph)}</w:p>" for paragraph in paragraphs)
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(
            "[Content_Types].xml",
            f'<Types xmlns="{_SCHEMAS}/package/2006/content-types">'
            f'<Override PartName="/word/document.xml" ContentType="{_MAIN}"/></Types>',
        )
        archive.writestr(
            "word/document.xml",
            f'<w:document xmlns:w="{_SCHEMAS}/wordprocessingml/2006/main"><w:body>{body}</w:body></w:document>',
        )
    return file.getvalue()


def _runs(sentence: str, chance: random.Random) -> str:
    """Cut into three, as revisions leave it."""
    words = sentence.split(" ")
    at = chance.randrange(len(words))
    before, middle = "".join(f"{word} " for word in words[:at]), " ".join(words[at : at + 2])
    style = chance.choice(("<w:b/>", "<w:i/>")) if chance.random() < _FORMATTED else ""
    runs = ((before, ""), (middle, style), (sentence[len(before + middle) :] + " ", ""))
    return "".join(
        f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{tagged.escape(text)}</w:t></w:r>'
        for text, properties in runs
    )


if __name__ == "__main__":
    typer.run(main)
