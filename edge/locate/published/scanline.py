"""Scan lines in a few directions, grouped by their end points: section 2.2 of Bodnár's thesis.

The thesis leaves open what marks a stretch as busy. Here it is `min_edges` edges that rise and fall in turn,
none further than `max_gap` from the last. As there, the profiles are sharpened first, and a code needs at
least two lines. The lines are closer than its 20 pixels, since they also give the outline.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from edge.frames import Gray
from edge.locate.maps import HeatMap, MapLocalizer
from edge.locate.parameters import parse_parameters
from edge.locate.published.drawing import CELL, draw_segments
from edge.locate.published.sweeps import Sweep, side_by_side, slopes_of
from edge.schema import between
from edge.settings import Settings

_UNSHARP = np.array([[-0.5, 2, -0.5]], np.float32)


@dataclass(frozen=True)
class Parameters:
    directions: int = between(1, 36, 4)
    step: int = between(1, 200, 8)
    """Pixels between lines; at most half a code's height."""
    contrast: int = between(1, 255, 24)
    max_gap: int = between(2, 500, 20)
    min_edges: int = between(2, 500, 30)
    min_score: float = between(0, 1, 0.5)


def create(settings: Settings) -> MapLocalizer:
    chosen = parse_parameters(Parameters, settings)

    def maps(frame: Gray) -> list[HeatMap]:
        segments = []
        for index in range(chosen.directions):
            sweep = Sweep(frame.shape, 180 * index / chosen.directions, chosen.step)
            slopes = slopes_of(cv2.filter2D(sweep.sample(frame), -1, _UNSHARP))
            busy = sweep.busy_stretches(slopes, chosen.contrast, chosen.max_gap, chosen.min_edges)
            segments.append(side_by_side(busy, 1.5 * chosen.step))
        heat = draw_segments(frame, np.concatenate(segments), chosen.step)
        return [HeatMap(heat, "linear", CELL, min_score=chosen.min_score)]

    return MapLocalizer(maps, settings)
