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
_ANYONE = regex.compile(r"\b(?:one|people|man)\b", regex.IGNORECASE)
_POLITE_QUESTION = regex.compile(r"(W\p{Ll}+ )?(\pL+) Sie\b[^?]*+\?")
# Common verbs whose du form T5 has to spell from several pieces, and so avoids or gets wrong before its du.
_DU_FORMS = {
    **{"Sind": "Bist", "Waren": "Warst", "Wissen": "Weißt", "Mögen": "Magst", "Kennen": "Kennst", "Sehen": "Siehst"},
    **{"Sprechen": "Sprichst", "Lesen": "Liest", "Essen": "Isst", "Nehmen": "Nimmst", "Geben": "Gibst"},
    **{"Helfen": "Hilfst", "Treffen": "Triffst", "Fahren": "Fährst", "Halten": "Hältst", "Schlafen": "Schläfst"},
    **{"Laufen": "Läufst", "Tragen": "Trägst", "Lassen": "Lässt", "Empfehlen": "Empfiehlst"},
}


def is_informal_question(source: str, formality: str | None) -> bool:
    return formality == "informal" and source.endswith("?") and bool(_READER.search(source))


def informal_opening(formal: str) -> str | None:
    """How a question begins with du, given its translation with Sie, which the model knows far better."""
    if not ((match := _POLITE_QUESTION.match(formal)) and (verb := _DU_FORMS.get(match[2].title()))):
        return None
    return f"{match[1]}{verb.lower()} du" if match[1] else f"{verb} du"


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
