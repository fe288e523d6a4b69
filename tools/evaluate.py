#!/usr/bin/env python3
"""Measure accuracy. See docs/evaluation.md."""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

import tools  # noqa: F401  First, to explain any library that is missing.

# isort: split
from edge.commands import run_command
from tools.evaluation.commands import main

if __name__ == "__main__":
    sys.exit(run_command(main))
