"""Translation: tokens in, a checked draft out."""
