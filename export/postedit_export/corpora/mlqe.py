"""MLQE-PE (Fomicheva et al. 2020): drafts with HTER and word and gap tags from human post-edits."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

import regex

from postedit_ensemble.text.words import Span

LABEL_SETS = ("en-de-wmt20", "en-de")  # two post-edits of the same drafts

_CLINGS_LEFT = regex.compile(r"[.,;:!?%)\]}”“]+|'(?:s|t|d|m|ll|re|ve)?|n't")
_CLINGS_RIGHT = regex.compile(r"[(\[{„$£]")


@dataclass(frozen=True)
class Labelled:
    source: str
    target: str
    tokens: list[Span]  # the data set's tokens, in the target's characters
    bad_tokens: list[bool]
    bad_gaps: list[bool]
    hter: float
    post_edit: str


def read(data: Path, label_set: str, split: str) -> list[Labelled]:
    """One set's labels on the cased, detokenized text of `en-de`, so that casing gives no set away."""
    lines = partial(read_lines, data, split=split)
    drafts = lines("en-de", "mt")
    texts = [lines("en-de", "src"), drafts, map(_recased, lines(label_set, "pe"), lines(label_set, "mt"), drafts)]
    items = []
    for *sides, tags, hter in zip(*texts, lines(label_set, "tags"), lines(label_set, "hter"), strict=True):
        (source, _), (target, tokens), (post_edit, _) = (detokenize(side.split()) for side in sides)
        bad = [tag == "BAD" for tag in tags.split()]
        items.append(Labelled(source, target, tokens, bad[1::2], bad[::2], float(hter), post_edit))
    return items


def read_lines(data: Path, label_set: str, kind: str, split: str) -> list[str]:
    path = data / "mlqe-pe" / label_set / f"{split}.{kind}"
    return path.read_text(encoding="utf-8").removesuffix("\n").split("\n")


def _recased(post_edit: str, draft: str, cased_draft: str) -> str:
    """en-de-wmt20 is truecased. What that did to a draft's words is undone in its post-edit."""
    pairs = list(zip(draft.split(), cased_draft.split(), strict=False))[1:]
    cased = {word: own for word, own in pairs if word.lower() == own.lower() and word not in cased_draft.split()}
    post_edit = " ".join(cased.get(word, word) for word in post_edit.split())
    return post_edit[:1].upper() + post_edit[1:] if cased_draft[:1].isupper() else post_edit


def detokenize(tokens: list[str]) -> tuple[str, list[Span]]:
    """Natural text, and where each token stands in it."""
    text, spans, glued, quoted = "", [], True, False
    for token in tokens:
        closes = (token == '"' and quoted) or (token == "s" and text.endswith("'"))
        if not (glued or closes or _CLINGS_LEFT.fullmatch(token)):
            text += " "
        spans.append((len(text), len(text) + len(token)))
        text += token
        quoted ^= token == '"'
        glued = bool(_CLINGS_RIGHT.fullmatch(token)) or (token == '"' and quoted)
    return text, spans


def carry_over(
    spans: list[Span], words: list[float], gaps: list[float], onto: list[Span]
) -> tuple[list[float], list[float]]:
    """Word and gap values on another tokenization of the same text: each takes the worst that it touches."""

    def between(spans: list[Span]) -> list[Span]:
        return list(zip([0, *(end for _, end in spans)], [*(start for start, _ in spans), 10**9], strict=True))

    return (
        [max((v for (a, b), v in zip(spans, words, strict=True) if a < d and c < b), default=0) for c, d in onto],
        [
            max((v for (a, b), v in zip(between(spans), gaps, strict=True) if a <= d and c <= b), default=0)
            for c, d in between(onto)
        ],
    )
