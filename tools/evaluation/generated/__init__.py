"""Measurements on generated pictures."""
