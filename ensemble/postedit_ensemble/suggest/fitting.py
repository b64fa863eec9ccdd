"""Makes a filling fit its place: spaced, cased, and breaking nothing."""

from collections import Counter

import regex

from postedit_ensemble.suggest.blanks import opens_sentence
from postedit_ensemble.suggest.pieces import CLINGING, Pieces
from postedit_ensemble.text.protect import protected_spans, without_tags
from postedit_ensemble.text.typography import capitalized, is_shouted
from postedit_ensemble.text.words import Span, word_spans

_SPACES, _NEAR = " \u00a0", 400  # characters, which hold any tag or protected span
_QUOTES = "\"'„“”‚‘’«»"
_OPENS = regex.compile(rf"(?r)(?:\A|[\s(\[/„‚]|(?<![^\s(\[>])[{_QUOTES}*_]+|<\w[^<>]*(?<!/)>)\Z")
_CLOSES = regex.compile(rf"\Z|\s|</|[/{regex.escape(''.join(sorted(CLINGING)))}]|[{_QUOTES}*_]++(?!\w|<(?!/|br))")
_NUMBER = regex.compile(r"\d+(?:[.,]\d{3}\b)*")
_CLASH = regex.compile(r"[,;:] *[,;:.!?]|[.!?] *[;:]|(?<!\.)[.!?] *\.(?!\.)|- +-|(?:^|[(„]) *[,;:.]", regex.MULTILINE)


class Place:
    """A blank's place in its target."""

    def __init__(self, pieces: Pieces, source: str, target: str, span: Span) -> None:
        self._span, (start, end) = span, span
        self._old = target[start:end]
        before, after = target[:start].rstrip(_SPACES), target[end:].lstrip(_SPACES)
        self._gaps = target[len(before) : start], target[end : len(target) - len(after)]
        self._before, self._after = before[-_NEAR:], after[:_NEAR]
        self._shouted = is_shouted(without_tags(target))
        self._numbers = _numbers(f"{source} {self._old}")
        near = self._before + self._old.join(self._gaps) + self._after
        self._protected, self._clashes = _protected(near), len(_CLASH.findall(near))
        first = regex.search(r"\w+", without_tags(target[start:]))
        self._pieces, self._opens = pieces, opens_sentence(target, start)
        self._is_first = self._opens and not (first and first[0].islower())
        # The next word's first letter changes if that word becomes, or stops being, the first of the sentence.
        shadow = without_tags(self._after)
        following = next((word for word in word_spans(shadow) if shadow[word[0]].isalnum()), None)
        self._following = None if following and _is_protected(self._after, following) else following

    def fitted(self, filling: str) -> tuple[str, Span] | None:
        """The text, and the span that it replaces. None if it is no whole words, is what stands there, or
        would double a sign, invent a number, or invent or break a protected span."""
        if filling[:1].isalnum() or (filling and not filling.strip()):
            return None
        words = self._cased(self._joined(filling.split()))
        if words.split() == self._old.split() or not self._numbers.issuperset(_numbers(words)):
            return None
        left, right = self._spacing(words, glued=filling[:1] not in ("", " "))
        kept, recased = self._recased(words)
        text = left + words + right + recased
        near = self._before + text + self._after[kept:]
        if _protected(near) != self._protected or len(_CLASH.findall(near)) > self._clashes:
            return None
        (start, end), (old_left, old_right) = self._span, self._gaps
        if text.startswith(old_left):
            text = text.removeprefix(old_left)
        else:
            start -= len(old_left)
        if not kept and text.endswith(old_right):
            return text.removesuffix(old_right), (start, end)
        return text, (start, end + len(old_right) + kept)

    def _joined(self, words: list[str]) -> str:
        text = ""
        for word in words:
            text += word if _OPENS.search(text) or word[0] in CLINGING else f" {word}"
        return text

    def _cased(self, words: str) -> str:
        if self._shouted:
            return words.upper()
        if self._is_first:
            return capitalized(words)
        if self._opens and words and self._pieces.is_capital_by_place(words.split()[0]):
            return words[0].lower() + words[1:]  # the sentence began in lower case
        return words

    def _spacing(self, words: str, glued: bool) -> tuple[str, str]:
        """Where one word takes another's place, and at the ends of a line, the spacing stays as it was."""
        before, after, (left, right), old = self._before, self._after, self._gaps, self._old
        space = left or right or " "
        starts_line, ends_line = not before[-1:].strip(), not after[:1].strip()
        if not (starts_line or (words[:1].isalnum() and old[:1].isalnum())):
            closes = glued if words else _CLOSES.match(after)
            left = "" if closes or _OPENS.search(before) else space
        if not words:
            return left, right if ends_line and not starts_line else ""
        if not (ends_line or (words[-1].isalnum() and old[-1:].isalnum())):
            right = "" if _CLOSES.match(after) or _OPENS.search(before + left + words) else right or " "
        return left, right

    def _recased(self, words: str) -> tuple[int, str]:
        """How many characters after the blank are written again, and as what."""
        if not self._following:
            return 0, ""
        (start, end), word = self._following, self._after[slice(*self._following)]
        was_first, is_first = (
            text.endswith((".", "!", "?")) or (self._is_first and not any(map(str.isalnum, text)))
            for text in (self._old, words)
        )
        is_first &= not words[:-1].isalnum()  # such as "ca." or "3."
        if is_first and not was_first:
            word = capitalized(word)
        elif was_first and not (is_first or words.endswith(":")) and self._pieces.is_capital_by_place(word):
            word = word.lower()
        return (0, "") if word == self._after[start:end] else (end, self._after[:start] + word)


def _numbers(text: str) -> set[str]:
    return {regex.sub("[.,]", "", number) for number in _NUMBER.findall(text)}


def _is_protected(text: str, word: Span) -> bool:
    return any(start < word[1] and word[0] < end for start, end in protected_spans(text))


def _protected(text: str) -> Counter[str]:
    return Counter(text[start:end] for start, end in protected_spans(text))
