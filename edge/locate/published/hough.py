"""Canny edges, the probabilistic Hough transform, and groups of like lines: section 2.3 of Bodnár's thesis.

The thesis gives only the least number of lines, 20. Here two lines are in one group when their directions
fall into the same range of 20° and they lie within `max_gap` of each other.
"""

from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from edge.frames import Gray
from edge.locate.maps import HeatMap, MapLocalizer
from edge.locate.parameters import parse_parameters
from edge.locate.published.drawing import CELL, draw_segments, empty_map
from edge.locate.published.edges import canny
from edge.schema import between
from edge.settings import Settings


@dataclass(frozen=True)
class Parameters:
    contrast: int = between(1, 1000, 100)
    """Canny's upper threshold."""
    min_length: int = between(2, 2000, 12)
    max_gap: int = between(1, 200, 16)
    min_lines: int = between(1, 1000, 20)
    min_score: float = between(0, 1, 0.5)


def find_segments(edges: Gray, min_length: int, degrees_step: float) -> tuple[NDArray[Any], NDArray[Any]]:
    """Straight runs of edge pixels (count × 2 × 2), and the direction of each from 0 to 180 degrees."""
    lines = cv2.HoughLinesP(edges, 1, np.radians(degrees_step), min_length, None, min_length, 1)
    segments = np.reshape([] if lines is None else lines, (-1, 2, 2)).astype(np.float32)
    dx, dy = (segments[:, 1] - segments[:, 0]).T
    return segments + 0.5, np.degrees(np.arctan2(dy, dx)) % 180


def create(settings: Settings) -> MapLocalizer:
    chosen = parse_parameters(Parameters, settings)

    def maps(frame: Gray) -> list[HeatMap]:
        edges = canny(cv2.GaussianBlur(frame, (3, 3), 0.6), chosen.contrast / 2, chosen.contrast)
        segments, degrees = find_segments(edges, chosen.min_length, 2)
        heat = empty_map(frame)
        for middle in range(0, 180, 10):  # The ranges overlap, so that no code falls between two.
            alike = segments[(degrees - middle + 10) % 180 <= 20]
            if len(alike) >= chosen.min_lines:
                count, groups = cv2.connectedComponents(draw_segments(frame, alike, chosen.max_gap))
                x, y = (alike[:, 0] / CELL).astype(int).T
                crowded = np.bincount(groups[y, x], minlength=count) >= chosen.min_lines
                heat[crowded[np.asarray(groups, np.int32)]] = 255
        # Long lines that merely touch a code would pull its box out.
        heat = cv2.morphologyEx(heat, cv2.MORPH_OPEN, np.ones((3, 3), np.uint8))
        return [HeatMap(heat, "linear", CELL, min_score=chosen.min_score)]

    return MapLocalizer(maps, settings)
