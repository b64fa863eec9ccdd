"""Where a sentence's tags go in its translation, after section 3.5 of IntelliCAT (Lee et al. 2021).

The paper styles each target word like its best source word, and puts a point after the best target word of the
word before it. Here the tags keep their tree: each pair gets one span inside its parent's, apart from its siblings'.
"""

from bisect import bisect_right, insort
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from operator import attrgetter

from postedit.markup import Kind, Piece, pairs
from postedit.results import Link
from postedit_ensemble.markup import plain, spans
from postedit_ensemble.markup.alignment import Alignment
from postedit_ensemble.text.words import Span

_LOOSE = (Kind.OPEN, Kind.CLOSE, Kind.BLOCK)
_FAINT = 0.01  # the claim of a pair with no link on the words where it would be expected
_LOOK_BACK = 3  # words

Placed = tuple[Piece, int, int]  # a tag, and the span of the target that it replaces


@dataclass
class _Node:
    piece: Piece
    source: Span
    closing: Piece | None = None
    children: list["_Node"] = field(default_factory=list)
    start: int = -1  # in the target
    end: int = -1

    @property
    def size(self) -> int:
        return self.source[1] - self.source[0]


def place(pieces: Sequence[Piece], target: str, links: Sequence[Link]) -> list[Placed]:
    """Every piece that is not text, once, in the order of the target."""
    source, at = plain.rendered(pieces)
    written = {match[0]: match.span() for match in reversed(list(plain.STAND_IN.finditer(target)))}
    partners, opened, copies = pairs(pieces), [_Node(Piece(Kind.TEXT, 0, 0), (0, len(source)))], {}
    for index, piece in enumerate(pieces):
        if piece is opened[-1].closing:
            opened.pop()
        elif index in partners:
            opened[-1].children.append(_Node(piece, (at[index], at[partners[index]]), pieces[partners[index]]))
            opened.append(opened[-1].children[-1])
        elif piece.kind is not Kind.TEXT:
            opened[-1].children.append(_Node(piece, (at[index], at[index + 1])))
            if piece.kind is Kind.KEPT and piece.text in written:
                copies[at[index], at[index + 1]] = written[piece.text]
    if not opened[0].children:
        return []
    return list(_sentence(Alignment(source, target, links, copies), copies, opened[0].children))


def _sentence(alignment: Alignment, copies: dict[Span, Span], nodes: list[_Node]) -> Iterator[Placed]:
    """Tags whose partners are elsewhere keep their order, and nothing crosses them."""
    source, target = alignment.source.text, alignment.target.text
    between: list[_Node] = []
    read = written = 0
    for node in nodes:
        if node.closing or node.piece.kind not in _LOOSE:
            between.append(node)
            continue
        at = node.source[0]
        cut = len(target) if at == len(source) else alignment.boundary(at) if at else 0
        cut = max(written, cut - (target[cut - 1 : cut].isspace() and source[at : at + 1].isspace()))
        yield from _Siblings(alignment, copies, between, (read, at), (written, cut)).placed()
        yield node.piece, cut, cut
        between, read, written = [], node.source[1], cut
    yield from _Siblings(alignment, copies, between, (read, len(source)), (written, len(target))).placed()


