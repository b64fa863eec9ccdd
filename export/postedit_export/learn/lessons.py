"""From what people have confirmed to the sentences to learn from, and those that are held out."""

import hashlib
from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass

from postedit.errors import InvalidInput
from postedit_ensemble.mt import checks
from postedit_ensemble.text import protect
from postedit_ensemble.text.pairing import paired_parts
from postedit_ensemble.text.sentences import sentence_spans

LANGUAGES = "en", "de"
FEWEST = 200  # sentences. With fewer, those held out could not tell a gain from chance
MOST = 10_000  # segments, whose encoder states take about half a gigabyte
_HELD_SHARE, _FEWEST_HELD, _MOST_HELD = 1 / 8, 50, 500
_LONGEST = 5000  # characters of a segment


@dataclass(frozen=True)
class Edit:
    """In plain text. A memory has no draft."""

    source: str
    target: str
    draft: str = ""


@dataclass(frozen=True)
class Lesson:
    """One sentence of an edit, and the same with markers, as the translator reads it."""

    edit: Edit
    source: str
    target: str
    kept: list[protect.Protected]


def latest(edits: Iterable[Edit]) -> list[Edit]:
    """The last edit of each source, and of those the last `MOST`."""
    found: dict[str, Edit] = {}
    for edit in edits:
        if edit.source.strip() and edit.target.strip() and max(map(len, vars(edit).values())) <= _LONGEST:
            found.pop(edit.source, None)
            found[edit.source] = edit
            if len(found) > MOST:
                del found[next(iter(found))]
    _require_enough(len(found), "different segments from English to German")
    return list(found.values())


def split(edits: list[Edit], alphabet: Container[str]) -> tuple[list[Lesson], list[Lesson]]:
    """To learn from, and held out. A hash of the source decides, so a sentence keeps its side as a memory grows."""
    distinct = {_key(lesson.source): lesson for edit in edits for lesson in _lessons(edit, alphabet)}
    _require_enough(len(distinct), "different sentences whose target has the source's numbers and placeholders")
    lessons = [distinct[key] for key in sorted(distinct)][:MOST]
    held = min(max(round(len(lessons) * _HELD_SHARE), _FEWEST_HELD), _MOST_HELD)
    return lessons[held:], lessons[:held]


def _lessons(edit: Edit, alphabet: Container[str]) -> Iterator[Lesson]:
    """A target that would fail the checks on a draft would teach the model to fail them."""
    parts = paired_parts(edit.source, edit.target, LANGUAGES, alphabet)
    if len(parts) not in (1, len(sentence_spans(edit.source, LANGUAGES[0]))):  # cut by length, and not by sense
        return
    for part, target in parts:
        if part.has_words and not checks.problems(checks.Brief(part.text, *LANGUAGES), target):
            own = edit if len(parts) == 1 else Edit(*(protect.unmask(text, part.kept) for text in (part.text, target)))
            yield Lesson(own, part.text, target, part.kept)


def _key(source: str) -> bytes:
    """Sentences that differ only in case, signs or digits are one, or the test would hold what was learned."""
    return hashlib.sha256("".join(filter(str.isalpha, source.casefold())).encode()).digest()


def _require_enough(count: int, what: str) -> None:
    if count < FEWEST:
        raise InvalidInput(f"too little to learn from: {count} {what}, and it takes {FEWEST}")
