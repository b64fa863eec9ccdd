"""How T5 is told what to do. Training and serving must agree on it."""

# The adapter's own tokens. "<" is in no alphabet of T5's, so a user's text can never spell one.
TERM_TOKENS = ("<term>", "<as>", "</term>")

_LANGUAGES = {"de": "German", "fr": "French"}


def task(language: str, formality: str | None = None) -> str:
    return f"translate English to {f'{formality} ' if formality else ''}{_LANGUAGES[language]}: "


def term(source: str, dictionary_form: str) -> str:
    """Stands in the place of `source`, and asks for that translation, inflected to fit."""
    start, middle, end = TERM_TOKENS
    return f"{start} {source} {middle} {dictionary_form} {end}"
