"""The viewport through which `tiny` looks at a region again."""

from typing import NamedTuple

import cv2
import numpy as np

from edge.frames import Gray
from edge.geometry import Corners, axes_of, corners_of

SIZE = 224, 160  # Pixels; what the network takes in at once.
_FILLED = 176, 104  # Pixels of that which the region fills, so that its quiet zones show.
_MOST_ZOOM = 3  # Times; more would show the pixels and not the modules.
_LOWEST = 40  # Of a long region only the middle is shown, rather than shrink it to less than this height.


class Viewport(NamedTuple):
    """Its point p, as a complex number, is the frame's origin + p × step."""

    origin: complex
    step: complex
    shows_all: bool

    @staticmethod
    def around(corners: Corners) -> "Viewport":
        centre, *sides = axes_of(corners)
        across, down = sorted(sides, key=abs, reverse=True)
        fitting = max(abs(across) / _FILLED[0], abs(down) / _FILLED[1])
        pixel = max(min(fitting, max(1, abs(down) / _LOWEST)), 1 / _MOST_ZOOM)
        step = across / abs(across) * pixel
        return Viewport(centre - step * complex(*SIZE) / 2, step, pixel > 0.9 * fitting)

    def cut(self, pyramid: list[tuple[Gray, float]]) -> Gray:
        """From the coarsest of the pictures, each given with the width of its pixels, that is fine enough."""
        fine_enough = [level for level in pyramid if level[1] < 1.5 * abs(self.step)]
        picture, pixel = fine_enough[-1] if fine_enough else pyramid[0]
        step = self.step / pixel
        start = self.origin / pixel + (step - 1) * (0.5 + 0.5j)
        matrix = np.array([(step.real, -step.imag, start.real), (step.imag, step.real, start.imag)])
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        return cv2.warpAffine(picture, matrix, SIZE, flags=flags, borderValue=(160,))

    def to_frame(self, corners: Corners) -> Corners:
        return corners_of(*(self.origin + complex(*corner) * self.step for corner in corners))
