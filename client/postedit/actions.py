"""What a person marks in a target. Offsets count code points in the target as it is, before any of the actions."""

from collections.abc import Sequence
from itertools import pairwise

import msgspec

from postedit.errors import InvalidInput

MAX_ACTIONS = 2000


class _Action(msgspec.Struct, frozen=True, tag_field="action", tag=str.lower, forbid_unknown_fields=True):
    pass


class Substitute(_Action, frozen=True):
    """These words are wrong. The model finds others, unless `text` gives them."""

    start: int
    end: int
    text: str | None = None


class Delete(_Action, frozen=True):
    start: int
    end: int


class Insert(_Action, frozen=True):
    """Something is missing here. The model finds it, unless `text` gives it."""

    at: int
    text: str | None = None


class Move(_Action, frozen=True):
    """These words belong at the offset `to`. Marks inside them travel too."""

    start: int
    end: int
    to: int


Action = Substitute | Delete | Insert | Move


def encode(actions: Sequence[Action]) -> str:
    if not isinstance(actions, list | tuple):
        raise InvalidInput(f"actions must be a list, not {type(actions).__name__}")
    if strays := [index for index, action in enumerate(actions) if not isinstance(action, _Action)]:
        raise InvalidInput(f"actions[{strays[0]}] is no Substitute, Delete, Insert or Move")
    try:
        return msgspec.json.encode(actions).decode()
    except (TypeError, UnicodeError) as error:
        raise InvalidInput(f"bad action: {error}") from None


def decode(text: str, target: str) -> list[Action]:
    """The actions, if they can all be applied to that target."""
    try:
        actions: list[Action] = msgspec.json.decode(text, type=list[Action])
    except msgspec.DecodeError as error:
        raise InvalidInput(f"bad actions: {error}".replace("$", "actions")) from None
    if len(actions) > MAX_ACTIONS:
        raise InvalidInput(f"there are {len(actions):,} actions; the limit is {MAX_ACTIONS:,}")
    for index, action in enumerate(actions):
        if fault := _fault(action, len(target)):
            raise InvalidInput(f"{named(actions, index)} {fault}")
    spans = sorted((a.start, a.end, index) for index, a in enumerate(actions) if isinstance(a, Substitute | Delete))
    for (_, end, one), (start, _, other) in pairwise(spans):
        if start < end:
            raise InvalidInput(f"{named(actions, other)} shares characters with {named(actions, one)}")
    return actions


def named(actions: Sequence[Action], index: int) -> str:
    action = actions[index]
    offsets = ", ".join(str(value) for value in msgspec.structs.astuple(action) if isinstance(value, int))
    return f"actions[{index}] = {type(action).__name__}({offsets})"


def _fault(action: Action, length: int) -> str | None:
    if not all(0 <= value <= length for value in msgspec.structs.astuple(action) if isinstance(value, int)):
        return f"is outside the target, which has {length:,} characters"
    if not isinstance(action, Insert) and action.start >= action.end:
        return "is reversed" if action.start > action.end else "covers no word"
    return "moves words into themselves" if isinstance(action, Move) and action.start < action.to < action.end else None
