"""Points and quadrilaterals in a picture. The first pixel spans (0, 0) to (1, 1)."""

import math
from collections.abc import Iterable, Sequence
from itertools import starmap
from typing import Any

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

from edge.frames import Gray
from edge.native import core

Point = tuple[float, float]
Corners = tuple[Point, Point, Point, Point]
"""Clockwise."""
Points = NDArray[Any]
"""Rows of x and y."""
Homography = NDArray[Any]

TO_CENTRES = np.array([(1, 0, -0.5), (0, 1, -0.5), (0, 0, 1)])  # OpenCV puts the first pixel's centre at 0.
FROM_CENTRES = np.array([(1, 0, 0.5), (0, 1, 0.5), (0, 0, 1)])
_LONGEST_STEP = 1.6  # Pixels between samples; a longer step would skip fine modules.
_MOST_OVERSAMPLING = 3  # Times; bounds the work on a large code, whose modules are large too.


def as_corners(points: ArrayLike) -> Corners:
    a, b, c, d = map(tuple, np.asarray(points, float).round(2).tolist())
    return a, b, c, d


def axes_of(corners: Iterable[Sequence[float]]) -> tuple[complex, complex, complex]:
    """The centre of four corners, and their mean sides across and down, as x + iy."""
    a, b, c, d = starmap(complex, corners)
    return (a + b + c + d) / 4, (b - a + c - d) / 2, (d - a + c - b) / 2


def corners_of(a: complex, b: complex, c: complex, d: complex) -> Corners:
    """From points given as x + iy."""
    return (a.real, a.imag), (b.real, b.imag), (c.real, c.imag), (d.real, d.imag)


def pairs(*points: complex) -> list[Point]:
    return [(point.real, point.imag) for point in points]


def rectangle(left: float, top: float, right: float, bottom: float) -> Points:
    return np.array([(left, top), (right, top), (right, bottom), (left, bottom)], np.float32)


def transform(points: ArrayLike, homography: Homography) -> Points:
    return cv2.perspectiveTransform(np.array([points], np.float32), homography)[0]


def warp(
    picture: Gray, to_picture: Homography, size: tuple[int, int], interpolation: int, outside: float | None
) -> Gray:
    """A sample of this width and height. Beyond the picture lies the tone `outside`, or else its rim."""
    matrix = TO_CENTRES @ to_picture @ FROM_CENTRES
    is_affine = abs(matrix[2, 0]) * size[0] + abs(matrix[2, 1]) * size[1] < 1e-4  # Half the work.
    return (cv2.warpAffine if is_affine else cv2.warpPerspective)(
        picture,
        matrix[:2] if is_affine else matrix,
        size,
        flags=cv2.WARP_INVERSE_MAP | interpolation,
        borderMode=cv2.BORDER_REPLICATE if outside is None else cv2.BORDER_CONSTANT,
        borderValue=(outside or 0,),
    )


class Quad:
    """Four clockwise corners, ready for overlap tests and resampling."""

    __slots__ = ("across", "area", "box", "centre", "down", "points", "size")

    def __init__(self, corners: ArrayLike) -> None:
        self.points: Points = np.asarray(corners, np.float32)
        self.centre, self.across, self.down = axes_of(self.points.tolist())
        self.size = abs(self.across), abs(self.down)
        self.area = (self.across.conjugate() * self.down).imag
        """Negative if the corners run anticlockwise."""
        left, top, width, height = cv2.boundingRect(self.points)
        self.box = left, top, left + width, top + height
        """The whole pixels that it touches: left, top, right, bottom."""

    @classmethod
    def from_axes(cls, centre: complex, across: complex, down: complex) -> "Quad":
        a, b = (across + down) / 2, (across - down) / 2
        return cls(pairs(centre - a, centre + b, centre + a, centre - b))

    @property
    def axes(self) -> tuple[complex, complex, complex]:
        return self.centre, self.across, self.down

    @property
    def corners(self) -> Corners:
        return as_corners(self.points)

    def turned(self) -> "Quad":
        """With the second side first."""
        return Quad(self.points[[1, 2, 3, 0]])

    def convex(self) -> "Quad":
        return self if cv2.isContourConvex(self.points) else Quad(cv2.boxPoints(cv2.minAreaRect(self.points)))

    def contains(self, point: complex) -> bool:
        return cv2.pointPolygonTest(self.points, (point.real, point.imag), False) > 0

    def share_in(self, other: "Quad") -> float:
        """How much of this one's area lies in the other."""
        return cv2.intersectConvexConvex(self.points, other.points)[0] / (abs(self.area) or math.inf)

    def overlap(self, other: "Quad") -> float:
        """How much of the smaller one's area lies in the larger."""
        return self.share_in(other) if abs(self.area) < abs(other.area) else other.share_in(self)

    def crop_box(self, shape: tuple[int, ...], margin: float) -> tuple[int, int, int, int]:
        """`box` with a margin, as at least one pixel of a picture of this shape."""
        (left, top, right, bottom), (height, width) = self.box, shape
        left, top = min(max(int(left - margin), 0), width - 1), min(max(int(top - margin), 0), height - 1)
        right, bottom = min(int(right + margin), width), min(int(bottom + margin), height)
        return left, top, max(right, left + 1), max(bottom, top + 1)

    def resample(
        self, picture: Gray, size: tuple[int, int], margins: tuple[float, float], outside: float | None = None
    ) -> tuple[Gray, Homography]:
        """A sample in which this is a rectangle within the margins, and the way from there to the picture."""
        (width, height), (margin_x, margin_y) = size, margins
        inner = rectangle(margin_x, margin_y, width - margin_x, height - margin_y)
        to_picture = cv2.getPerspectiveTransform(inner, self.points)
        steps = self.size[0] / (width - 2 * margin_x), self.size[1] / (height - 2 * margin_y)
        fine_x, fine_y = (min(math.ceil(step / _LONGEST_STEP) or 1, _MOST_OVERSAMPLING) for step in steps)
        interpolation = cv2.INTER_CUBIC if max(steps) < 0.9 else cv2.INTER_LINEAR  # Cubic where it enlarges.
        fine_size = width * fine_x, height * fine_y
        sample = warp(picture, to_picture / (fine_x, fine_y, 1), fine_size, interpolation, outside)
        return core.shrink(sample, width, height, 1) if fine_x * fine_y > 1 else sample, to_picture
