"""Scores of the served models, through the SDK."""
