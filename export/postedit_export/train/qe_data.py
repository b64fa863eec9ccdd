"""The examples of QE's phases. Only those from MLQE-PE carry human labels; the rest are model-labelled."""

import math
import random
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from rapidfuzz.distance import Levenshtein

from postedit_ensemble.mt.checks import Brief
from postedit_ensemble.mt.translator import Order, Translator
from postedit_ensemble.qe.pairs import Pair, PairTokenizer
from postedit_ensemble.runtime import cores
from postedit_ensemble.text.typography import plain
from postedit_ensemble.text.words import words_of
from postedit_export import translators
from postedit_export.corpora import mlqe, parallel, planted

CORPORA = (
    "newstest2017",
    "newstest2018",
    "newstest2019-ende.ntrex",
    "newstest2019-deen",
    "newstest2021-ende",
    "generaltest2022-ende",
    "generaltest2022-deen",
    "mt-geneval-sentences",
)
# Each kind's share of the first two phases' planted errors, and its number in each round of the last phase.
_PLANTED = {
    "changed number": (0.145, [700, 120]),
    "changed name": (0.145, [450, 60]),
    "changed word": (0, [0, 1700]),
    "lost negation": (0.145, [500, 200]),
    "added negation": (0.145, [350, 50]),
    "dropped clause": (0.145, [500, 100]),
    "invented clause": (0.145, [200, 20]),
    "untranslated": (0.04, [30, 10]),
    "other meaning": (0.09, [70, 10]),
}
LAST_POST_EDITS = 7000, 1300  # in each round
_CLOSE = 0.5  # a reference further than this from the draft is a paraphrase, and no post-edit of it
_SEVERE = 0.3  # the least HTER of a planted error: one wrong digit is little typing, but spoils the sentence


@dataclass(frozen=True)
class Example:
    pair: Pair
    words: list[float]
    gaps: list[float]
    hter: float


def artificial(data: Path, tokenize: PairTokenizer, rng: random.Random) -> list[Example]:
    """Our own drafts labelled against their references, and references with and without a planted error."""
    pairs = _references(data)
    drafts = _translate([source for source, _ in pairs])
    edited = [labelled(tokenize, s, draft, t) for (s, t), draft in zip(pairs, drafts, strict=True)]
    return [example for example in edited if example.hter <= _CLOSE] + _with_planted(pairs, 9000, tokenize, rng)


def post_edited(data: Path, tokenize: PairTokenizer, rng: random.Random) -> list[Example]:
    """One epoch of the second phase. Some planted errors stay in it, or the model would forget them."""
    edits = [(item.source, item.post_edit) for item in mlqe.read(data, "en-de", "train")]
    return human(data, mlqe.LABEL_SETS, "train", tokenize) + _with_planted(edits, 1100, tokenize, rng)


def with_doubts_kept(
    data: Path,
    turn: int,
    tokenize: PairTokenizer,
    predict: Callable[[list[Example]], list[Example]],
    rng: random.Random,
) -> list[Example]:
    """Errors planted in drafts and references, where all else keeps the model's own estimate of the unspoilt text.

    So far a planted error has been its sentence's only one. A model left at that takes one blatant error as proof
    that the other words are right, and scores the sentence no lower for it.
    """
    drafts = [(item.source, item.target) for item in mlqe.read(data, "en-de", "train")]
    pairs = drafts + _references(data)
    triples = [
        triple for kind, (_, counts) in _PLANTED.items() for triple in planted.plant(pairs, kind, counts[turn], rng)
    ]
    triples.sort(key=lambda triple: len(triple[0]))
    doubts = predict([labelled(tokenize, source, whole, whole) for source, whole, _ in triples])
    examples = []
    for (source, whole, spoilt), before in zip(triples, doubts, strict=True):
        example = labelled(tokenize, source, spoilt, whole)
        for at, old, size in Levenshtein.editops(words_of(spoilt), words_of(whole)).as_matching_blocks():
            for labels, kept in ((example.words, before.words), (example.gaps, before.gaps)):
                labels[at : at + size] = np.maximum(labels[at : at + size], kept[old : old + size]).tolist()
        examples.append(replace(example, hter=1 - (1 - before.hter) * (1 - max(example.hter, _SEVERE))))
    return examples


def human(data: Path, label_sets: tuple[str, ...], split: str, tokenize: PairTokenizer) -> list[Example]:
    """Each draft was post-edited twice, and the editors often disagree: its labels are their mean."""
    result = []
    for edits in zip(*(mlqe.read(data, name, split) for name in label_sets), strict=True):
        draft = edits[0]
        if any(len(edit.bad_tokens) != len(draft.tokens) for edit in edits):
            continue
        pair = tokenize(draft.source, draft.target)
        words = np.mean([edit.bad_tokens for edit in edits], axis=0).tolist()
        gaps = np.mean([edit.bad_gaps for edit in edits], axis=0).tolist()
        hter = float(np.mean([min(edit.hter, 1) for edit in edits]))
        result.append(Example(pair, *mlqe.carry_over(draft.tokens, words, gaps, pair.words), hter))
    return result


def labelled(tokenize: PairTokenizer, source: str, draft: str, correct: str, least_hter: float = 0) -> Example:
    """By edit alignment, as the WMT tags are made."""
    ours, theirs = words_of(draft), words_of(correct)
    words, gaps = [0.0] * len(ours), [0.0] * (len(ours) + 1)
    edits = Levenshtein.editops(ours, theirs)
    for edit in edits:
        (gaps if edit.tag == "insert" else words)[edit.src_pos] = 1.0
    return Example(tokenize(source, draft), words, gaps, max(least_hter, min(1, len(edits) / len(theirs))))


def _references(data: Path) -> list[planted.Pair]:
    pairs = [(plain(s), plain(t)) for name in CORPORA for s, t in parallel.read(data, "train", name)]
    return [(source, target) for source, target in pairs if 15 < len(source) < 190 and len(target) < 260]


def _with_planted(pairs: list[planted.Pair], count: int, tokenize: PairTokenizer, rng: random.Random) -> list[Example]:
    """Some correct twins come too, so that the style of a human translation is not itself the clue."""
    examples = []
    for kind, (share, _) in _PLANTED.items():
        for source, correct, spoilt in planted.plant(pairs, kind, round(share * count), rng):
            examples.append(labelled(tokenize, source, spoilt, correct, _SEVERE))
            if rng.random() < 0.4:
                examples.append(labelled(tokenize, source, correct, correct))
    return examples


def _translate(sources: list[str]) -> list[str]:
    """With t5-small, which is quick, and makes more mistakes to learn from."""
    with tempfile.TemporaryDirectory() as folder:
        translators.resolve(["t5-small"])[0].export(Path(folder))
        translator = Translator(Path(folder), cores())
        items = [Order(Brief(source, "en", "de"), translator.vocabulary.prompted(source)) for source in sources]
        drafts = [draft.result().text for draft in translator.translate(items, 1, math.inf)]
        translator.engine.close()
    return drafts
