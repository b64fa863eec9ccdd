"""What the post-editor may do to a word. It sees no source, so all that carries a fact is out of its reach."""

from collections.abc import Sequence

import regex

from postedit.results import Change
from postedit_ensemble.text.protect import protected_spans
from postedit_ensemble.text.words import Span

# An edit is one of these, "=WORD" to replace, "+WORD" to put in before, or "~ENDING" to inflect.
KEEP, DELETE, OTHER = "", "-", "?"  # the last is a change that no edit can make
ENDING = regex.compile(r"(?<=^\p{Ll}{3,})e[mnrs]?$")
_NUMERAL = r"(?:eins|zwei|drei|vier|fünf|sech|sieb|acht|neun|zehn|elf|zwölf|zwanzig|hundert|tausend|erste|dritte)\w*"
_FACTS = regex.compile(
    rf"(?:ein(?:und)?)?{_NUMERAL}|nicht\w*|nie\w*|ohne|nur|oder|mehr|weniger|über|unter|vor|nach|gegen"
    r"|ich|mi(?:ch|r)|du|di(?:ch|r)|er|ih[mn]|ihnen|sie|es|wir|uns|ihr|euch|man"
    r"|(?:k[aöo]nn|m[uü]ss|soll|d[aüu]rf|w[io]ll)(?:te)?(?:e?n|e?s?t|e)?"
)
_STEMS = regex.compile(r"[kmds]ein|ihr|unser|eue?r")  # whose ending alone may change


def allows(word: str, edit: str) -> bool:
    """Capitals mark names as well as nouns, so those stay, as do numbers, negations, pronouns and modal verbs."""
    if edit == OTHER:
        return False
    if edit.startswith("~"):
        return bool(ENDING.search(word)) and not _FACTS.fullmatch(word) and edited(word, edit) != word
    new, old = edit[1:], "" if edit.startswith("+") else word
    stems = {stem[0] if (stem := _STEMS.match(text)) else "" for text in (old, new)}
    return old != new and len(stems) == 1 and all(_is_free(text) for text in (old, new) if text)


def _is_free(word: str) -> bool:
    return word == "," or (word.isalpha() and word.islower() and not _FACTS.fullmatch(word))


def edited(word: str, edit: str) -> str:
    if edit.startswith("~"):
        return ENDING.sub(edit[1:], word)
    return f"{edit[1:]} {word}" if edit.startswith("+") else edit[1:] if edit else word


def open_places(text: str, words: list[Span]) -> list[bool]:
    """The words that stand alone between others, and are in no protected span and no name such as Ludwig von Mises."""
    closed = bytearray(len(text))
    for start, end in [*protected_spans(text), *(name.span() for name in _NAME.finditer(text))]:
        closed[start:end] = b"\1" * (end - start)
    return [not closed[start] and bool(_ALONE.match(text, start, end + 1)) for start, end in words]


_NAME = regex.compile(r"(?<=\p{Lu}\p{Ll}+ )(?:v[ao]n(?: de[nr])?|de|del|da|di|bin|of|the|and) (?=\p{Lu})")
_ALONE = regex.compile(r"(?<=\pL), |(?<=[\w,] )\pL+[ ,.!?]")


def applied(text: str, edits: Sequence[tuple[Span, str]]) -> tuple[str, list[Change]]:
    """`edits` are in order, and are of open words."""
    new, done, changes = "", 0, []
    for (start, end), edit in edits:
        word = text[start:end]
        if edit.startswith("+"):
            is_sign = edit == "+,"
            start, end, written = start - is_sign, start - is_sign, edit[1:] + " " * (not is_sign)
        else:
            start, written = start - (edit == DELETE and word != ","), edited(word, edit)
        new += text[done:start]
        changes.append(Change(len(new), len(new) + len(written), start, end, text[start:end]))
        new, done = new + written, end
    return new + text[done:], changes
