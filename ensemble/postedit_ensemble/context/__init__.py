"""Document context."""
