"""A glossary as CSV or TSV, the way spreadsheets save and open it."""

import csv
import io
import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import islice, product

from postedit import InvalidInput, wire
from postedit_workbench.documents import text
from postedit_workbench.documents.model import base_language

_SEPARATORS = "\t;,|"  # of two that fit equally well, the later is likelier to be part of a term
_DECLARED = re.compile(r'"?sep=(.)"?[,;\t]*(?=[\r\n])', re.IGNORECASE)
_TOP = 20  # rows, among which the header is
_NAMES = {
    "en": "english englisch",
    "de": "german deutsch",
    "fr": "french französisch français",
    "es": "spanish spanisch español",
    "it": "italian italienisch italiano",
    "nl": "dutch niederländisch nederlands",
    "pl": "polish polnisch polski",
    "pt": "portuguese portugiesisch português",
    "ro": "romanian rumänisch română",
    "source": "src quelle quellsprache ausgangssprache",
    "target": "tgt translation translations ziel zielsprache übersetzung übersetzungen",
    "term": "terms begriff begriffe benennung",  # the source, unless another column is
}
_MEANINGS = {name: meaning for meaning, names in _NAMES.items() for name in (meaning, *names.split())}
_FILLER = re.compile(r"\b(?:terms?|text|words?|language|begriff|benennung)\b|\(.*\)")
_TAG = re.compile(r"([a-z]{2,3})(?:[-_][a-z0-9]{2,8})*")
# What a spreadsheet would take for a formula, a number, a date or a truth value.
_MONTH = r"(?:jan|feb|m[aä]r|apr|ma[iy]|ju[nl]|aug|sep|o[ck]t|nov|de[cz])[a-z]{0,6}"
_NOT_TEXT = re.compile(
    rf"'*+(?:[=+\-@#＝＋－＠].*|(?=.*\d)[\W\d]*+(?:(?:{_MONTH}|[ap]m|e)[\W\d]*+)?|true|false|wahr|falsch)",
    re.IGNORECASE,
)

type _Row = tuple[int, list[str]]  # with its line


@dataclass(frozen=True)
class Terms:
    terms: dict[str, str]
    skipped: list[int]  # the lines that lack one of their two terms


def read(data: bytes, source_lang: str, target_lang: str) -> Terms:
    """A header names the columns by language, or as source and target. With no header there must be just two."""
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise InvalidInput("it is a workbook; save it as CSV UTF-8")
    rows = _rows(text.decode(data).removeprefix("\ufeff"))
    first, columns, width = _layout(rows, base_language(source_lang), base_language(target_lang))
    terms: dict[str, tuple[str, int]] = {}
    skipped, header = [], rows[first - 1][1] if first else None
    for line, cells in rows[first:]:
        with wire.naming(f"line {line}"):
            if any(cells[width:]):
                raise InvalidInput("it has more cells than the header; put a term that holds the separator in quotes")
            pair = [_unguarded("".join(cells[column : column + 1])) for column in columns]
            if not all(pair):
                skipped.append(line)
            elif cells != header:
                source, target = map(term, pair)
                if (earlier := terms.setdefault(source, (target, line)))[0] != target:
                    raise InvalidInput(f"{source} is {target} here, but {earlier[0]} in line {earlier[1]}; keep one")
    if not terms and (skipped or not first):
        raise InvalidInput("it has no row with a source and a target term, parted by a tab, semicolon or comma")
    return Terms({source: target for source, (target, _) in terms.items()}, skipped)


def write(terms: Mapping[str, str], source_lang: str, target_lang: str) -> bytes:
    """With the byte-order mark by which Excel knows UTF-8, and an apostrophe before what it would not leave as text."""
    file = io.StringIO()
    rows = [["'" * bool(_NOT_TEXT.fullmatch(cell)) + cell for cell in pair] for pair in terms.items()]
    csv.writer(file, quoting=csv.QUOTE_ALL).writerows([(source_lang, target_lang), *rows])
    return file.getvalue().encode("utf-8-sig")


def term(typed: str) -> str:
    """As a glossary keeps it."""
    wire.check_texts("a term", [tidy := _tidy(typed)], wire.MAX_TERM)
    if not tidy:
        raise InvalidInput("a term cannot be empty")
    return tidy


def _tidy(cell: str) -> str:
    return " ".join(unicodedata.normalize("NFC", re.sub("[\u00ad\u200b\ufeff]", "", cell)).split())


def _unguarded(cell: str) -> str:
    return cell.removeprefix("'") if _NOT_TEXT.fullmatch(cell) else cell


def _rows(content: str) -> list[_Row]:
    """Those that are not empty."""
    if declared := _DECLARED.match(content):
        content, separator = content[declared.end() :], declared[1]
    else:
        top = list(islice(filter(str.strip, io.StringIO(content, newline=None)), 5 * _TOP))
        separator = max(_SEPARATORS, key=lambda one: sum(one in re.sub(r'"[^"]*"', "", line) for line in top))
    reader = csv.reader(io.StringIO(content, newline=""), delimiter=separator, skipinitialspace=True, strict=True)
    rows, line = [], 1
    try:
        for cells in reader:
            if any(tidy := list(map(_tidy, cells))):
                rows.append((line, tidy))
            line = reader.line_num + 1
    except csv.Error:
        raise InvalidInput(f"line {line}: a quotation mark opens a cell, and none ends it") from None
    return rows


def _layout(rows: list[_Row], source: str, target: str) -> tuple[int, list[int], int]:
    """The first row of terms, their two columns, and the number of columns."""
    for index, (line, cells) in enumerate(rows[:_TOP]):
        meanings = [_meaning(cell, (source, target)) for cell in cells]
        for pair in ((source, target), ("source", "target"), *product((source, "source", "term"), (target, "target"))):
            if pair[0] != pair[1] and set(pair) <= set(meanings):
                return index + 1, [meanings.index(side) for side in pair], len(cells)
        if len(languages := set(filter(None, meanings)) - {"source", "target", "term"}) > 1:
            raise InvalidInput(
                f"line {line}: its columns are {', '.join(sorted(languages))}, not {source} and {target}"
            )
    used: dict[int, int] = {}
    for line, cells in rows:
        used |= {column: line for column, cell in enumerate(cells) if cell and column not in used}
    if len(used) > 2:
        cause = f"line {sorted(used.values())[2]}: there are more than two columns"
        raise InvalidInput(f"{cause}; add a header that names those of the terms {source} and {target}")
    columns = sorted(used) if len(used) == 2 else [0, 1 + max(used, default=0)]
    return 0, columns, columns[1] + 1


def _meaning(heading: str, languages: tuple[str, str]) -> str | None:
    """A language, or else source, target or term, for such as EN, de-AT, English term and Target (de)."""
    heading = heading.casefold().replace("_", " ").strip("#: ")
    words = _FILLER.sub(" ", heading).split() or re.findall(r"\((.*)\)", heading) or [heading]
    if len(words) == 2 and len(words[1]) == 2:  # with a region
        words.pop()
    if len(words) != 1:
        return None
    name = tag[1] if (tag := _TAG.fullmatch(words[0])) else words[0]
    return name if name in languages else _MEANINGS.get(name)
