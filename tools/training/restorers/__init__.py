"""Recipes of the restorers."""
