"""Local clustering: in a tile of bars, the ink falls into several long, separate segments.

Section 3.2 of Bodnár's thesis. Tiles are disjoint. A segment is stretched if it spans most of its tile; the
measure, which the thesis leaves open, is the stretched segments' share of the ink, lowered where they are
few. There is no median filter, which would erase bars one pixel wide.
"""

from dataclasses import dataclass

import numpy as np

from edge.frames import Gray
from edge.locate.maps import HeatMap, MapLocalizer
from edge.locate.parameters import parse_parameters
from edge.locate.published.tiled import tiles
from edge.native import core
from edge.schema import between
from edge.settings import Settings


@dataclass(frozen=True)
class Parameters:
    tile: int = between(4, 300, 24)
    """In pixels; at best a third of the code's height."""
    contrast: int = between(0, 255, 5)
    """Gray levels by which ink is darker than its tile."""
    segments: int = between(1, 100, 2)
    """A tile of bars has at least this many."""
    stretch: float = between(0, 1.5, 0.55)
    """A stretched segment's least length, in tiles."""
    threshold: float = between(0, 1, 0.5)


def create(settings: Settings) -> MapLocalizer:
    given = parse_parameters(Parameters, settings)
    tile = given.tile

    def maps(frame: Gray) -> list[HeatMap]:
        ink = tiles.find_ink(frame, tile, given.contrast)
        # Cuts the tiles apart, so one call labels them all.
        ink[tile - 1 :: tile] = ink[:, tile - 1 :: tile] = 0
        left, top, width, height, area = core.blob_boxes(ink, tile // 2).T
        rows, columns = (-(-side // tile) for side in frame.shape)
        homes = top // tile * columns + left // tile
        stretched = np.maximum(width, height) >= given.stretch * tile
        count, stretched_ink, all_ink = (
            np.bincount(homes, weights, rows * columns).reshape(rows, columns)
            for weights in (stretched, stretched * area, area)
        )
        measure = stretched_ink / np.maximum(all_ink, 1) * np.minimum(count / given.segments, 1)
        return [tiles.heat_map(measure, "linear", tile, given.threshold)]

    return MapLocalizer(maps, settings)
