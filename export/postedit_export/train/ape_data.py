"""The post-editor's examples: round trips with the edits that lead back to the original, and planted slips."""

import random
from dataclasses import dataclass
from pathlib import Path

from rapidfuzz.distance import Levenshtein

from postedit_ensemble.ape import edits
from postedit_ensemble.ape.edits import DELETE, EDITS, ENDING, FORMS, KEEP, OTHER
from postedit_ensemble.ape.reader import WINDOW
from postedit_ensemble.text.typography import plain
from postedit_ensemble.text.words import word_spans, words_of
from postedit_export.corpora import mlqe, parallel
from postedit_export.train import news
from postedit_export.train.drafts import Drafter


@dataclass(frozen=True)
class Example:
    earlier: str
    draft: str
    edits: list[str]  # of each word


def examples(data: Path, drafter: Drafter, rng: random.Random) -> tuple[list[Example], list[Example]]:
    """Real drafts, and people's German with slips planted in it."""
    translations = news.running_text(data)
    drafts = [draft.text for draft in drafter.drafts(list(translations))]
    real = [
        example(earlier, draft, original)
        for earlier, draft, originals in zip(["", *drafts], drafts, translations.values(), strict=False)
        for original in originals
    ]
    real += [example("", plain(i.target), plain(i.post_edit)) for i in mlqe.read(data, "en-de-wmt20", "train")]
    german = [own[0] for own in translations.values() if len(own[0]) < 170]
    german += [plain(target) for _, target in parallel.read(data, "train", "tatoeba") if len(target) > 30]
    planted = [
        example(rng.choice(["", *rng.sample(drafts, 2)]), _spoilt(text, rng), text)
        for text in rng.sample(german, 12000)
    ]
    return [own for own in real if _is_sound(own)], [own for own in planted if set(own.edits) != {KEEP}]


def example(earlier: str, draft: str, original: str) -> Example:
    """Only a word or two between others that match is an edit: the rest is another way to say it."""
    ours, theirs = words_of(draft), words_of(original)
    found = [KEEP if word in theirs else OTHER for word in ours]
    blocks = Levenshtein.opcodes(ours, theirs).as_list()
    for index, (tag, a, b, c, d) in enumerate(blocks):
        if tag == "equal" or any(other[0] != "equal" for other in blocks[max(0, index - 1) : index + 2 : 2] if index):
            continue
        if tag == "insert" and d - c == 1 and a < len(ours):
            found[a] = f"+{theirs[c]}"
        elif tag == "delete" and b - a == 1:
            found[a] = DELETE
        elif tag == "replace":
            for at, (old, new) in enumerate(zip(ours[a:b], theirs[c:d], strict=True), a):
                ending = ENDING.search(new)
                if ending and edits.edited(old, f"~{ending[0]}") == new:
                    found[at] = f"~{ending[0]}"
                elif at in (a, b - 1):
                    found[at] = f"={new}"
    is_open = edits.open_places(draft, word_spans(draft))
    allowed = (
        free and edit in EDITS and edits.allows(ours, at, edit)
        for at, (edit, free) in enumerate(zip(found, is_open, strict=True))
    )
    return Example(earlier, draft, [e if ok or e == KEEP else OTHER for e, ok in zip(found, allowed, strict=True)])


def _is_sound(own: Example) -> bool:
    return 0 < len(own.edits) <= WINDOW and own.edits.count(KEEP) > 0.35 * len(own.edits)


def _spoilt(text: str, rng: random.Random) -> str:
    slips = []
    for start, end in word_spans(text):
        word = text[start:end]
        others = [other for group in FORMS if word in group for other in group if other != word]
        if not others and (ending := ENDING.search(word)) and text[end + 1 : end + 2].isupper():
            others = [word[: ending.start()] + other for other in ("e", "en", "er", "es")]
        slips += [(start, end, rng.choice(others))] * 6 if others else []
        slips += [(start, end, "")] * 4 * (word == ",") + [(start, end, f"{word} {word}")] * (rng.random() < 0.1)
    start, end, slip = rng.choice(slips) if slips else (0, 0, "")
    return text[:start] + slip + text[end:]
