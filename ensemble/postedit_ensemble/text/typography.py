"""The model reads plain typography; the target gets the source's kind back, in its own language's form."""

import unicodedata

import regex

_PLAIN = str.maketrans(
    {
        **dict.fromkeys("“”„‟«»", '"'),
        **dict.fromkeys("‘’‚´", "'"),
        **dict.fromkeys("‐‑", "-"),
        **dict.fromkeys("\u00ad\u200b\u2060\ufeff"),  # invisible aids to line breaking
        **{ligature: unicodedata.normalize("NFKC", ligature) for ligature in "ﬀﬁﬂﬃﬄ…"},
    }
)
_QUOTES = {"de": ("„", "“"), "fr": ("«\u00a0", "\u00a0»")}
_OPENING = regex.compile(r'(?<![^\s(\[/–—-])"(?=[^\s.,;:!?)]|\.\.)')


def plain(text: str) -> str:
    """Composed accents, straight quotes and single spaces."""
    return " ".join(plain_characters(text).split())


def plain_characters(text: str) -> str:
    return text if text.isascii() else unicodedata.normalize("NFC", text).translate(_PLAIN)


def straight_quotes(draft: str, language: str) -> str:
    return regex.sub("« ?| ?»|[“”„]" if language == "fr" else "[«»“”„]", '"', draft)


def is_shouted(text: str) -> bool:
    """In capitals, and more than an acronym."""
    return text.isupper() and (sum(map(str.isalpha, text)) > 5 or len(regex.findall(r"\pL{2,}", text)) > 1)


def unshouted(masked: str) -> str:
    """Models know capitals only as acronyms. Markers keep theirs."""
    lower = regex.sub(r"X(?!\d)|[^X]+", lambda match: match[0].lower(), masked)
    return regex.sub(r"^\W*\w|\bi\b", lambda match: match[0].upper(), lower)


def capitalized(text: str) -> str:
    """But for names such as iPhone."""
    return regex.sub(r"^(\W*)(\p{Ll})(?!\p{Ll}*\p{Lu})", lambda first: first[1] + first[2].title(), text)


def like_source(target: str, source: str, language: str) -> str:
    """Straight quotes stay straight, as code and markup need them; curly ones become the language's own."""
    if "“" in source or "”" in source:
        opening, closing = _QUOTES.get(language, ("“", "”"))
        target = _OPENING.sub(opening, target).replace('"', closing)
    if ties := dict(regex.findall(r"(?<!\d)(\d++)([\u00a0\u202f])", source)):  # of a number to its unit
        target = regex.sub(r"(?<!\d)(\d++) ", lambda match: match[1] + ties.get(match[1], " "), target)
    if "’" in source:
        target = regex.sub(r"(?<=\pL)'(?=\pL)", "’", target)
    return target.replace("...", "…") if "…" in source else target
