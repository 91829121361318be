"""Benchmarks. Run them with `python -m benchmarks`; docs/results.md has the method."""
