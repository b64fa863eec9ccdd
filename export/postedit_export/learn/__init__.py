"""Adapts translation and quality estimation to a user's own post-edits."""
