"""The encoding that an HTML file declares. Nothing is guessed from its text."""

import codecs
import re

from postedit.markup.html_tokens import tokens

_MARKS = {codecs.BOM_UTF8: "utf-8", codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}
_IN_PROLOG = re.compile(r"""<\?xml\s[^>]*?encoding\s*=\s*["']([\w.:-]+)""", re.ASCII)
_IN_CONTENT = re.compile(r"""charset\s*=\s*["']?([\w.:-]+)""", re.ASCII | re.IGNORECASE)
# Python's names for those that browsers read, and the wider ones that browsers take some of them for.
_ON_THE_WEB = re.compile(r"utf-8|cp(125\d|866|874|9\d\d)|iso8859-\d+|koi8-[ru]|mac-roman|euc_jp|gb18030|gbk|big5")
_WIDER = {"ascii": "cp1252", "iso8859-1": "cp1252", "iso8859-9": "cp1254"}
_WIDER |= {"shift_jis": "cp932", "euc_kr": "cp949", "gb2312": "gbk"}


def declared(data: bytes) -> str | None:
    """By a byte-order mark, or else by <meta>, or else by XHTML's prolog. An unknown name counts as none."""
    for mark, encoding in _MARKS.items():
        if data.startswith(mark):
            return encoding
    try:
        name = codecs.lookup(_label(data.decode("latin-1"))).name  # a character a byte, enough to read tags
    except (LookupError, ValueError):
        return None
    return _WIDER.get(name) or (name if _ON_THE_WEB.fullmatch(name) else None)


def _label(page: str) -> str:
    for token in tokens(page):
        if token.name == "meta":
            values = {name: attribute.value.strip() for name, attribute in token.attributes.items()}
            if values.get("charset"):
                return values["charset"]
            match = _IN_CONTENT.search(values.get("content", ""))
            if match and values.get("http-equiv", "").lower() == "content-type":
                return match[1]
        elif token.name == "body":
            break
    return match[1] if (match := _IN_PROLOG.match(page)) else ""
