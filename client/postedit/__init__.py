"""The postedit SDK."""

from postedit.actions import Action, Delete, Insert, Move, Substitute
from postedit.async_client import AsyncClient
from postedit.client import Client
from postedit.errors import Error, InvalidInput, Overloaded, Timeout, Unauthorized, Unavailable
from postedit.results import (
    RED,
    SURE,
    YELLOW,
    Change,
    Link,
    Problem,
    ProblemKind,
    Segment,
    Suggestion,
    Translation,
    Word,
)

__all__ = [
    "RED",
    "SURE",
    "YELLOW",
    "Action",
    "AsyncClient",
    "Change",
    "Client",
    "Delete",
    "Error",
    "Insert",
    "InvalidInput",
    "Link",
    "Move",
    "Overloaded",
    "Problem",
    "ProblemKind",
    "Segment",
    "Substitute",
    "Suggestion",
    "Timeout",
    "Translation",
    "Unauthorized",
    "Unavailable",
    "Word",
]
