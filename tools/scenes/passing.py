"""One label before a camera, at any place to a fraction of a pixel."""

import cmath
import math

import cv2
import numpy as np

from edge.draw.label import draw_label
from edge.frames import Gray
from edge.geometry import Corners, as_corners, transform, warp
from edge.symbols import Symbol

_FINE = 4  # Samples along a pixel, which the pixel then averages as a sensor does.
_LENS_BLUR = 0.25  # Pixels of σ.
_BELT = 110  # Gray levels.


class Passage:
    def __init__(self, symbol: Symbol, pixels_per_module: float, size: tuple[int, int]) -> None:
        label, self._corners = draw_label(symbol, _FINE * pixels_per_module)
        self._label, self._size = cv2.GaussianBlur(label, (0, 0), _FINE * _LENS_BLUR), size

    def frame(self, centre: complex, degrees: float) -> tuple[Gray, Corners]:
        """With the code's centre there, and its corners."""
        turn = cmath.rect(1, math.radians(degrees))
        start = _FINE * centre - turn * complex(*self._label.shape[::-1]) / 2
        to_fine = np.array(
            [(turn.real, -turn.imag, start.real), (turn.imag, turn.real, start.imag), (0, 0, 1)]
        )
        fine_size = _FINE * self._size[0], _FINE * self._size[1]
        fine = warp(self._label, np.linalg.inv(to_fine), fine_size, cv2.INTER_LINEAR, _BELT)
        corners = as_corners(transform(self._corners, to_fine) / _FINE)
        return cv2.resize(fine, self._size, interpolation=cv2.INTER_AREA), corners
