"""Suggestion: Table 1 of IntelliCAT (Lee et al. 2021), and WeTS.

The paper does not spell out how it applies suggestions, so the rule is ours. Each span's are asked for on the
untouched draft, and of the top k the one is taken that leaves the fewest word edits to the post-edit.
Keeping the draft's words is not among the choices.
"""

import contextlib
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import groupby
from pathlib import Path

from rapidfuzz.distance import Levenshtein
from sacrebleu.metrics.bleu import BLEU
from sacrebleu.metrics.ter import TER

from postedit import RED, Client, Suggestion
from postedit_ensemble.text.words import Span, word_spans
from postedit_export.corpora import mlqe, wets
from postedit_workbench import server, session
from postedit_workbench.evaluation import mt, qe

LABEL_SET, TOPS = "en-de-wmt20", (1, 3, 5)
_CALLERS = 8

Change = tuple[int, int, list[str]]  # the draft's tokens from and to, and those that replace them


class Table:
    """The model is sent natural text. The results are scored as the data set has it, tokenized and truecased."""

    def __init__(self, data: Path, split: str, part: slice = slice(None)) -> None:
        self.items = mlqe.read(data, LABEL_SET, split)[part]
        self.drafts, self.post_edits = (
            [line.split() for line in mlqe.read_lines(data, LABEL_SET, kind, split)[part]] for kind in ("mt", "pe")
        )
        self._forms = Counter(w for line in mlqe.read_lines(data, LABEL_SET, "mt", "train") for w in line.split())

    def gold_marks(self) -> list[list[Span]]:
        return [_spans(item, item.bad_tokens, item.bad_gaps) for item in self.items]

    def predicted_marks(self, client: Client) -> list[list[Span]]:
        """What QE marks red."""
        segments = client.estimate([item.source for item in self.items], [item.target for item in self.items])
        return [
            _spans(item, *([error >= RED for error in errors] for errors in qe.on_tokens(segment, item)))
            for item, segment in zip(self.items, segments, strict=True)
        ]

    def evaluate(self, client: Client, marks: list[list[Span]]) -> dict[str, str]:
        def ask(item: mlqe.Labelled, spans: list[Span]) -> list[list[Suggestion]]:
            return [client.suggest(item.source, item.target, *span, k=max(TOPS)) for span in spans]

        with ThreadPoolExecutor(_CALLERS) as pool:
            offers = list(pool.map(ask, self.items, marks))
        return {f"top {k}": self.scores([self.edited(i, own, k) for i, own in enumerate(offers)]) for k in TOPS}

    def edited(self, index: int, offers: list[list[Suggestion]], k: int) -> list[str]:
        draft = self.drafts[index]

        def distance(change: Change) -> int:
            return Levenshtein.distance(_changed(draft, [change]), self.post_edits[index])

        return _changed(draft, [min((self._change(index, s) for s in own[:k]), key=distance) for own in offers if own])

    def scores(self, targets: list[list[str]]) -> str:
        ours, theirs = ([" ".join(tokens) for tokens in side] for side in (targets, self.post_edits))
        ter = TER(case_sensitive=True).corpus_score(ours, [theirs])
        bleu = BLEU(tokenize="none", force=True).corpus_score(ours, [theirs])
        return f"TER {ter.score:.2f}  BLEU {bleu.score:.2f}"

    def _change(self, index: int, suggestion: Suggestion) -> Change:
        target, tokens = self.items[index].target, self.items[index].tokens
        first = sum(end <= suggestion.start for _, end in tokens)
        after = sum(start < suggestion.end for start, _ in tokens)
        start = min([suggestion.start, *(start for start, _ in tokens[first:after])])
        end = max([suggestion.end, *(end for _, end in tokens[first:after])])
        text = target[start : suggestion.start] + suggestion.text + target[suggestion.end : end]
        words: list[str] = []
        for a, b in word_spans(text):  # "ca.", "23." and "Nord-" are one token each
            is_last = after == len(tokens) and b == len(text)
            if text[a:b] in ".-" and text[a - 1 : a].isalnum() and not is_last:
                words[-1] += text[a:b]
            else:
                words.append(text[a:b])
        if first == 0 and words:  # a first word takes its commonest form
            words[0] = max(words[0], words[0].lower(), key=self._forms.__getitem__)
        return first, after, words


def wets_bleu(client: Client, data: Path) -> dict[str, str]:
    """Of the first suggestion. WeTS does not give the words that it hides, so each is asked as an insertion."""

    def first(item: wets.Masked) -> str:
        at = len(item.left)
        return "".join(s.text.strip() for s in client.suggest(item.source, f"{item.left} {item.right}", at, at, k=1))

    items = wets.read(data, "test1")
    with ThreadPoolExecutor(_CALLERS) as pool:
        return {"BLEU": mt.bleu(list(pool.map(first, items)), [item.replacement for item in items])}


@contextlib.contextmanager
def untuned_client(data: Path) -> Iterator[Client]:
    from postedit_export.train import suggest

    with tempfile.TemporaryDirectory() as folder:
        suggest.train(data, Path(folder, "suggest.safetensors"), None)
        models = session.repository(["t5-small"], Path(folder))
    with server.serve(models) as running, Client(running.grpc_url) as client:
        yield client


def _spans(item: mlqe.Labelled, words: Sequence[bool], gaps: Sequence[bool]) -> list[Span]:
    """Each maximal run of touching BAD words and gaps, in characters."""
    places, tokens = [], item.tokens
    for index, gap in enumerate(gaps):
        if gap or (0 < index < len(words) and words[index - 1] and words[index]):
            places.append(2 * index)
        if index < len(words) and words[index]:
            places.append(2 * index + 1)
    spans = []
    for _, pairs in groupby(enumerate(places), lambda pair: pair[1] - pair[0]):
        run = [place for _, place in pairs]
        covered = tokens[run[0] // 2 : (run[-1] + 1) // 2]
        at = tokens[run[0] // 2 - 1][1] if run[0] > 1 else 0
        spans.append((covered[0][0], covered[-1][1]) if covered else (at, at))
    return spans


def _changed(tokens: list[str], changes: list[Change]) -> list[str]:
    result, done = [], 0
    for first, after, words in changes:
        result += tokens[done:first] + words
        done = max(done, after)
    return result + tokens[done:]
