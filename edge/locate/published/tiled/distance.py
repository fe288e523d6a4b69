"""Distance transformation: inside a code, no pixel is far from an edge.

Section 3.3 of Bodnár's thesis. It accepts a band around the distance expected for one known module size. Ours
accepts every mean distance up to a limit, since sizes vary. Text passes too: this is a filter for `ensemble`.
The measure cannot tell the kinds apart, so that is left to the step from map to regions.
"""

from dataclasses import dataclass

import cv2

from edge.frames import Gray, shrink
from edge.locate.maps import HeatMap, MapLocalizer
from edge.locate.parameters import parse_parameters
from edge.locate.published.edges import canny
from edge.locate.published.tiled import tiles
from edge.schema import between
from edge.settings import Settings


@dataclass(frozen=True)
class Parameters:
    tile: int = between(3, 300, 24)
    """In pixels; at best a third of the code's height."""
    contrast: int = between(1, 255, 40)
    """The step in gray levels that starts an edge."""
    distance: float = between(0.1, 100, 1.5)
    """The largest mean distance to an edge, in pixels: about half a module."""


def create(settings: Settings) -> MapLocalizer:
    given = parse_parameters(Parameters, settings)
    cell = tiles.cell_side(given.tile // 2)

    def maps(frame: Gray) -> list[HeatMap]:
        edges = canny(frame, 2 * given.contrast, 4 * given.contrast)  # Sobel gives four times the step.
        # Only means are needed, so distances are measured between blocks of 2×2 pixels.
        no_edge = cv2.threshold(shrink(edges, (max(edges.shape) + 1) // 2), 0, 1, cv2.THRESH_BINARY_INV)[1]
        distances = cv2.distanceTransform(no_edge, cv2.DIST_L1, 3, dstType=cv2.CV_8U)
        # Saturating at twice the limit keeps the blank around a code from eating into it.
        measure = 1 - tiles.tile_means(cv2.convertScaleAbs(distances, alpha=255 / given.distance), cell) / 255
        return [tiles.heat_map(measure, None, 2 * cell, 0.5)]

    return MapLocalizer(maps, settings)
