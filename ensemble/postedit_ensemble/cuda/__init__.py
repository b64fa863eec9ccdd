"""The same models as whole half-precision graphs, for a GPU."""
