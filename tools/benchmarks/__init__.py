"""Measurements of time and memory. See docs/benchmarks.md."""
