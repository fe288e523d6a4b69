"""Contrast measuring: bars vary in brightness along one line and not across it.

Sections 3.5 and 3.6 of Bodnár's thesis name it without a formula. Ours is the measure of runlength (equation
3.6) on gray levels: the summed change in brightness replaces the count of changes, so nothing is binarized.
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
    contrast: float = between(0.1, 255, 12)
    """The mean change in gray levels from pixel to pixel that bars have at least."""
    threshold: float = between(0, 1, 0.5)


def create(settings: Settings) -> MapLocalizer:
    given = parse_parameters(Parameters, settings)
    cell = tiles.cell_side(given.tile)

    def maps(frame: Gray) -> list[HeatMap]:
        measure = tiles.compare_directions(frame, cell, given.contrast)
        return [tiles.heat_map(measure, "linear", cell, given.threshold)]

    return MapLocalizer(maps, settings)
