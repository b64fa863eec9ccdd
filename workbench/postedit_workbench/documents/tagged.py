"""Tagged text: words with `&`, `<` and `>` escaped, among tags that are numbered from 1 within their unit.

`<g1>…</g1>` is a pair, `<x2/>` a point, and `<br3/>` a point that separates, as a line break or a tab does. A point
that stands alone counts as a word, and one that touches a word follows it. Text may hold characters that XML may not.
"""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field

from postedit import InvalidInput

_TAG = re.compile(r"<(g\d+)>|</(g\d+)>|<((?:x|br)\d+)/>")


@dataclass
class Tag:
    name: str  # g1, x2, br3
    children: list["Node"] = field(default_factory=list)

    @property
    def is_pair(self) -> bool:
        return self.name.startswith("g")


type Node = str | Tag


def escape(text: str) -> str:
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def unescape(text: str) -> str:
    return text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")


def plain(text: str) -> str:
    """The words alone, with a space for each point that separates."""
    return unescape(_TAG.sub(lambda tag: " " if tag[0].startswith("<br") else "", text))


def has_words(text: str) -> bool:
    return any(map(str.isalpha, plain(text)))


def written_tags(text: str) -> list[str]:
    """This and the next three also take a slice, which may hold one half of a pair."""
    return [tag[0] for tag in _TAG.finditer(text)]


def names(text: str) -> list[str]:
    return list(dict.fromkeys(tag.strip("</>") for tag in written_tags(text)))


def renamed(text: str, new: Mapping[str, str]) -> str:
    """A tag that gets no new name is left out."""

    def rename(tag: re.Match[str]) -> str:
        name = tag[1] or tag[2] or tag[3]
        return tag[0].replace(name, new[name]) if name in new else plain(tag[0])

    return _TAG.sub(rename, text)


def unpaired(text: str) -> list[str]:
    """The halves that are left once each pair that nests properly is taken away."""
    halves: list[str] = []
    for tag in written_tags(text):
        if halves and tag == "</" + halves[-1][1:]:
            halves.pop()
        elif not tag.endswith("/>"):
            halves.append(tag)
    return halves


def parse(text: str) -> list[Node]:
    """Its strings are unescaped."""
    path, done = [Tag("")], 0
    for match in _TAG.finditer(text):
        if match.start() > done:
            path[-1].children.append(unescape(text[done : match.start()]))
        done, (opened, closed, point) = match.end(), match.groups()
        if not closed:
            path[-1].children.append(tag := Tag(opened or point))
            if opened:
                path.append(tag)
        elif path.pop().name != closed:
            raise InvalidInput(f"the tag </{closed}> is not where its pair ends")
    if len(path) > 1:
        raise InvalidInput(f"the tag <{path[-1].name}> is never closed")
    return [*path[0].children, unescape(text[done:])] if done < len(text) else path[0].children


def render(nodes: Iterable[Node]) -> str:
    return "".join(map(_render, nodes))


def tags(nodes: Iterable[Node]) -> Iterator[Tag]:
    """At any depth, in the order in which they open."""
    for node in nodes:
        if isinstance(node, Tag):
            yield node
            yield from tags(node.children)


def complete(target: str, unit_source: str, unit_target: str | None = None) -> list[Node]:
    """A target that is safe to write: each tag that it lacks stands empty at its end, so that no object is lost."""
    nodes, needed = parse(target), [tag.name for tag in tags(parse(unit_source))]
    unused = {*needed, *(tag.name for tag in tags(parse(unit_target or "")))}
    for tag in tags(nodes):
        if tag.name not in unused:
            raise InvalidInput(f"the target has the tag <{tag.name}> more often than its source")
        unused.remove(tag.name)
    return [*nodes, *(Tag(name) for name in needed if name in unused)]


def _render(node: Node) -> str:
    if isinstance(node, str):
        return escape(node)
    return f"<{node.name}>{render(node.children)}</{node.name}>" if node.is_pair else f"<{node.name}/>"
