"""All that runs inside Triton."""
