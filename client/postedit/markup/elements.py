"""What the names of elements and attributes mean for translation."""

import re
from collections.abc import Mapping


def _names(names: str) -> frozenset[str]:
    return frozenset(names.split())


HEADINGS = _names("h1 h2 h3 h4 h5 h6")
ENDS_PARAGRAPH = HEADINGS | _names("""
    address article aside blockquote center dd details dialog dir div dl dt fieldset figcaption figure footer form
    header hgroup hr li listing main menu nav ol p plaintext pre search section summary table ul xmp""")
TABLE_PARTS = _names("caption col colgroup tbody td tfoot th thead tr")
BLOCKS = (ENDS_PARAGRAPH | TABLE_PARTS) | _names("""
    area audio base body canvas datalist frame frameset head html iframe legend link marquee meta noembed noframes
    noscript object optgroup option param select template textarea title track video""")
VOID = _names("area base basefont br col embed frame hr img input keygen link meta param source track wbr")
UNSEEN = _names("script style wbr source bpt ept")
DRAWINGS = _names("svg math")
CODE = _names("code kbd samp tt var pre listing xmp plaintext script style") | DRAWINGS
UNTRANSLATED_HTML = CODE | _names("textarea iframe noembed noframes")
UNTRANSLATED_XML = CODE | _names("codeph codeblock filepath bpt ept")  # with those of DITA and XLIFF
CONTROLS = _names("a button label")
# Formatting in HTML, XLIFF and our own units. It may begin or end anywhere, even inside a word.
STYLE = re.compile(r"g\d*|pc|mrk|b|i|u|s|em|strong|span|font|sub|sup|small|big|mark|ins|del")

_READ_ALOUD = _names("aria-label aria-description aria-placeholder aria-roledescription aria-valuetext")
_TEXT_ATTRIBUTES = _names("alt title placeholder") | _READ_ALOUD
_OWN_ATTRIBUTE = {"option": "label", "optgroup": "label", "track": "label", "th": "abbr", "table": "summary"}
_LANGUAGE = re.compile(r"(?!und)[a-z]{2,3}")
_DESCRIPTIONS = re.compile(r"(?:og:|twitter:)?(?:description|keywords|title|image:alt)")


def base_language(tag: str) -> str:
    """The server's name for a file's language: de for de-AT."""
    return tag.strip().replace("_", "-").partition("-")[0].lower()


def names_language(tag: str) -> bool:
    """Word writes x-none where it knows none, and a template has a variable."""
    return bool(_LANGUAGE.fullmatch(base_language(tag)))


def text_attributes(name: str, attributes: Mapping[str, str]) -> frozenset[str]:
    """Those of an HTML element's attributes that a person reads."""
    if name in ("link", "style"):  # their title is the key of a set of styles
        return frozenset()
    if name == "meta" and _DESCRIPTIONS.fullmatch(attributes.get("name", attributes.get("property", "")).lower()):
        return _names("content")
    if name == "input":
        kind = attributes.get("type", "").lower()
        if kind in ("button", "reset") or (kind == "submit" and "name" not in attributes):  # or it would be sent
            return _TEXT_ATTRIBUTES | {"value"}
    return _TEXT_ATTRIBUTES | {_OWN_ATTRIBUTE[name]} if name in _OWN_ATTRIBUTE else _TEXT_ATTRIBUTES
