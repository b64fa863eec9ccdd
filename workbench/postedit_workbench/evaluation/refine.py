"""Refinement, scored as Touch Editing (Wang et al. 2020) is: marks from the reference, and punctuation as words."""

import random
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from sacrebleu.metrics.bleu import BLEU
from sacrebleu.metrics.ter import TER

from postedit import Action, Client, Delete, Insert, Move, Segment, Substitute
from postedit_ensemble.text.protect import protected_spans
from postedit_ensemble.text.words import word_spans, words_of
from postedit_export.corpora import edits, mlqe, parallel
from postedit_export.corpora.touches import Touch, touches

APE_SET, _APE_TRIPLETS = "wmt-ape-it", 2000
_CALLERS = 32

Triplet = tuple[str, str, str]  # a source, a draft and its reference


def triplets(client: Client, data: Path, name: str, every: int = 1) -> list[Triplet]:
    """Our own drafts of an evaluation set, or the last of the APE task's phrase-based ones (Specia et al. 2017)."""
    if name != APE_SET:
        pairs = parallel.read_evaluation(data, name)[::every]
        drafts = client.translate([source for source, _ in pairs], estimate=False)
        return [(source, draft.text, reference) for (source, reference), draft in zip(pairs, drafts, strict=True)]
    return ape_triplets(data, every)


def ape_triplets(data: Path, every: int = 1) -> list[Triplet]:
    files = (next((data / "post-edits" / APE_SET).glob(f"*.{kind}")) for kind in ("src", "mt", "pe"))
    columns = [file.read_text(encoding="utf-8").removesuffix("\n").split("\n")[-_APE_TRIPLETS::every] for file in files]
    return list(zip(*([mlqe.detokenize(line.split())[0] for line in column] for column in columns), strict=True))


class Experiment:
    def __init__(self, client: Client, items: list[Triplet]) -> None:
        self._client, self._items = client, items
        self._touches = [touches(draft, reference) for _, draft, reference in items]
        self._references = [" ".join(words_of(reference)) for _, _, reference in items]

    def main(self) -> dict[str, str]:
        bare = self.refined(self.chosen(lambda action: isinstance(action, Delete | Move)))
        actions = self.chosen(lambda _: True)
        results = self.refined(actions)
        changed = map(unmarked_changes, (item[1] for item in self._items), actions, (own.target for own in results))
        return {
            "the draft": self.scores([draft for _, draft, _ in self._items]),
            "deletions and moves alone": self.scores([result.target for result in bare]),
            "all marks": self.scores([result.target for result in results]),
            **self._accuracies(results),
            "unmarked words changed": f"{sum(changed)}",
            "results with a problem": f"{sum(bool(result.problems) for result in results)}",
        }

    def rougher(self) -> dict[str, str]:
        figures = {f"{share:.0%} of the marks": self._with_share(share) for share in (0, 0.25, 0.5, 0.75, 1)}
        results = self.refined([[touch.action for touch in touches(*item[1:], by_run=True)] for item in self._items])
        return figures | {"one mark for each run": self.scores([result.target for result in results], ter=False)}

    def _with_share(self, share: float) -> str:
        rng = random.Random(0)  # so that a larger share has all the marks of a smaller one
        results = self.refined(self.chosen(lambda _: rng.random() < share))
        return self.scores([result.target for result in results], ter=False)

    def chosen(self, keep: Callable[[Action], bool]) -> list[list[Action]]:
        return [[touch.action for touch in own if keep(touch.action)] for own in self._touches]

    def refined(self, actions: list[list[Action]]) -> list[Segment]:
        def ask(item: Triplet, own: list[Action]) -> Segment:
            return self._client.refine(item[0], item[1], own, estimate=False)

        with ThreadPoolExecutor(_CALLERS) as pool:
            return list(pool.map(ask, self._items, actions))

    def scores(self, targets: list[str], ter: bool = True) -> str:
        ours = [" ".join(words_of(target)) for target in targets]
        shown = f"BLEU {BLEU(tokenize='none', force=True).corpus_score(ours, [self._references]).score:.2f}"
        if ter:  # which is slow
            shown += f"  TER {TER(case_sensitive=True).corpus_score(ours, [self._references]).score / 100:.3f}"
        return shown

    def _accuracies(self, results: list[Segment]) -> dict[str, str]:
        """A new word is right if TER matches it to the reference's word, and a deletion if it is among the changes."""
        found: dict[type, list[bool]] = {Delete: [], Insert: [], Substitute: [], Move: []}
        for (_, _, reference), own, result in zip(self._items, self._touches, results, strict=True):
            ours, theirs = words_of(result.target), words_of(reference)
            steps = edits.steps(ours, theirs)
            matched = {new for old, new in steps if old is not None and new is not None and ours[old] == theirs[new]}
            for touch in own:
                found[type(touch.action)].append(_is_done(touch, result, matched))
        shown = {"deletions": found[Delete], "insertions": found[Insert], "substitutions": found[Substitute]}
        return {f"right {name}": f"{sum(own) / max(1, len(own)):.1%} of {len(own):,}" for name, own in shown.items()}


def _is_done(touch: Touch, result: Segment, matched: set[int]) -> bool:
    if isinstance(action := touch.action, Delete):
        return any(change.old_start <= action.start and action.end <= change.old_end for change in result.changes)
    return matched.issuperset(touch.wanted)


def unmarked_changes(draft: str, actions: list[Action], target: str) -> int:
    """Read from the texts alone: the words under no mark that the result lacks, in their order but for moved ones.

    A first letter may change its case, where a sentence begins elsewhere.
    """

    def under(start: int, end: int, *kinds: type[Substitute | Delete | Move]) -> bool:
        return any(isinstance(a, kinds) and a.start < end and start < a.end for a in actions)

    written = [word[0].lower() + word[1:] for word in words_of(target)]
    in_order, protected, lost = iter(written), protected_spans(draft), 0
    for start, end in word_spans(draft):
        whole = next(((a, b) for a, b in protected if a <= start < b), (start, end))
        if not under(*whole, Substitute, Delete):
            lost += draft[start].lower() + draft[start + 1 : end] not in (written if under(*whole, Move) else in_order)
    return lost
