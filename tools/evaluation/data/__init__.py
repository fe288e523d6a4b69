"""Labelled data sets and their file formats."""
