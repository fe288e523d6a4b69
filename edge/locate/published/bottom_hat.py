"""Juett and Qi's bottom-hat filter with directional openings: section 2.4.1 of Bodnár's thesis.

Left open there, and chosen here: Otsu's threshold after the filter, lines of 21 pixels for the openings, and
a density that is the share of the opened pixels in a box of 20.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from edge.frames import Gray
from edge.locate.maps import HeatMap, MapLocalizer
from edge.locate.parameters import parse_parameters
from edge.locate.published.drawing import CELL, line_kernel, share_of_cells, stretched
from edge.schema import between
from edge.settings import Settings

_LEAST_DEPTH = 24  # Otsu would split a blank frame's noise.


@dataclass(frozen=True)
class Parameters:
    element: int = between(3, 255, 25)
    """The side of the filter's square: more than the widest bar."""
    line: int = between(3, 255, 21)
    directions: int = between(1, 64, 16)
    box: int = between(1, 500, 20)
    density: float = between(0.01, 1, 0.15)
    min_score: float = between(0, 1, 0.15)


def create(settings: Settings) -> MapLocalizer:
    chosen = parse_parameters(Parameters, settings)
    square = np.ones((chosen.element, chosen.element), np.uint8)
    lines = [
        line_kernel(chosen.line, 180 * index / chosen.directions, 2) for index in range(chosen.directions)
    ]
    box = (chosen.box // CELL // 2 * 2 + 1,) * 2

    def maps(frame: Gray) -> list[HeatMap]:
        depth = cv2.morphologyEx(stretched(frame), cv2.MORPH_BLACKHAT, square)
        otsu, _ = cv2.threshold(depth, 0, 255, cv2.THRESH_OTSU)
        _, bars = cv2.threshold(depth, max(otsu, _LEAST_DEPTH), 255, cv2.THRESH_BINARY)
        contours = bars - cv2.erode(bars, np.ones((5, 5), np.uint8))
        straight, opened = np.zeros((2, *frame.shape), np.uint8)
        for line in lines:
            straight |= cv2.morphologyEx(contours, cv2.MORPH_OPEN, line, opened)
        heat = cv2.blur(share_of_cells(straight), box)
        return [HeatMap(heat, "linear", CELL, round(255 * chosen.density), min_score=chosen.min_score)]

    return MapLocalizer(maps, settings)
