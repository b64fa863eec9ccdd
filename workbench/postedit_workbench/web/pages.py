"""The pages, put together from the parts that they share."""

import re
from pathlib import Path

_TEMPLATES = Path(__file__).with_name("templates")
_INCLUDE = re.compile(r"^ *<!-- include (\w+) -->\n", re.MULTILINE)


def page(name: str) -> str:
    return _INCLUDE.sub(lambda match: page(match[1]), (_TEMPLATES / f"{name}.html").read_text(encoding="utf-8"))
