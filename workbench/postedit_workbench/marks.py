"""Quality marks, and how a terminal shows them."""

import re
from collections.abc import Iterator

from rich.text import Text

from postedit import RED, YELLOW, Segment, Translation
from postedit_workbench.documents import tagged

GAP = "‸"
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
_STYLES = ("", "underline yellow", "bold underline red")  # by level


def printable(text: str) -> str:
    """The same length, with nothing that a terminal would take for a command."""
    return _CONTROL.sub(lambda match: " " if match[0] == "\r" else "\ufffd", text)


def shown(text: str, is_tagged: bool) -> str:
    return printable(tagged.unescape(text) if is_tagged else text)


def percent(quality: float | None) -> str:
    return "" if quality is None else f"{quality:.0%}"


def pieces(segment: Segment, is_tagged: bool = False) -> Iterator[tuple[str, int]]:
    """The target and its marked gaps, each piece with a level: 0, 1 if it is doubtful, 2 if it is probably wrong."""
    target, done = segment.target, 0
    for index, gap in enumerate(segment.gaps):
        if _level(gap):
            yield GAP, _level(gap)
        if index < len(segment.words):
            word = segment.words[index]
            yield shown(target[done : word.start], is_tagged), 0
            yield shown(target[word.start : word.end], is_tagged), _level(word.error)
            done = word.end
    yield shown(target[done:], is_tagged), 0


def marked(segment: Segment, colour: bool = True, is_tagged: bool = False) -> Text:
    """Doubtful words underlined in yellow and probably wrong ones in bold red, or else in [ ] and [[ ]]."""
    text = Text()
    for piece, level in pieces(segment, is_tagged):
        brackets = 0 if colour or piece == GAP else level
        text.append("[" * brackets + piece + "]" * brackets, _STYLES[level])
    return text


def marked_text(translation: Translation) -> Text:
    text, done = Text(), 0
    for segment in translation.segments:
        text.append(printable(translation.text[done : segment.target_start])).append(marked(segment))
        done = segment.target_start + len(segment.target)
    return text.append(printable(translation.text[done:]))


def report(label: str, segment: Segment, colour: bool, is_tagged: bool = False) -> Text:
    """A segment's quality and source, and under them its marked target."""
    heading = f"{printable(label)}{percent(segment.quality):>4}  "
    source = Text.assemble((heading, "bold"), (shown(segment.source, is_tagged), "dim"))
    return Text.assemble(source, "\n", " " * len(heading), marked(segment, colour, is_tagged))


def _level(error: float) -> int:
    return (error >= YELLOW) + (error >= RED)
