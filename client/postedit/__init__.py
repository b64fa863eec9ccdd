"""The postedit SDK."""

from postedit.async_client import AsyncClient
from postedit.client import Client
from postedit.errors import Error, InvalidInput, Overloaded, Timeout, Unauthorized, Unavailable
from postedit.results import RED, YELLOW, Problem, ProblemKind, Segment, Suggestion, Translation, Word

__all__ = [
    "RED",
    "YELLOW",
    "AsyncClient",
    "Client",
    "Error",
    "InvalidInput",
    "Overloaded",
    "Problem",
    "ProblemKind",
    "Segment",
    "Suggestion",
    "Timeout",
    "Translation",
    "Unauthorized",
    "Unavailable",
    "Word",
]
