"""Suggestion: what else could stand in a span of a target."""
