"""How German text addresses its reader."""

from functools import lru_cache

import regex

_POLITE = r"(?:Sie|Ihnen|Ihr(?:e[mnrs]?)?)\b"
# At the start of a sentence, Sie and Ihr may as well mean she, they and her.
ADDRESS = {
    "formal": regex.compile(rf"(?<=[\w,] ){_POLITE}"),
    "informal": regex.compile(r"(?i:\b(?:du|dich|dir|dein(?:e[mnrs]?|s)?|euch|euer|eure[mnrs]?)\b)"),
}
_WORDS = {"formal": ("Sie", "Ihnen", "Ihr", "Ihre"), "informal": ("du", "dich", "dir", "dein", "deine", "kannst")}
_OPENING_ADDRESS = regex.compile(rf"\W*{_POLITE}")
_READER = regex.compile(r"\byou(?:rs?|rself)?\b", regex.IGNORECASE)
_OTHERS = regex.compile(r"\b(?:she|her|they|them|their|its?)\b", regex.IGNORECASE)
_NO_WORD = regex.compile(r"\b[Ii]stst\b")
_ANYONE = regex.compile(r"\b(?:one|people|man)\b", regex.IGNORECASE)


def conjugated(draft: str) -> str:
    """T5 makes the du form by adding -st, also to the one verb that has another stem for it."""
    return _NO_WORD.sub(lambda found: "Bist" if found[0].istitle() else "bist", draft)


def missing_address(source: str, draft: str, formality: str | None) -> tuple[str, ...]:
    """Words with which to address the reader, if the source does so and the draft does not. Short ones are idioms."""
    is_missing = source.count(" ") > 3 and _READER.search(source) and not forms_of_address(source, draft)
    return _WORDS[formality] if formality and is_missing else ()


def is_polite(word: str, source: str) -> bool | None:
    """Whether Sie or Ihr means the reader, and so keeps its capital. None for any other word."""
    return bool(_READER.search(source)) if _OPENING_ADDRESS.fullmatch(word) else None


def forms_of_address(source: str, target: str) -> set[str]:
    found = {name for name, pattern in ADDRESS.items() if pattern.search(target)}
    if _OPENING_ADDRESS.match(target) and _READER.search(source) and not _OTHERS.search(source):
        found.add("formal")
    return found


@lru_cache(64)
def wrong_address(source: str, formality: str | None) -> regex.Pattern[str]:
    """What a translation of `source` must not have, if it is to have that formality."""
    wrong = [p.pattern for name, p in ADDRESS.items() if formality not in (None, name) and not p.search(source)]
    if formality and _READER.search(source) and not _OTHERS.search(source):
        # These can only mean the reader: the capitals always, and the rest where nothing else does.
        polite, plural = rf"\b{_POLITE}", r"\b(?:sie|ihr(?:e[mnrs]?)?)\b"
        right, stand_in = (ADDRESS["informal"].pattern, plural) if formality == "informal" else (polite, r"\bihr\b")
        wrong += [polite, r"\bIhre?\p{Lu}"] * (formality == "informal") + [f"^(?!.*{right}).*{stand_in}"]
    elif formality == "informal" and _READER.search(" ".join(source.split()[:2])):
        wrong.append(f"^{_OPENING_ADDRESS.pattern}")
    if formality and _READER.search(source) and not _ANYONE.search(source):
        wrong.append(rf"^(?!.*{ADDRESS[formality].pattern}).*\b[Mm]an\b")  # which would avoid the choice
    return regex.compile("|".join(wrong) or "(?!)")
