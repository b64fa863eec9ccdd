"""The steps of the ensembles, free of Triton's API."""
