"""Quality marks for a terminal."""

import re

from rich.text import Text

from postedit import RED, YELLOW, Segment, Translation

GAP = "‸"
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def printable(text: str) -> str:
    """The same length, with nothing that a terminal would take for a command."""
    return _CONTROL.sub(lambda match: " " if match[0] == "\r" else "\ufffd", text)


def marked(segment: Segment, colour: bool = True) -> Text:
    """Doubtful words underlined in yellow and probably wrong ones in bold red, or else in [ ] and [[ ]]."""
    text, target, done = Text(), printable(segment.target), 0
    for index, gap in enumerate(segment.gaps):
        if gap >= YELLOW:
            text.append(GAP, _style(gap))
        if index < len(segment.words):
            word = segment.words[index]
            brackets = 0 if colour else (word.error >= YELLOW) + (word.error >= RED)
            text.append(target[done : word.start])
            text.append("[" * brackets + target[word.start : word.end] + "]" * brackets, _style(word.error))
            done = word.end
    return text.append(target[done:])


def marked_text(translation: Translation) -> Text:
    text, done = Text(), 0
    for segment in translation.segments:
        text.append(printable(translation.text[done : segment.target_start])).append(marked(segment))
        done = segment.target_start + len(segment.target)
    return text.append(printable(translation.text[done:]))


def report(label: str, segment: Segment, colour: bool) -> Text:
    """A segment's quality and source, and under them its marked target."""
    quality = "" if segment.quality is None else f"{segment.quality:.0%}"
    heading = f"{label}{quality:>4}  "
    source = Text.assemble((heading, "bold"), (printable(segment.source), "dim"))
    return Text.assemble(source, "\n", " " * len(heading), marked(segment, colour))


def _style(error: float) -> str:
    return "bold underline red" if error >= RED else "underline yellow" if error >= YELLOW else ""
