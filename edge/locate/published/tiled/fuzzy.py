"""A fuzzy inference system: a matrix code is black and white in like amounts, in runs of a few modules.

Chapter 6 of Bodnár's thesis, evaluated through a look-up table, after local contrast stretching. Frames are
gray, so the run lengths along a circle (section 6.2.2) stand in for saturation. Their earth mover's distance
is taken as the excess of their mean over the expected one, which it equals when one distribution is the other
stretched.
"""

from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from edge.frames import Gray
from edge.locate.maps import HeatMap, MapLocalizer
from edge.locate.parameters import parse_parameters
from edge.locate.published.tiled import tiles
from edge.schema import between
from edge.settings import Settings

_STEPS = 32  # of each input in the table, and of the output
_POINTS = 48  # on the circle


@dataclass(frozen=True)
class Parameters:
    tile: int = between(3, 300, 30)
    """In pixels; at best a quarter of the code's side."""
    contrast: int = between(1, 255, 80)
    """The least range of gray levels that is stretched to the full."""
    mean: float = between(0, 1, 0.52)
    """A code's mean brightness."""
    mean_spread: float = between(0.01, 1, 0.13)
    graydist: float = between(0.01, 0.5, 0.33)
    """A code's mean distance from middle gray. The thesis has 0.41 for modules of 6 to 10 pixels."""
    run: float = between(1, 1000, 14)
    """A code's mean run along the circle, in pixels: about two modules."""
    threshold: float = between(0, 1, 0.62)


def create(settings: Settings) -> MapLocalizer:
    given = parse_parameters(Parameters, settings)
    cell = tiles.cell_side(given.tile)
    table = _tabulate(given, circumference=3 * cell * np.pi)
    gray_distances = abs(2 * np.arange(256) - 255).astype(np.uint8)

    def maps(frame: Gray) -> list[HeatMap]:
        stretched = tiles.stretch_contrast(frame, given.tile, given.contrast)
        mean, graydist = (
            (tiles.tile_means(plane, cell) * (_STEPS / 256)).astype(np.intp)
            for plane in (stretched, cv2.LUT(stretched, gray_distances))
        )
        circles = tiles.sample_circles(stretched, cell, _POINTS) > 127
        crossings = (circles != np.roll(circles, 1, axis=0)).sum(axis=0, dtype=np.uint8)
        return [tiles.heat_map(table[mean, graydist, crossings // 2], "matrix", cell, given.threshold)]

    return MapLocalizer(maps, settings)


def _tabulate(given: Parameters, circumference: float) -> NDArray[Any]:
    """Codeness by mean brightness, distance from gray and pairs of crossings, by Mamdani's method."""
    steps = (np.arange(_STEPS) + 0.5) / _STEPS
    runs = circumference / np.maximum(np.arange(0, _POINTS + 1, 2), 1)
    mean, graydist, run = np.meshgrid(steps, steps / 2, runs, indexing="ij")

    perfect_mean = np.exp(-0.5 * ((mean - given.mean) / given.mean_spread) ** 2)
    speaks_for = np.minimum(perfect_mean, _rising(graydist, given.graydist - 0.1, given.graydist))
    speaks_against = np.maximum.reduce(
        [
            1 - _rising(mean, 0, 0.5),
            _rising(mean, 0.5, 1),
            1 - _rising(graydist, 0, given.graydist),
            _rising(run, given.run, 2 * given.run),
        ]
    )
    high = np.minimum(speaks_for[..., None], _rising(steps, 0.33, 1))
    low = np.minimum(speaks_against[..., None], 1 - _rising(steps, 0, 0.67))
    output = np.maximum(high, low)
    return (output @ steps / (output.sum(axis=-1) + 1e-9)).astype(np.float32)


def _rising(values: NDArray[Any], start: float, end: float) -> NDArray[Any]:
    """The S-shaped membership function. One minus it is the Z-shaped one."""
    share = ((values - start) / (end - start)).clip(0, 1)
    return np.where(share < 0.5, 2 * share**2, 1 - 2 * (1 - share) ** 2)
