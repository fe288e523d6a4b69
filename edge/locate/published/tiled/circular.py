"""The circular scan line: a circle on bars has two wild quadrants, with many crossings, and two calm ones.

Section 3.1.1 of Bodnár's thesis, with 64 points on the circle and 16 directions. Equation 3.5 is taken to
multiply by the strength of the dominant direction, which is full at `crossings` more in the wild quadrants.
Neighbouring tiles are then averaged with their directions, which suppresses those that disagree.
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

_POINTS, _QUADRANT, _DIRECTIONS = 64, 16, 16
# The points of a quadrant for every direction, then those of the opposite quadrants.
_QUADRANTS = (np.arange(0, _POINTS, 2)[:, None] + np.arange(_QUADRANT)) % _POINTS
_TURNS = np.arange(_DIRECTIONS) * (2 * np.pi / _DIRECTIONS)
_ARROWS = np.stack([np.cos(_TURNS), np.sin(_TURNS)], axis=1)  # Directions at right angles cancel.


@dataclass(frozen=True)
class Parameters:
    tile: int = between(3, 300, 33)
    """The circle's diameter in pixels; at best 25 modules."""
    contrast: int = between(0, 255, 5)
    """Gray levels by which ink is darker than its tile."""
    crossings: float = between(1, 32, 7)
    delta: float = between(0, 100, 2)
    """The weight of the neighbours' agreement, against 1 for each symmetry."""
    threshold: float = between(0, 1, 0.32)


def create(settings: Settings) -> MapLocalizer:
    given = parse_parameters(Parameters, settings)
    cell = tiles.cell_side(given.tile)

    def maps(frame: Gray) -> list[HeatMap]:
        circles = tiles.sample_circles(tiles.find_ink(frame, given.tile, given.contrast), cell, _POINTS)
        shape = circles.shape[1:]
        circles = circles.reshape(_POINTS, -1)
        crossings = (circles != np.roll(circles, 1, axis=0)).view(np.uint8)
        quadrants = crossings[_QUADRANTS].sum(axis=1, dtype=np.uint8)
        first, second = quadrants[:_DIRECTIONS], quadrants[_DIRECTIONS:]
        direction = (first + second).argmax(axis=0)
        best = direction, np.arange(direction.size)
        strength = (2.0 * (first + second)[best] - crossings.sum(axis=0, dtype=np.uint8)) / given.crossings

        mirrored = circles[_QUADRANTS[:_DIRECTIONS]] == circles[_QUADRANTS[_DIRECTIONS:, ::-1]]
        pixel_symmetry = mirrored.view(np.uint8).sum(axis=1, dtype=np.uint8)[best] / _QUADRANT
        quadrant_symmetry = 1 - abs(first[best].astype(int) - second[best]) / _QUADRANT
        agreement = _agreement(direction.reshape(shape)).ravel()
        likeness = (given.delta * agreement + pixel_symmetry + quadrant_symmetry) / (2 + given.delta)
        votes = (likeness * np.minimum(strength, 1))[:, None] * _ARROWS[direction]
        measure = np.hypot(*cv2.split(cv2.blur(votes.reshape(*shape, 2), (3, 3))))
        return [tiles.heat_map(measure, "linear", cell, given.threshold)]

    return MapLocalizer(maps, settings)


def _agreement(directions: NDArray[Any]) -> NDArray[Any]:
    """Equation 3.4: 1 where one of four neighbours has the same direction, 0 where all are perpendicular."""
    padded = np.pad(directions, 1, mode="reflect")
    turns = abs(
        np.stack([padded[:-2, 1:-1], padded[2:, 1:-1], padded[1:-1, :-2], padded[1:-1, 2:]]) - directions
    )
    return 1 - np.minimum(turns, _DIRECTIONS - turns).min(axis=0) / (_DIRECTIONS / 2)
