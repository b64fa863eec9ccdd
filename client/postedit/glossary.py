"""A glossary's terms in a source. The SDK picks the entries that a request can need, and the server places them."""

import html
import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

from postedit import stems
from postedit.errors import InvalidInput
from postedit.wire import MAX_TERM, check_texts

_DENSE = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"  # scripts with no spaces, where any letter may begin a word
_INVISIBLE = "\u00ad\u200b\u2060\ufeff"
_LETTER = rf"[^\W_{_DENSE}]"
# A hyphen parts words as a space does, so "data center" is also in "data-center".
_TOKEN = re.compile(rf"{_LETTER}(?:{_LETTER}|[\u0300-\u036f{_INVISIBLE}])*|[^\s\-‐‑{_INVISIBLE}]")
_PLAIN = str.maketrans({"’": "'", **dict.fromkeys(_INVISIBLE)})
_JOINED = re.compile(r"(?<=\w[-‐‑])")  # in-house has nothing to do with a house
_GAP = re.compile(rf"[-‐‑]?[\s{_INVISIBLE}]*")
_POSSESSIVE = re.compile(r"['’]s\b")
_TAGS = re.compile(r"(?:<[^<>]*>)+")
_ACRONYM = 3  # letters; up to this, capitals tell IT from "it" and WHO from "who"
_MOST_CUTS = 4  # by tags, in one word

type _Key = tuple[str, ...]


class Term(NamedTuple):
    """A place in a source, and the words that its translation must have."""

    start: int
    end: int
    target: str
    kept: bool = False  # it is left untranslated, so `target` is the source's own text
    plural: bool = False  # a noun, of which the glossary has the singular


class Glossary:
    """A trie of words, so that a search costs the same whatever the number of entries."""

    def __init__(self, entries: Iterable[tuple[str, str]], languages: tuple[str, str]) -> None:
        self._language, self._target_language = languages
        self._entries: dict[_Key, list[tuple[str, str]]] = {}
        self._next: dict[_Key, set[str]] = {}
        for entry in entries:
            key = tuple(_words(entry[0]))
            self._entries.setdefault(key, []).append(entry)
            for depth, word in enumerate(key):
                self._next.setdefault(key[:depth], set()).add(word)

    def __len__(self) -> int:
        return len(self._entries)

    @cached_property
    def of_targets(self) -> "Glossary":
        """For a translation that comes with no source: each target term, as one to leave alone."""
        targets = {target for entries in self._entries.values() for _, target in entries}
        return Glossary(((target, target) for target in sorted(targets)), (self._target_language,) * 2)

    def needed(self, texts: Iterable[str]) -> dict[str, str]:
        """The entries all of whose words are somewhere in these texts, which may have markup."""
        words = {word for text in texts for reading in _readings(text) for word in _words(reading)}
        known = {stem for word in words for stem, _ in stems.stems(word, self._language)}
        keys: list[_Key] = [()]
        for key in keys:
            keys += [(*key, word) for word in sorted(known & self._next.get(key, set()))]
        return dict(entry for key in keys for entry in self._entries.get(key, []))

    def find(self, text: str, closed: Sequence[tuple[int, int]] = ()) -> list[Term]:
        """In order. Of two that overlap, the longer. One may hold a `closed` span only if its target does too."""
        tokens, taken, terms = list(_TOKEN.finditer(text)), bytearray(len(text)), []
        found = (term for first in range(len(tokens)) for term in self._beginning_at(first, tokens, text))
        spans = {at: span for span in closed for at in range(*span)}
        for term in sorted(found, key=lambda term: term.start - term.end):
            touched = {spans[at] for at in range(term.start, term.end) if at in spans}
            is_free = all(term.start <= a and b <= term.end and text[a:b] in term.target for a, b in touched)
            if is_free and not any(taken[term.start : term.end]):
                taken[term.start : term.end] = b"\1" * (term.end - term.start)
                terms.append(term)
        return sorted(terms)

    def _beginning_at(self, first: int, tokens: list[re.Match[str]], text: str) -> Iterator[Term]:
        start = end = tokens[first].start()
        paths: list[tuple[_Key, bool]] = [] if _JOINED.match(text, start) else [((), False)]
        for token in (tokens[at] for at in range(first, len(tokens))):
            if not (paths and _GAP.fullmatch(text, end, token.start())):
                return
            end, options = token.end(), stems.stems(_folded(token[0]), self._language)
            paths = [
                ((*key, stem), as_verb or is_verb)
                for key, as_verb in paths
                for stem, is_verb in options
                if stem in self._next.get(key, ())
            ]
            if entry := self._best(paths, text[start:end]):
                yield self._term(*entry, text, start, end)

    def _term(self, source: str, target: str, text: str, start: int, end: int) -> Term:
        if unicodedata.normalize("NFC", source) == target:
            return Term(start, end, text[start:end], kept=True)
        possessive, is_inflected = _POSSESSIVE.match(text, end), [*_words(source)] != [*_words(text[start:end])]
        plural = is_inflected and not stems.may_be_verb(target, self._target_language)
        return Term(start, possessive.end() if possessive else end, target, plural=plural)

    def _best(self, paths: list[tuple[_Key, bool]], written: str) -> tuple[str, str] | None:
        """The word as it stands comes before its stems, and then the entry with the same capitals."""
        for key, as_verb in paths:
            entries = [
                (source, target)
                for source, target in self._entries.get(key, [])
                if not (
                    source.isupper() and source.isalpha() and len(source) <= _ACRONYM and not written.startswith(source)
                )
                and not (as_verb and not stems.may_be_verb(target, self._target_language))
            ]
            if entries:
                return min(entries, key=lambda entry: (not written.startswith(entry[0]), entry[0] != entry[0].lower()))
        return None


def indexed(entries: object, source_lang: str, target_lang: str) -> Glossary:
    """Checks a caller's mapping. The last few are remembered, since each call of a job brings the same one."""
    if not isinstance(entries, Mapping):
        raise InvalidInput(f"glossary must map source terms to target terms, and not be a {type(entries).__name__}")
    sources, targets = tuple(entries), tuple(entries.values())
    if others := {*map(type, sources), *map(type, targets)} - {str}:
        check_texts("a glossary term", [next(term for term in sources + targets if type(term) in others)])
    return _indexed(sources, targets, (source_lang, target_lang))


@lru_cache(4)
def _indexed(sources: tuple[str, ...], targets: tuple[str, ...], languages: tuple[str, str]) -> Glossary:
    return Glossary(map(_checked, sources, targets), languages)


def _checked(source: str, target: str) -> tuple[str, str]:
    for side, term in (("source", source), ("target", target)):
        if not (term.isascii() and len(term) <= MAX_TERM and term[:1].isalnum()):
            name = f"the {side} term of the glossary's entry {source[:40]!r}"
            check_texts(name, [term], MAX_TERM)
            if not _TOKEN.search(term):
                raise InvalidInput(f"{name} is empty")
    return " ".join(source.split()), unicodedata.normalize("NFC", " ".join(target.split()))


def _words(text: str) -> Iterator[str]:
    return map(_folded, _TOKEN.findall(text))


def _folded(word: str) -> str:
    return word.lower() if word.isascii() else unicodedata.normalize("NFKC", word.translate(_PLAIN)).casefold()


def _readings(text: str) -> Iterator[str]:
    """Only the server knows which tags part words, so this gives them both ways."""
    yield text
    if "<" in text or "&" in text:
        runs = [html.unescape(run) for run in _TAGS.split(text)]
        yield from ("".join(runs[at : at + 1 + cuts]) for at in range(len(runs)) for cuts in range(_MOST_CUTS + 1))
