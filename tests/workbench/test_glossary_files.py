import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from postedit import InvalidInput
from postedit_workbench import glossary_files

TERMS = {"house": "Haus", "big valve": "Ventil, großes"}


def read(text):
    return glossary_files.read(text.encode() if isinstance(text, str) else text, "en-GB", "de")


@pytest.mark.parametrize(
    "text",
    [
        'house,Haus\nbig valve,"Ventil, großes"',
        "\ufeffhouse;Haus\r\n\r\n;\r\nbig valve;Ventil, großes\r\n",
        "house\tHaus\t\r big\u00a0valve \tVentil, großes\t\r",
        'sep=;\nhouse; "Haus"\n"big\nvalve";Ventil, großes\nhouse;Haus',
        ";Source term;Target term\n;house;Haus\n;big valve;Ventil, großes",
        "Our terms, 2024\n\nNo;Deutsch;Note;English (US)\n1;Haus;a, b;house\n2;Ventil, großes;;big valve",
        "de_DE\tfr\tEN-us\nHaus\tmaison\thouse\nVentil, großes\t\tbig valve",
        "Term;Translation\nhouse;Haus\nbig valve;Ventil, großes",
        "Übersetzung;Begriff\nHaus;house\nVentil, großes;big valve",
        "Term;Source;Target\n1;house;Haus\n2;big valve;Ventil, großes",
        "Term (en);Term (de)\nhouse;Haus\nTerm (en);Term (de)\nbig valve;Ventil, großes",
    ],
)
def test_a_file_reads_the_same_however_a_spreadsheet_saved_it(text):
    assert read(text) == glossary_files.Terms(TERMS, [])


def test_the_word_term_can_be_a_term():
    assert read("term,Begriff").terms == {"term": "Begriff"}


def test_terms_that_name_languages_are_no_header_and_half_rows_are_listed():
    content = read("German,Deutsch\nsource,Quelle\nIT,IT\nvalve,\n'tis,es ist")
    assert content.terms == {"German": "Deutsch", "source": "Quelle", "IT": "IT", "'tis": "es ist"}
    assert content.skipped == [4]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("door,Tür".encode("cp1252"), "not valid UTF-8, in line 1"),
        (b"PK\x03\x04", "save it as CSV"),
        ("house\nvalve", "no row with"),
        ("English,French\nhouse,maison", "line 1: its columns are en, fr, not en and de"),
        ("1,house,Haus", "line 1: there are more than two columns"),
        ("en,de\nvalve,Ventil, großes", "line 2: it has more cells"),
        ("house,Haus\n\nhouse,Heim", "line 3: house is Heim here, but Haus in line 1"),
        ('a,b\n"house,Haus\nc,d', "line 2: a quotation mark"),
        ("a," + "b" * 201, "line 1: a term has 201 characters"),
    ],
)
def test_an_ambiguous_file_is_refused_with_its_line(text, cause):
    with pytest.raises(InvalidInput, match=cause):
        read(text)


def test_no_exported_cell_is_a_formula_a_number_or_a_date():
    risky = ["=1+1", "+a", "-a", "@a", "'=a", "007", "1-2", "1E5", "50 %", "May 5", "MARCH1", "TRUE"]
    safe = ["3D printer", "May", "a=b", "'tis"]
    data = glossary_files.write({term: term for term in risky + safe}, "en", "de")
    rows = list(csv.reader(io.StringIO(data.decode("utf-8-sig"))))
    assert rows[1:] == [[f"'{term}"] * 2 for term in risky] + [[term] * 2 for term in safe]


_TERM = st.lists(st.sampled_from([*"'=\",;|1ä ", "en", "de", "sep=", "true"]), min_size=1, max_size=5).map("".join)
_TIDY = _TERM.filter(str.strip).map(glossary_files.term)


@given(st.dictionaries(_TIDY, _TIDY, max_size=4))
def test_an_export_imports_as_the_same_terms(terms):
    assert read(glossary_files.write(terms, "en-GB", "de")).terms == terms
