"""Sörös and Flörkemeier (2013): linear codes are all edges, matrix codes all corners.

Section 4.2 of the BarBeR paper. The structure matrix has a window of 12 pixels and a stride of 4. The paper
leaves the combination of the two measures open: the linear map is m1 - m2, the matrix map m2 - m1 / 4.
"""

from dataclasses import dataclass
from functools import partial

from edge.frames import Gray
from edge.locate.maps import HeatMap, MapLocalizer
from edge.locate.parameters import parse_parameters
from edge.native import core
from edge.schema import between
from edge.settings import Settings


@dataclass(frozen=True)
class Parameters:
    box: int = between(1, 1000, 20)
    """The box filter's side, in pixels."""
    contrast: float = between(0, 255, 8)
    """Slopes well below this many gray levels a pixel count as flat: the paper's epsilon."""
    threshold: float = between(0.01, 1, 0.25)
    min_score: float = between(0, 1, 0.15)


def create(settings: Settings) -> MapLocalizer:
    parameters = parse_parameters(Parameters, settings)
    threshold = round(255 * parameters.threshold)

    def maps(frame: Gray) -> list[HeatMap]:
        linear, matrix = core.soros_maps(frame, parameters.box, parameters.contrast, settings.threads)
        heat_map = partial(
            HeatMap, cell=core.SOROS_CELL, threshold=threshold, min_area=400, min_score=parameters.min_score
        )
        return [heat_map(linear, "linear", peak_ratio=0.45), heat_map(matrix, "matrix", peak_ratio=0.6)]

    return MapLocalizer(maps, settings, default_size=960)
