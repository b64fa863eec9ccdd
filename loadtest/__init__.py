"""Load tests, and benchmarks beside the fastest peer."""
