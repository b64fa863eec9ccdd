"""What a target may not be, and the faults that can be seen in it without a model.

A segment is a slice of its unit, so it may hold one half of a pair of tags.
"""

import hashlib
import re
from collections import Counter

from postedit import InvalidInput, ProblemKind, wire
from postedit.glossary import Glossary
from postedit_ensemble.text import numbers, terms
from postedit_workbench.documents import tagged
from postedit_workbench.documents.model import base_language
from postedit_workbench.store.records import Document, Problem, Segment

MISSING_TAG, NOT_TRANSLATED = "missing_tag", "not_translated"
MAX_TARGET = wire.MAX_REQUEST  # characters

_TAG = re.compile(r"</?g\d+>|<(?:x|br)\d+/>")
_STRAY = re.compile(r"[<>]|&(?!amp;|lt;|gt;)")
_NAME = re.compile(r"(?<=[</])(?:g|x|br)\d+(?=/?>)")
_CUT_OFF = re.compile(r"(?:<[/\w]*|&\w*)\Z")
_DIGITS = re.compile(r"\d+")


def without_tags(text: str) -> str:
    return tagged.escape(tagged.plain(text))


def whole(text: str) -> bool:
    """Whether it has both halves of each of its pairs."""
    return not tagged.unpaired(text)


def boundary(text: str, at: int) -> int:
    """That offset, or the start of the tag or escape that it is inside."""
    return cut.start() if (cut := _CUT_OFF.search(text, 0, at)) else at


def check_text(name: str, text: str) -> None:
    wire.check_texts(name, [text], MAX_TARGET)
    if stray := _STRAY.search(_TAG.sub(" ", text)):
        raise InvalidInput(f"the {name} has a {stray[0]} that is no part of a tag or an escape")


def check_target(segment: Segment, target: str) -> None:
    """Whatever passes keeps the segment's unit well formed."""
    check_text("target", target)
    known = set(tagged.written_tags(segment.source + segment.draft + segment.target))
    if strangers := Counter(tagged.written_tags(target)) - Counter(known):
        raise InvalidInput(f"the target has the tag {next(iter(strangers))} more often than its source")
    if tagged.unpaired(target) != tagged.unpaired(segment.target):
        raise InvalidInput("a pair of tags is broken, reversed or crosses another")


def problems(document: Document, source: str, target: str) -> list[Problem]:
    source_words, target_words = tagged.plain(source), tagged.plain(target)
    if not target_words.strip():
        return [Problem(ProblemKind.EMPTY)]
    present = set(tagged.names(target))
    missing = [name for name in tagged.names(source) if name not in present]
    if base_language(document.source_lang) == "en":
        absent, invented = numbers.compare(source_words, target_words, base_language(document.target_lang))
        lost = [number.text for number in absent]
        invented = [number for number in invented if number not in lost]  # only spelt the English way
    else:
        wanted, written = (Counter(_DIGITS.findall(words)) for words in (source_words, target_words))
        lost, invented = list(wanted - written), list(written - wanted)
    found = {MISSING_TAG: missing, ProblemKind.LOST_NUMBER: lost, ProblemKind.INVENTED_NUMBER: invented}
    return [Problem(kind, text) for kind, texts in found.items() for text in texts]


def glossary_terms(glossary: Glossary | None, source: str) -> dict[str, str]:
    """Those in a source, each as it stands there."""
    words = tagged.plain(source)
    return {words[term.start : term.end]: term.target for term in terms.terms_of(words, glossary)}


def missing_terms(document: Document, glossary: Glossary, source: str, target: str) -> list[Problem]:
    wanted = terms.terms_of(tagged.plain(source), glossary)
    found = terms.problems(wanted, tagged.plain(target), base_language(document.target_lang))
    return [Problem(problem.kind, problem.text) for problem in found]


def pattern(source: str) -> bytes:
    """The same for a source and its repetitions, whose tags may have other numbers."""
    order: dict[str, int] = {}
    renumbered = _NAME.sub(lambda name: f"{name[0][0]}{order.setdefault(name[0], len(order))}", source)
    return hashlib.blake2b(renumbered.encode(), digest_size=16).digest()


def repeated(model: Segment, repetition: Segment) -> str | None:
    """The model's target with the repetition's tags, if it fits there."""
    names = dict(zip(_NAME.findall(model.source), _NAME.findall(repetition.source), strict=True))
    try:
        check_target(repetition, target := _NAME.sub(lambda name: names[name[0]], model.target))
    except (KeyError, InvalidInput):
        return None
    return target
