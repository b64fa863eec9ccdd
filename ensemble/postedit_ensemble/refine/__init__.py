"""Refinement: a target and its touch marks in, the mended target out."""
