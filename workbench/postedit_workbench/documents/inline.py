"""A format's own inline markup, as a tree of codes, to and from tagged text."""

from collections.abc import Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Literal

from postedit_workbench.documents.tagged import Node, Tag

_DEEPEST_PAIR = 32  # starts and ends are flat in a file, so its own limit on depth does not bound them


@dataclass(eq=False)
class Code[Markup]:
    markup: Markup
    label: str
    kind: Literal["g", "x", "br"] = "x"
    children: "Content[Markup]" = field(default_factory=list)  # a point's are not for translation
    opens: Hashable = None  # a range, which a later code closes
    closes: Hashable = None
    end: "Code[Markup] | None" = None  # that code, once the two are a pair


type Content[Markup] = list[str | Code[Markup]]


def pair[Markup](flat: Content[Markup]) -> Content[Markup]:
    """Makes a pair of each range that starts and ends here. One that is empty or crosses another stays two points."""
    content: Content[Markup] = []
    starts: dict[Hashable, tuple[int, Code[Markup]]] = {}
    for item in flat:
        if isinstance(item, Code) and item.closes in starts:
            key = None
            while key != item.closes:
                key, (index, start) = starts.popitem()
            if index + 1 < len(content):
                start.kind, start.children, start.end = "g", content[index + 1 :], item
                del content[index + 1 :]
                continue
        elif isinstance(item, Code) and item.opens and item.opens not in starts and len(starts) < _DEEPEST_PAIR:
            starts[item.opens] = len(content), item
        content.append(item)
    return content


def codes[Markup](content: Content[Markup]) -> Iterator[Code[Markup]]:
    """Those that a translation places, in the order in which they open."""
    for item in content:
        if isinstance(item, Code):
            yield item
            if item.kind == "g":
                yield from codes(item.children)


def numbered[Markup](found: Iterable[Code[Markup]]) -> dict[Code[Markup], str]:
    return {code: f"{code.kind}{number}" for number, code in enumerate(found, 1)}


def to_nodes[Markup](content: Content[Markup], names: Mapping[Code[Markup], str]) -> list[Node]:
    return [
        item if isinstance(item, str) else Tag(names[item], to_nodes(item.children, names) if item.kind == "g" else [])
        for item in content
    ]


def from_nodes[Markup](nodes: list[Node], named: Mapping[str, Code[Markup]]) -> Content[Markup]:
    """Each pair among the codes gets its new children."""
    for node in nodes:
        if isinstance(node, Tag) and node.is_pair:
            named[node.name].children = from_nodes(node.children, named)
    return [node if isinstance(node, str) else named[node.name] for node in nodes]


def ranges[Markup](names: Mapping[Code[Markup], str]) -> list[list[str]]:
    """The start and end of each range that is two points."""
    starts = {code.opens: name for code, name in names.items() if code.opens and not code.end}
    return [[starts.pop(code.closes), name] for code, name in names.items() if code.closes in starts]


def keep_order(tags: Iterable[Tag], sequences: Iterable[list[str]]) -> None:
    """The points of each sequence take the places that they have among them in that order."""
    places = {tag.name: (index, tag) for index, tag in enumerate(tags)}
    for sequence in sequences:
        for name, (index, tag) in zip(sequence, sorted(places[name] for name in sequence), strict=True):
            tag.name, places[name] = name, (index, tag)
