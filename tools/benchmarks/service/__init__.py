"""Measurements of the running daemon, shared by the benchmark and the tests."""
