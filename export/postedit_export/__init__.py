"""From published weights to a Triton model repository, and the training of our adapters."""
