"""Which words `adjust` may touch, and the forms that it may give them."""

from collections.abc import Sequence

import regex

_BEFORE, _AFTER = 3, 2  # words around a change: an article and adjectives, a verb or a relative pronoun
_FAMILIES = [
    family.split(", ")
    for family in (
        "der, die, das, den, dem, des, dessen, deren, denen",
        "er, sie, es, ihn, ihm",
        "im, ins, in der, in die, in den",
        "am, ans, an der, an die, an den",
        "zum, zur, zu den",
        "vom, von der, von den",
        "beim, bei der, bei den",
        "ist, sind",
        "hat, haben",
        "wird, werden",
        "kann, können",
        "muss, müssen",
        "will, wollen",
        "darf, dürfen",
        "gibt, geben",
        "soll, sollen",
        "war, waren",
    )
]
_IRREGULAR = {word: family for family in _FAMILIES for word in family}
_INVARIABLE = regex.compile(
    r"und|oder|aber|sondern|nicht|nie|mit|seit|von|bei|aus|auf|für|über|unter|hinter|gegen|wegen|neben|ohne|zwischen"
    r"|vor|nach|durch|bis|als|wie|wenn|weil|dass|denn|dann|auch|nur|schon|sehr|hier|dort|immer|wieder|heute|sich|man"
    r"|ich|wir|mich|mir|uns|dich|dir|Sie|Ihnen|wer|was|Herr"
)
_INFLECTED = regex.compile(r"(?i)(?=.{,36}$)((?:[a-zäöüß]+-)*[a-zäöüß]{3,}?)(?-i:e[mnrs]?)?")
_VERB = regex.compile(r"(\p{Ll}{3,}?)(?:e?t|en)")


def forms(word: str) -> list[str]:
    """The word first. Few of the rest need be German: the model chooses among them."""
    if _INVARIABLE.fullmatch(word):
        return [word]
    if family := _IRREGULAR.get(word.lower()):
        found = [form.capitalize() if word.istitle() else form for form in family]
    elif inflected := _INFLECTED.fullmatch(word):
        found = [inflected[1] + ending for ending in ("", "e", "em", "en", "er", "es")]
        if word.istitle():
            found += [word + "n", word + "s", word.removesuffix("n"), word.removesuffix("s")]
        elif verb := _VERB.fullmatch(word):
            found += [verb[1] + ending for ending in ("t", "et", "en")]
    else:
        found = []
    return list(dict.fromkeys([word, *found]))


def within_reach(changed: Sequence[bool]) -> set[int]:
    near = {at for index, own in enumerate(changed) if own for at in range(index - _BEFORE, index + _AFTER + 1)}
    return {at for at in near if 0 <= at < len(changed) and not changed[at]}
