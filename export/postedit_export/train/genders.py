"""Learns the change of a source piece's state that has the frozen decoder give its translation a gender."""

import random
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import regex
import torch
from rapidfuzz.distance import Postfix, Prefix
from torch import Tensor
from torch.nn.functional import cross_entropy, one_hot

from postedit_ensemble.arrays import Floats
from postedit_ensemble.context.han import GENDERS, RANK, STATE, Han
from postedit_export.bases import T5
from postedit_export.train import loop, reference, references
from postedit_export.train.context_data import Corpus
from postedit_export.train.drafts import Drafter
from postedit_export.train.heads import Learner, padding, stacked
from postedit_export.train.references import Reference
from postedit_export.translators import adapter_file

RATE, EPOCHS, BATCH_PIECES, THINGS, TRADES = 6e-3, 2, 190, 1100, 250
_SHARED = 0.5
_BEFORE_A_SUBJECT = regex.compile(
    r"(?ri)(?:^|(?:,|\b(?:that|if|when|and|but|is|was|do|does|did|think|because|will|has)) )$"
)
_PRONOUN = regex.compile(r"(?i)\b(?:ih[nm]|(?:ihr|sein)(?:e[mnrs]?)?)\b")

type Versions = tuple[Reference, list[str]]  # the German in each gender


@dataclass(frozen=True)
class Example:
    states: Floats
    marks: Floats  # 1 at each piece that is given the gender
    gender: int
    target: list[int]
    weights: Floats  # of each target piece. Those that all genders share are there so that they stay


def learn(corpus: Corpus, drafter: Drafter, checkpoint: Path, rng: random.Random) -> dict[str, Tensor]:
    versions = [*_things(corpus, drafter, rng), *_trades(corpus, drafter, rng), *_lives(corpus, rng)]
    encoded = drafter.encodings([own.text for own, _ in versions])
    examples = []
    for (own, targets), states in [*zip(versions, encoded, strict=True)] * EPOCHS:
        pieces = [drafter.vocabulary.target(target) for target in targets]
        first, same = (min(side.similarity(pieces[0], ids) for ids in pieces) for side in (Prefix, Postfix))
        gender = rng.choices(range(len(targets)), [3, 4, 2][: len(targets)])[0]
        marks = drafter.labels(own.text, dict.fromkeys(own.spans, 1), 0, len(states)).astype(np.float32)
        weights = np.full(len(pieces[gender]), _SHARED, np.float32)
        weights[first : len(weights) - same + 1] = 1
        examples.append(Example(states, marks, gender, pieces[gender], weights))
    t5 = reference.translator(T5["t5-base"].fetch(), adapter_file("t5-base", checkpoint.parent))
    t5.set_attn_implementation("eager")
    layers = {"kind": (STATE, RANK), "change": (len(GENDERS) * (RANK + 1), STATE)}
    samples = {"kind": np.concatenate([example.states[example.marks > 0] for example in examples])}
    learner = Learner(Han, layers, samples, partial(_loss, t5.requires_grad_(False).to(loop.DEVICE).eval()))
    learner.get_parameter("change").data.zero_()
    learner.get_parameter("kind").data *= 0.2
    learner.get_parameter("kind").requires_grad_(False)
    loop.fit(learner, loop.batches(examples, lambda e: len(e.target) + 4, BATCH_PIECES, rng), RATE, checkpoint)
    return learner.tensors()


def _loss(t5: torch.nn.Module, han: Han, batch: list[Example]) -> Tensor:
    genders = one_hot(torch.tensor([e.gender for e in batch], device=loop.DEVICE), len(GENDERS))[:, None]
    states = han.changed(stacked([e.states for e in batch]), stacked([e.marks for e in batch])[..., None] * genders)
    target = loop.padded([[0, *example.target] for example in batch], 0)
    found = t5.get_submodule("decoder")(
        input_ids=target[:, :-1],
        encoder_hidden_states=states,
        encoder_attention_mask=padding([example.states for example in batch]) == 0,
        use_cache=False,
    ).last_hidden_state
    weights = stacked([example.weights for example in batch])
    logits = t5.get_submodule("lm_head")(found[weights > 0] * STATE**-0.5).float()
    return cross_entropy(logits, target[:, 1:][weights > 0], reduction="none") @ weights[weights > 0] / len(batch)


def _things(corpus: Corpus, drafter: Drafter, rng: random.Random) -> Iterator[Versions]:
    """The model's own draft, with each pronoun in the place of the one that it chose."""
    chosen = rng.sample([own for own in corpus.its if len(own.text) < 70], THINGS)
    for own, draft in zip(chosen, drafter.drafts([own.text for own in chosen]), strict=True):
        (start, end), is_subject = own.spans[0], _BEFORE_A_SUBJECT.search(own.text, 0, own.spans[0][0])
        stems, forms = ("sein|ihr", ["sein", "ihr", "sein"]) if end - start == 3 else ("e[sr]\\b|ihn\\b|^das\\b", [])
        found = list(regex.finditer(rf"(?i)\b(?:{stems})", draft.text))
        if len(found) == 1 and (forms or not regex.search(r"\b(?:[Hh]e|him)\b", own.text)):
            before, after = draft.text[: found[0].start()], draft.text[found[0].end() :]
            forms = forms or ["er" if is_subject else "ihn", "sie", "es"]
            yield own, [before + (form if before else form.title()) + after for form in forms]


def _trades(corpus: Corpus, drafter: Drafter, rng: random.Random) -> Iterator[Versions]:
    lines = [line for line in corpus.everyday if line.source.startswith("He ") and line.target.startswith("Er ")]
    trades = [(word, german) for word, german in corpus.trades.items() if german.endswith(("er", "or", "ist", "ent"))]
    for line in rng.choices(lines, k=TRADES):
        (word, german), rest = rng.choice(trades), line.target.removeprefix("Er")
        if own := references.by_trade(line.source, word, "", rng, "the *"):
            yield own, [f"Der {german}{rest}", f"Die {german}in{rest}"]


def _lives(corpus: Corpus, rng: random.Random) -> Iterator[Versions]:
    """MT-GenEval's sentences about a woman and about a man, up to the first pronoun that would give that away."""
    men = {
        references.without_cues(line.source, "?"): line
        for line in corpus.lives
        if references.gender_cues(line.source) == [0]
    }
    for line in corpus.lives:
        man, name = men.get(references.without_cues(line.source, "?")), rng.choice(corpus.names)
        if man and man is not line and (own := references.of_a_woman(line.source, line.nouns, name)):
            texts = [_PRONOUN.split(regex.sub(r"\b(?:[Ee]r|[Ss]ie)\b", name, one.target))[0] for one in (man, line)]
            if noun := regex.search(r"\w{4}in\b", texts[1]):
                words = texts[1][: noun.end()].count(" ") + 2
                yield own, [" ".join(text.split()[:words]) for text in texts]
