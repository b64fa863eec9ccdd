"""Ranks the fillings of all lengths together."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Filling:
    tokens: tuple[int, ...]
    length_score: float  # the log-probability of so many pieces
    score: float  # and of these ones, given that


def merit(filling: Filling) -> float:
    return filling.length_score + filling.score
