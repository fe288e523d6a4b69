"""Loads the C++ extension so that its idle threads sleep between frames.

GNU OpenMP spins for milliseconds after each parallel loop, which at a camera's rate wastes much of every
core. It reads its settings once, when it loads, and only from the environment.
"""

import os

_SPINS = "GOMP_SPINCOUNT"
_user_has_chosen = _SPINS in os.environ or "OMP_WAIT_POLICY" in os.environ

if not _user_has_chosen:
    # Bridges the steps of a frame. More hurts when other programs want the cores.
    os.environ[_SPINS] = "2000"
try:
    import edge._core as core
finally:
    if not _user_has_chosen:
        del os.environ[_SPINS]

__all__ = ["core"]
