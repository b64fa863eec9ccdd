"""From text to the sentences that a model can take, and back."""
