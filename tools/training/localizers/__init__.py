"""Recipes of the localizers."""
