"""Runlength measuring: bars turn from black to white often along one line and seldom across it.

Section 3.1.2 of Bodnár's thesis, for linear codes. Every line through a tile is counted, not only its middle.
"""

from dataclasses import dataclass

from edge.frames import Gray
from edge.locate.maps import HeatMap, MapLocalizer
from edge.locate.parameters import parse_parameters
from edge.locate.published.tiled import tiles
from edge.schema import between
from edge.settings import Settings


@dataclass(frozen=True)
class Parameters:
    tile: int = between(3, 300, 24)
    """In pixels; at best a third of the code's height."""
    contrast: int = between(0, 255, 5)
    """Gray levels by which ink is darker than its tile."""
    changes: float = between(1, 300, 4)
    """A line through a tile of bars has at least this many."""
    threshold: float = between(0, 1, 0.5)


def create(settings: Settings) -> MapLocalizer:
    given = parse_parameters(Parameters, settings)
    cell = tiles.cell_side(given.tile)

    def maps(frame: Gray) -> list[HeatMap]:
        ink = tiles.find_ink(frame, given.tile, given.contrast)
        measure = tiles.compare_directions(ink, cell, 255 * given.changes / given.tile)
        return [tiles.heat_map(measure, "linear", cell, given.threshold)]

    return MapLocalizer(maps, settings)
