"""Word's fields: a start, a code, a separator, the result that shows, and an end. They nest, and span paragraphs."""

import re
from dataclasses import dataclass

from postedit_workbench.documents.docx.runs import value
from postedit_workbench.documents.xml_files import Element, name

# The others show a number, a date, a name or a citation, which Word or an add-in writes again.
_SHOW_PROSE = {"HYPERLINK", "REF", "STYLEREF", "TOC", "INDEX", "FORMTEXT", "IF", "QUOTE"}
_KIND = re.compile(r"\s*(\w*)")
_NUMBER_SWITCH = re.compile(r"\s\\[rnw]\b")  # a cross-reference shows its paragraph's number, such as 3.2(a)
_LONGEST_CODE = 200  # of which the start is enough


def shows_prose(code: str) -> bool:
    kind = _KIND.findall(code.upper())[0]
    return kind in _SHOW_PROSE and not (kind in ("REF", "STYLEREF") and _NUMBER_SWITCH.search(code))


@dataclass(eq=False)
class Field:
    in_prose: bool  # no field around it hides it
    code: str = ""
    is_open: bool = False  # its result has begun, and is prose


class Fields:
    """Those that have started and not ended, as the runs of a text go by."""

    def __init__(self) -> None:
        self._stack: list[Field] = []

    @property
    def in_prose(self) -> bool:
        return not self._stack or self._stack[-1].is_open

    def step(self, element: Element) -> tuple[Field | None, Field | None]:
        """The field whose prose this child of a run opens, and the one whose prose it closes."""
        mark = value(element, "fldCharType") if name(element) == "fldChar" else name(element)
        if mark == "begin":
            self._stack.append(Field(self.in_prose))
        elif self._stack:
            field = self._stack[-1]
            if mark == "instrText" and len(field.code) < _LONGEST_CODE:
                field.code = (field.code + (element.text or "")).lstrip()
            elif mark == "separate" and field.in_prose and shows_prose(field.code):
                field.is_open = True
                return field, None
            elif mark == "end" and self._stack.pop().is_open:
                return None, field
        return None, None
