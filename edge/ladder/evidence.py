"""What was measured of a code, before any value is decided."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from edge.geometry import Points


@dataclass(frozen=True, slots=True)
class Evidence:
    """Tones on a grid that is fixed to the code: its modules, a profile across its bars, or fine pixels."""

    tones: NDArray[Any]
    weights: Any
    """How far each tone can be believed, or one number for all. Glare and covers weigh 0."""
    pose: Points
    """Where the grid's four corners lie in the frame."""

    def __add__(self, later: "Evidence") -> "Evidence":
        """The weighted mean of two measurements on the same grid, at the later one's pose."""
        weights = self.weights + later.weights
        share = later.weights / np.maximum(weights, np.finfo(np.float32).tiny)
        tones = self.tones + (later.tones - self.tones) * share
        return Evidence(tones.astype(np.float32, copy=False), weights, later.pose)
