"""What a sentence's links say of any stretch of its source."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import accumulate

from postedit.results import Link
from postedit_ensemble.text.protect import protected_spans
from postedit_ensemble.text.words import Span, word_spans

_CERTAIN = 10.0  # outweighs whatever a few other links say
_RIVALRY = 1.0  # what a link from outside a pair counts against one from inside
_TOLL = 0.05  # for each word, so that a span does not reach far for a weak link


class Words:
    """The words and signs of a text. A protected span is one, so that no tag lands inside an address."""

    def __init__(self, text: str) -> None:
        self.text, self.starts, self.ends = text, list[int](), list[int]()
        protected = protected_spans(text)
        for start, end in sorted(word_spans(text) + protected):
            if self.ends and start < self.ends[-1]:
                self.ends[-1] = max(self.ends[-1], end)
            else:
                self.starts.append(start)
                self.ends.append(end)
        self.protected = {self.within(*span)[0] for span in protected}

    def __len__(self) -> int:
        return len(self.starts)

    def __getitem__(self, index: int) -> str:
        return self.text[self.starts[index] : self.ends[index]]

    def within(self, start: int, end: int) -> range:
        """Those that the span touches."""
        return range(bisect_right(self.ends, start), bisect_left(self.starts, end)) if start < end else range(0)

    def is_sign(self, index: int) -> bool:
        return index not in self.protected and not self.text[self.starts[index]].isalnum()

    def without_edge_signs(self, indices: range) -> range:
        first = next((index for index in indices if not self.is_sign(index)), indices.stop)
        return range(first, next((index + 1 for index in reversed(indices) if not self.is_sign(index)), first))


class Alignment:
    def __init__(self, source: str, target: str, links: Sequence[Link], copies: Mapping[Span, Span]) -> None:
        """`copies` are the spans that are known to be the same on both sides."""
        self.source, self.target = Words(source), Words(target)
        self._weights: list[dict[int, float]] = [{} for _ in range(len(self.source))]
        for link in [*links, *(Link(*spans, _CERTAIN) for spans in copies.items())]:
            for own in self.source.within(*link.source):
                for other in self.target.within(*link.target):
                    self._weights[own][other] = max(link.weight, self._weights[own].get(other, 0))
        if not links and self._weights:
            for other in range(len(self.target)):  # word for word is the best guess
                self._weights[int((other + 0.5) * len(self.source) / len(self.target))].setdefault(other, 0.5)
        totals, origins = [0.0] * len(self.target), dict[int, tuple[float, int]]()
        for own, weights in enumerate(self._weights):
            for other, weight in weights.items():
                totals[other] += weight
                origins[other] = max(origins.get(other, (0, 0)), (weight, self.source.starts[own]))
        self._costs = [0, *accumulate(_RIVALRY * total + _TOLL for total in totals)]
        self._origins, origin = list[int](), len(source)
        for other in reversed(range(len(totals))):  # a word with no link, such as an article, goes with the next
            origin = origins[other][1] if other in origins else origin
            self._origins.append(origin)
        self._origins.sort()

    def claims(self, start: int, end: int) -> dict[int, float]:
        """How strongly each target word is linked to this span of the source."""
        claims: dict[int, float] = defaultdict(float)
        for own in self.source.within(start, end):
            first, last = self.source.starts[own], self.source.ends[own]
            share = (min(end, last) - max(start, first)) / (last - first)
            for other, weight in self._weights[own].items():
                claims[other] += share * weight
        return claims

    def gain(self, claim: float, first: int, last: int) -> float:
        """Of taking the target words from `first` to `last` into a pair that has this claim on them in all."""
        return (1 + _RIVALRY) * claim - (self._costs[last + 1] - self._costs[first])

    def best(self, own: int) -> int | None:
        """The target word of a source word."""
        weights = self._weights[own]
        return max(weights, key=weights.__getitem__, default=None)

    def boundary(self, at: int) -> int:
        """The start of the target word before which stand as many words as come from `source[:at]`."""
        index = bisect_left(self._origins, at)
        return self.target.starts[index] if index < len(self.target) else len(self.target.text)