class _Siblings:
    """The children of one pair, which share its span of the target."""

    def __init__(self, alignment: Alignment, copies: dict[Span, Span], nodes: list[_Node], source: Span, target: Span):
        self._alignment, self._copies, self._nodes, self._source = alignment, copies, nodes, source
        self._text, (self._low, self._high) = alignment.target.text, target
        self._taken: list[_Node] = []  # those that cover some of the target, in its order
        self._own_words = alignment.source.without_edge_signs(alignment.source.within(*source))

    def placed(self) -> Iterator[Placed]:
        nodes, paired = self._nodes, [node for node in self._nodes if node.closing]
        for node in nodes:
            if (span := self._copies.get(node.source)) and not node.closing and self._is_free(*span):
                self._take(node, *span)
        for node in sorted(paired, key=attrgetter("size")):  # a long pair can give way; a short one cannot
            self._place_pair(node)
        bare = self._bare_source()
        if not any(map(str.isalnum, bare)):
            self._cover_words(with_signs=not bare.strip())
        for node in nodes:
            if node.piece.kind is Kind.BREAK:
                self._place_break(node)
        self._cover_spaces(paired, all_of_them=not bare)
        for index, node in enumerate(nodes):
            if node.start < 0:
                node.start = node.end = self._outside(self._point(index))
            elif node.start == node.end:
                node.start = node.end = self._outside(node.start)
        for node in sorted(nodes, key=attrgetter("start", "end")):
            if node.closing:
                yield node.piece, node.start, node.start
                if node.children:
                    inner = node.children, node.source, (node.start, node.end)
                    yield from _Siblings(self._alignment, self._copies, *inner).placed()
                yield node.closing, node.end, node.end
            else:
                yield node.piece, node.start, node.end

    def _place_pair(self, node: _Node) -> None:
        alignment, words = self._alignment, self._alignment.target
        allowed = words.within(self._low, self._high)
        if not allowed:
            return
        if node.source == self._source and not self._taken:
            self._take(node, self._low, self._high)
            return
        claims = {index: claim for index, claim in alignment.claims(*node.source).items() if index in allowed}
        if not claims:
            expected = bisect_right(words.ends, alignment.boundary(node.source[0]))
            nearby = (min(max(expected + step, allowed[0]), allowed[-1]) for step in (0, -1, 1))
            claims = {index: _FAINT * (not words.is_sign(index)) for index in nearby}
        if span := spans.best_span(alignment, node.source, claims, self._room):
            self._take(node, *span)
        else:
            self._share(node, max(claims, key=claims.__getitem__))

    def _share(self, node: _Node, word: int) -> None:
        """Two pairs in one compound each get a part of it, since an empty link cannot be clicked."""
        words = self._alignment.target
        owner = self._taken[max(0, self._index(words.ends[word] - 1) - 1)] if self._taken else None
        if owner and owner.closing:
            first, second = sorted((node, owner), key=attrgetter("source"))
            start, end = owner.start, owner.end
            if cut := spans.joint(words, (start, end), first.size / (first.size + second.size)):
                del self._taken[self._index(start) - 1]
                self._take(first, start, cut)
                self._take(second, cut, end)

    def _place_break(self, node: _Node) -> None:
        """It takes the place of a space."""
        at = self._outside(self._alignment.boundary(node.source[0]))
        spaces = (space for space in (at - 1, at) if space >= 0 and self._text[space : space + 1] == " ")
        space = next((space for space in spaces if self._is_free(space, space + 1)), None)
        self._take(node, *((at, at) if space is None else (space, space + 1)))

    def _point(self, index: int) -> int:
        source, words, node = self._alignment.source, self._alignment.target, self._nodes[index]
        at, own = node.source[0], self._own_words
        if at == self._source[0] or (own and at <= source.starts[own[0]]):
            return self._low
        if not own or at >= source.ends[own[-1]]:  # it stays at the end, before as many signs
            allowed, signs = words.within(self._low, self._high), len(source.within(at, self._source[1]))
            last = max(allowed.stop - signs, words.without_edge_signs(allowed).stop) - 1
            return words.ends[last] if signs and last in allowed else self._high
        if index and (before := self._nodes[index - 1]).source[1] == at and before.piece.kind is not Kind.BREAK:
            return before.end
        following = bisect_right(source.starts, at - 1)
        leads = source.text[at - 1].isspace() and not source.text[at].isspace()
        if leads and following < len(source) and (word := self._alignment.best(following)) is not None:
            return words.starts[word]
        for previous in reversed(range(max(0, following - _LOOK_BACK), following)):
            if (word := self._alignment.best(previous)) is not None:
                return words.ends[word]
        return self._alignment.boundary(at)

    def _bare_source(self) -> str:
        """The text that is in none of them."""
        edges = [self._source[0], *(edge for node in self._nodes for edge in node.source), self._source[1]]
        return "".join(self._alignment.source.text[a:b] for a, b in zip(edges[::2], edges[1::2], strict=True))

    def _cover_words(self, with_signs: bool) -> None:
        """Where every word of the source is in some pair, no word of the target is left with no style."""
        words = self._alignment.target
        for start, end, owner in self._gaps():
            left = words.within(start, end) if with_signs else words.without_edge_signs(words.within(start, end))
            if left:
                owner.start = min(owner.start, max(start, words.starts[left[0]]))
                owner.end = max(owner.end, min(end, words.ends[left[-1]]))

    def _cover_spaces(self, paired: list[_Node], all_of_them: bool) -> None:
        source, text = self._alignment.source.text, self._text
        for node in paired:
            if node.start < node.end:
                while source[node.source[1] - 1].isspace() and self._is_free_space(node.end):
                    node.end += 1
                while source[node.source[0]].isspace() and self._is_free_space(node.start - 1):
                    node.start -= 1
        for start, end, owner in self._gaps() if all_of_them else ():
            if text[start:end].isspace():
                owner.start, owner.end = min(owner.start, start), max(owner.end, end)

    def _gaps(self) -> list[tuple[int, int, _Node]]:
        """Each free stretch, and the longer pair beside it."""
        gaps = []
        for index in range(len(self._taken) + 1):
            if beside := [node for node in self._taken[max(0, index - 1) : index + 1] if node.closing]:
                gaps.append((*self._gap(index), max(beside, key=attrgetter("size"))))
        return gaps

    def _take(self, node: _Node, start: int, end: int) -> None:
        node.start, node.end = start, end
        if start < end:
            insort(self._taken, node, key=attrgetter("start"))

    def _index(self, at: int) -> int:
        return bisect_right(self._taken, at, key=attrgetter("start"))

    def _gap(self, index: int) -> Span:
        """Before this one of the taken."""
        start = self._taken[index - 1].end if index else self._low
        return start, self._taken[index].start if index < len(self._taken) else self._high

    def _room(self, start: int, end: int) -> Span | None:
        for index in range(self._index(start), self._index(end - 1) + 1):
            low, high = self._gap(index)
            if max(low, start) < min(high, end):
                return low, high
        return None

    def _is_free(self, start: int, end: int) -> bool:
        low, high = self._gap(self._index(start))
        return low <= start and end <= high

    def _is_free_space(self, at: int) -> bool:
        return self._is_free(at, at + 1) and self._text[at].isspace()

    def _outside(self, at: int) -> int:
        """The nearest place that is inside the parent and inside no sibling."""
        at = min(max(at, self._low), self._high)
        if (index := self._index(at - 1)) and at < (node := self._taken[index - 1]).end:
            return node.start if at - node.start < node.end - at else node.end
        return at
