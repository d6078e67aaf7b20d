"""The demo, scoring and benchmarks."""
