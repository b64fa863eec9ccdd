"""Context is to change genders. A draft in which much else has changed has been led astray."""

from collections import Counter

import regex

from postedit_ensemble.text.numbers import GERMAN_COUNT
from postedit_ensemble.text.words import words_of

_GENDERED = regex.compile(
    r"e[rs]|sie|ih[mn]|d(?:e[mnrs]|ie|as|essen|eren)|(?:[ks]?ein|ihr|dies|welch)(?:e[mnrs]?)?|[iavz]\w{0,2}m|zur"
)
_FACT = regex.compile(
    r"(?:ich|mich|mir|du|dich|dir|wir|uns|man|nichts?|nie\w*|ohne|euro|dollar)$|kein|\d.*|" + GERMAN_COUNT
)
_ENDING = regex.compile(r"(?<=\w{3})(?:in(?:nen)?|e[mnrs]?|s|mann|frau){1,3}$")
_UMLAUTS = str.maketrans("äöü", "aou")


def is_regendered(first: str, second: str) -> bool:
    """Whether the second draft is the first with other genders, but for about a word in five that is no fact."""
    old, new = ([word.lower() for word in words_of(text) if word[0].isalnum()] for text in (first, second))
    lost, added = Counter(old) - Counter(new), Counter(new) - Counter(old)
    left, right = _stems(lost), _stems(added)
    has_gender = added.total() > (right - left).total()
    others = max((left - right).total(), (right - left).total())
    return has_gender and others <= 1 + len(old) // 5 and _facts(old) == _facts(new)


def _stems(words: Counter[str]) -> Counter[str]:
    return Counter(
        _ENDING.sub("", word).translate(_UMLAUTS) for word in words.elements() if not _GENDERED.fullmatch(word)
    )


def _facts(words: list[str]) -> set[str]:
    return {found[0] for word in words if (found := _FACT.match(word))}
