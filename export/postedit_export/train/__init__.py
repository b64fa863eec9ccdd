"""Training recipes. Only this package needs torch."""
