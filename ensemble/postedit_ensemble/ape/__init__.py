"""Automatic post-editing."""
