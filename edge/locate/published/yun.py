"""Yun and Kim (2017): in a patch of bars, nearly all gradients fall into one bin of orientation.

Section 4.4 of the BarBeR paper, which gives no thresholds. Patches have 12 pixels and a stride of 4. Two
neighbouring bins count as one orientation, and a patch needs a least number of votes, or a blank one would
have the lowest entropy of all.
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
    magnitude: int = between(0, 255, 8)
    """The least slope that votes, in gray levels a pixel."""
    alpha: float = between(0, 1, 0.1)
    """An orientation is principal if it has this share of the votes of the frame's commonest one."""
    max_entropy: float = between(0, 1, 0.4)
    """The share of a patch's votes that may be for other orientations."""
    min_votes: float = between(0, 1, 0.33)
    """The share of a patch's pixels that must vote for its orientation."""
    box: int = between(1, 1000, 28)
    """The box filter's side, in pixels."""
    min_score: float = between(0, 1, 0.25)


def create(settings: Settings) -> MapLocalizer:
    given = parse_parameters(Parameters, settings)

    def maps(frame: Gray) -> list[HeatMap]:
        heat = core.yun_map(
            frame,
            given.magnitude,
            given.alpha,
            given.max_entropy,
            given.min_votes,
            given.box,
            settings.threads,
        )
        threshold = otsu_threshold(heat, least=80)
        return [HeatMap(heat, "linear", core.YUN_CELL, threshold, min_area=400, min_score=given.min_score)]

    return MapLocalizer(maps, settings)
