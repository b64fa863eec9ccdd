"""A Word file that is read, translated and written, and its sentences as plain text."""

import io
import random
import zipfile
from itertools import batched

from loadtest.bench.jobs import Items, sources
from loadtest.docx import write_parts
from postedit import Client
from postedit_workbench import documents
from postedit_workbench.documents import tagged, translation

SENTENCES_A_PAGE, _SENTENCES_A_PARAGRAPH = 24, 4  # about 450 words a page
_FORMATTED = 0.25  # of the sentences have two words in bold or italics


def as_text(client: Client, items: Items) -> list[str]:
    texts = [" ".join(paragraph) for paragraph in batched(sources(items), _SENTENCES_A_PARAGRAPH)]
    results = client.translate(texts, document=True, estimate=False, align=False)
    return _padded([result.text for result in results], items)


def as_docx(client: Client, items: Items) -> list[str]:
    document = documents.read("report.docx", _docx(list(batched(sources(items), _SENTENCES_A_PARAGRAPH))))
    results = translation.translate(client, document, estimate=False, align=False)
    document.write(translation.targets(results), "de")
    return _padded([tagged.plain(result.text) for result in results if result], items)


def _padded(paragraphs: list[str], items: Items) -> list[str]:
    """An output for each sentence: a paragraph's first has all its text."""
    return [text for paragraph in paragraphs for text in [paragraph, *[""] * (_SENTENCES_A_PARAGRAPH - 1)]][
        : len(items)
    ]


def _docx(paragraphs: list[tuple[str, ...]]) -> bytes:
    chance = random.Random(0)
    body = "".join(f"<w:p>{''.join(_runs(s, chance) for s in paragraph)}</w:p>" for paragraph in paragraphs)
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        write_parts(archive, body)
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
