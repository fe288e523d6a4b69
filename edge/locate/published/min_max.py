"""The morphological gradient, a threshold and an opening: section 2.4.3 of Bodnár's thesis."""

from dataclasses import dataclass

import cv2
import numpy as np

from edge.frames import Gray
from edge.locate.maps import HeatMap, MapLocalizer
from edge.locate.parameters import parse_parameters
from edge.locate.published.drawing import CELL, share_of_cells, stretched
from edge.schema import between
from edge.settings import Settings


@dataclass(frozen=True)
class Parameters:
    element: int = between(2, 255, 13)
    """The side of the square: the widest bar and one module more."""
    threshold: float = between(0.01, 1, 0.75)
    """Of the frame's strongest gradient."""
    min_area: int = between(1, 10**8, 900)
    min_score: float = between(0, 1, 0.45)


def create(settings: Settings) -> MapLocalizer:
    chosen = parse_parameters(Parameters, settings)
    square = np.ones((chosen.element, chosen.element), np.uint8)

    def maps(frame: Gray) -> list[HeatMap]:
        gradient = stretched(cv2.morphologyEx(frame, cv2.MORPH_GRADIENT, square))
        _, strong = cv2.threshold(gradient, 255 * chosen.threshold, 255, cv2.THRESH_BINARY)
        # The gradient reaches half a square past a code, so the opening is followed by an erosion.
        blobs = cv2.erode(cv2.morphologyEx(strong, cv2.MORPH_OPEN, square), square)
        return [
            HeatMap(share_of_cells(blobs), None, CELL, min_area=chosen.min_area, min_score=chosen.min_score)
        ]

    return MapLocalizer(maps, settings)
