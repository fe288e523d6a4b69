"""Gallo and Manduchi (2010): upright bars change along x and not along y.

Section 4.1 of the BarBeR paper. It finds linear codes within about 30° of upright. Every blob above Otsu's
threshold is a region, turned to its bars, and it keeps its quiet zones.
"""

from dataclasses import dataclass

from edge.frames import Gray
from edge.locate.maps import HeatMap, MapLocalizer, otsu_threshold
from edge.locate.parameters import parse_parameters
from edge.native import core
from edge.schema import between
from edge.settings import Settings


@dataclass(frozen=True)
class Parameters:
    box: int = between(1, 1000, 31)
    """The box filter's side, in pixels."""
    contrast: int = between(1, 255, 8)
    """The lowest threshold, in gray levels."""
    min_score: float = between(0, 1, 0.01)


def create(settings: Settings) -> MapLocalizer:
    parameters = parse_parameters(Parameters, settings)

    def maps(frame: Gray) -> list[HeatMap]:
        heat = core.gallo_map(frame, parameters.box, settings.threads)
        threshold = otsu_threshold(heat, parameters.contrast)
        return [
            HeatMap(heat, "linear", core.GALLO_CELL, threshold, min_area=400, min_score=parameters.min_score)
        ]

    return MapLocalizer(maps, settings)
