"""Parallel segments with the same inline tags on both sides: EUR-Lex (Hanneman and Dinu 2020), and Salesforce's
help text (Hashimoto et al. 2019)."""

import json
from pathlib import Path

SALESFORCE = "salesforce"


def read(data: Path, name: str) -> list[tuple[str, str]]:
    """`salesforce`, or a pair of files in markup/eurlex, such as `dev-glossary`. Each segment is an XML fragment."""
    if name == SALESFORCE:
        english, german = (
            json.loads((data / "markup" / name / f"ende_{side}_dev.json").read_text(encoding="utf-8"))["text"]
            for side in ("en", "de")
        )
        return [(english[key], german[key]) for key in english]
    files = (data / "markup/eurlex" / f"{name}.{side}" for side in ("en", "de"))
    return list(zip(*(file.read_text(encoding="utf-8").removesuffix("\n").split("\n") for file in files), strict=True))
