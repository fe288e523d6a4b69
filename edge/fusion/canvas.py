"""A grid that is fixed to a label, on which its frames are added up."""

import math
from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from edge.frames import SATURATED, Gray
from edge.geometry import FROM_CENTRES, TO_CENTRES, Homography, Points, Quad, rectangle, transform, warp
from edge.ladder.evidence import Evidence
from edge.native import core

Tones = NDArray[Any]
"""A plane of float32."""

MOST_CELLS = 400_000
"""Of a canvas, which then takes about 4 MB. A larger label gets cells of more than one pixel."""
_MOST_FINE_CELLS = 70_000  # The work of sharpening grows with them.
_MOST_FINENESS = 3  # Fine cells along a pixel, which is all that a pixel's own blur leaves.
_SEARCH_RADIUS = 4  # Pixels by which a label can miss its forecast.
_CANCELLED = 0.98  # Of a disputed weight. The rest keeps a tone there until another frame decides.
_GLARE_RIM = 13  # Pixels across the window in which saturation spoils its neighbours.
_CLEAR_BY_GLARE = np.maximum(255 * np.linspace(1, 0, 256) ** 6, 1).astype(np.uint8)
"""From the saturated share of that window to a weight. It never reaches 0, since paper can be white too."""


class Sample(NamedTuple):
    """One frame's pixels around the label."""

    pixels: Gray
    clear: Gray
    """How far each can be believed, from 0 to 255."""
    origin: Homography
    """From them to the frame."""
    to_pixels: Homography
    """From the canvas."""
    correlation: float = 1.0
    gain: float = 1.0
    offset: float = 0.0
    """The pixels are about gain × the canvas's tones + offset."""


def shifted(step: complex) -> Homography:
    return np.array([(1, 0, step.real), (0, 1, step.imag), (0, 0, 1)])


def _between_centres(matrix: Homography) -> list[float]:
    return (TO_CENTRES @ matrix @ FROM_CENTRES)[:2].ravel().tolist()


def _blank(height: int, width: int, pose: Points) -> Evidence:
    return Evidence(np.zeros((height, width), np.float32), np.zeros((height, width), np.float32), pose)


class Canvas:
    def __init__(self, place: Quad) -> None:
        """`place` is a rectangle in the frame."""
        cell = max(1, math.sqrt(2 * place.area / MOST_CELLS))  # With room to grow.
        width, height = (math.ceil(side / cell) for side in place.size)
        across = cell * place.across / abs(place.across)
        start = place.centre - across * complex(width, height) / 2
        self.to_frame: Homography = shifted(start) @ np.array(
            [(across.real, -across.imag, 0), (across.imag, across.real, 0), (0, 0, 1)]
        )
        self.coarse = _blank(height, width, place.points)
        """At about one cell a pixel."""
        self.fineness = min(math.isqrt(_MOST_FINE_CELLS // (width * height)), _MOST_FINENESS)
        self.fine = (
            _blank(self.fineness * height, self.fineness * width, place.points) if self.fineness > 1 else None
        )
        """For a small label: its pixels as they fell, which leaves most cells empty at first."""

    @property
    def size(self) -> tuple[int, int]:
        height, width = self.coarse.tones.shape
        return width, height

    def from_frame(self, points: Points) -> Points:
        return transform(points, np.linalg.inv(self.to_frame))

    def cut(self, frame: Gray) -> Sample:
        """The frame's pixels at the canvas's present place."""
        place = Quad(transform(rectangle(0, 0, *self.size), self.to_frame))
        left, top, right, bottom = place.crop_box(frame.shape, _SEARCH_RADIUS + 2)
        pixels = frame[top:bottom, left:right]
        saturated = cv2.threshold(pixels, SATURATED - 1, 255, cv2.THRESH_BINARY)[1]
        clear = cv2.LUT(cv2.blur(saturated, (_GLARE_RIM, _GLARE_RIM)), _CLEAR_BY_GLARE)
        corner = complex(left, top)
        return Sample(pixels, clear, shifted(corner), shifted(-corner) @ self.to_frame)

    def align(self, sample: Sample) -> Sample:
        """The sample with the place at which it best matches what has been gathered."""
        guess = _between_centres(sample.to_pixels)
        found, *fit = core.align(
            self.coarse.tones, self.coarse.weights, sample.pixels, sample.clear, guess, _SEARCH_RADIUS
        )
        to_pixels = FROM_CENTRES @ np.reshape([*found, 0, 0, 1], (3, 3)) @ TO_CENTRES
        return Sample(sample.pixels, sample.clear, sample.origin, to_pixels, *fit)

    def measure(self, sample: Sample) -> Evidence:
        """The sample on the coarse grid."""
        tones = warp(sample.pixels, sample.to_pixels, self.size, cv2.INTER_CUBIC, None).astype(np.float32)
        clear = warp(sample.clear, sample.to_pixels, self.size, cv2.INTER_NEAREST, 0)
        pose = transform(rectangle(0, 0, *self.size), sample.origin @ sample.to_pixels)
        return Evidence(tones, np.multiply(clear, 1 / 255, dtype=np.float32), pose)

    def add(self, sample: Sample, measured: Evidence) -> None:
        self.to_frame = sample.origin @ sample.to_pixels
        self.coarse += measured
        if self.fine:
            to_cells = np.diag((self.fineness, self.fineness, 1)) @ np.linalg.inv(sample.to_pixels)
            core.scatter(
                sample.pixels,
                _between_centres(to_cells),
                measured.weights,
                self.fine.tones,
                self.fine.weights,
            )

    def outvote(self, new: Evidence, disputed: NDArray[Any]) -> None:
        """In the disputed cells, take the lesser weight off both sides: what most frames show remains."""
        known = self.coarse.weights
        cancelled = np.minimum(known, new.weights) * disputed * np.float32(_CANCELLED)
        if self.fine:
            kept = 1 - cancelled / (known + np.float32(1e-9))
            self.fine.weights[:] *= cv2.resize(
                kept, self.fine.tones.shape[::-1], interpolation=cv2.INTER_NEAREST
            )
        known -= cancelled
        new.weights[:] -= cancelled

    def extend(self, left: int, top: int, right: int, bottom: int) -> None:
        """By so many cells on each side."""

        def padded(evidence: Evidence, scale: int) -> Evidence:
            margins = scale * np.array([(top, bottom), (left, right)])
            return Evidence(np.pad(evidence.tones, margins), np.pad(evidence.weights, margins), evidence.pose)

        self.to_frame = self.to_frame @ shifted(-complex(left, top))
        self.coarse = padded(self.coarse, 1)
        is_small = self.coarse.tones.size * self.fineness**2 <= 3 * _MOST_FINE_CELLS
        self.fine = padded(self.fine, self.fineness) if self.fine and is_small else None
