"""A simulated person, who marks a draft so that it could become its reference."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

from postedit import Action, Delete, Insert, Move, Substitute
from postedit_ensemble.text.words import Span, word_spans, words_of
from postedit_export.corpora import edits
from postedit_export.corpora.edits import Step


@dataclass(frozen=True)
class Touch:
    action: Action
    wanted: tuple[int, ...] = ()  # the words of the reference that a Substitute or an Insert stands for


def touches(draft: str, reference: str, by_run: bool = False) -> list[Touch]:
    """One action a word, as in the paper, or one for each run of wrong words."""
    spans, ours, theirs = word_spans(draft), words_of(draft), words_of(reference)
    blocks = _blocks(edits.steps(ours, theirs))
    olds = [[old for old, _ in block if old is not None] for block in blocks]
    staying, result = _staying(olds), []

    def is_wrong(step: Step) -> bool:
        return step.old is None or step.new is None or ours[step.old] != theirs[step.new]

    for index, (block, own) in enumerate(zip(blocks, olds, strict=True)):
        # What arrives goes in front of the next block that stays, in the order of the actions.
        at = next((spans[olds[later][0]][0] for later in staying if later > index), len(draft))
        if own and index not in staying:
            result.append(Touch(Move(spans[own[0]][0], spans[own[-1]][1], to=at)))
        result += _marks([(is_wrong(step), step) for step in block], spans, at, by_run)
    return result


def _blocks(steps: list[Step]) -> list[list[Step]]:
    """Stretches of the draft that stay together, with the insertions inside them. Other insertions stand alone."""
    blocks: list[list[Step]] = []
    waiting: list[Step] = []
    for step in steps:
        if step.old is None:
            waiting.append(step)
            continue
        if blocks and blocks[-1][-1].old == step.old - 1:
            blocks[-1] += [*waiting, step]
        else:
            blocks += [waiting, [step]]
        waiting = []
    return [block for block in [*blocks, waiting] if block]


def _staying(olds: list[list[int]]) -> list[int]:
    """The blocks that are in order already, with as many words as can be."""
    chains: list[tuple[int, list[int]]] = [(0, [])]
    for index, own in enumerate(olds):
        if own:
            size, chain = max(found for found in chains if not found[1] or olds[found[1][-1]] < own)
            chains.append((size + len(own), [*chain, index]))
    return max(chains)[1]


def _marks(block: list[tuple[bool, Step]], spans: list[Span], at: int, by_run: bool) -> Iterator[Touch]:
    done = 0
    for wrong, group in groupby(block, lambda item: item[0]):
        run = [step for _, step in group]
        for steps in [run] if by_run else [[step] for step in run]:
            done += len(steps)
            covered = [spans[old] for old, _ in steps if old is not None]
            wanted = tuple(new for _, new in steps if new is not None)
            if wrong and covered:
                yield Touch((Substitute if wanted else Delete)(covered[0][0], covered[-1][1]), wanted)
            elif wrong:
                yield Touch(Insert(next((spans[s.old][0] for _, s in block[done:] if s.old is not None), at)), wanted)
