"""Loads the C++ extension so that its idle threads sleep between frames.

GNU OpenMP spins for milliseconds after each parallel loop, which at a camera's rate wastes much of every
core. It reads its settings once, when it loads, and only from the environment.
"""

import os
from importlib.util import find_spec

import edge

_SPINS = "GOMP_SPINCOUNT"
_user_has_chosen = _SPINS in os.environ or "OMP_WAIT_POLICY" in os.environ

if not find_spec("edge._core"):
    # Python that starts in a checkout takes its edge/ for the installed one, which alone has the extension.
    from pkgutil import extend_path

    edge.__path__ = extend_path(edge.__path__, "edge")
if not _user_has_chosen:
    # Bridges the steps of a frame. More hurts when other programs want the cores.
    os.environ[_SPINS] = "2000"
try:
    import edge._core as core
finally:
    if not _user_has_chosen:
        del os.environ[_SPINS]

__all__ = ["core"]
