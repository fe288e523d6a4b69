"""A label's own coordinates. Points and vectors are complex numbers: x + yj."""

from collections.abc import Iterable
from typing import NamedTuple

from edge.geometry import Corners, axes_of, corners_of

Box = tuple[float, float, float, float]
"""Left, top, right and bottom."""


class Area(NamedTuple):
    """A parallelogram in the frame's pixels. Its own coordinates run from -1/2 to 1/2 along each side."""

    centre: complex
    across: complex
    down: complex

    @classmethod
    def of(cls, corners: Corners) -> "Area":
        centre, across, down = axes_of(corners)
        across = across if abs(across) >= 1 else 1 + 0j
        return cls(
            centre, across, down if abs(_cross(across, down)) >= abs(across) else 1j * across / abs(across)
        )

    @property
    def size(self) -> float:
        """The side of a square as large."""
        return abs(_cross(self.across, self.down)) ** 0.5

    def moved(self, step: complex) -> "Area":
        return Area(self.centre + step, self.across, self.down)

    def to_frame(self, own: complex) -> complex:
        return self.centre + own.real * self.across + own.imag * self.down

    def to_own(self, point: complex) -> complex:
        offset = point - self.centre
        return complex(_cross(offset, self.down), _cross(self.across, offset)) / _cross(
            self.across, self.down
        )

    def extent_of(self, points: Iterable[tuple[float, float]]) -> Box:
        """The box around the points, in own coordinates."""
        return box_of((each.real, each.imag) for each in (self.to_own(complex(*point)) for point in points))

    def part(self, box: Box) -> Corners:
        """The corners of a box in own coordinates."""
        left, top, right, bottom = box
        own = complex(left, top), complex(right, top), complex(right, bottom), complex(left, bottom)
        return corners_of(*map(self.to_frame, own))


def _cross(one: complex, other: complex) -> float:
    return one.real * other.imag - one.imag * other.real


def box_of(points: Iterable[tuple[float, float]]) -> Box:
    xs, ys = zip(*points, strict=True)
    return min(xs), min(ys), max(xs), max(ys)


def are_near(one: Box, other: Box, reach: float = 0) -> bool:
    return (
        one[0] - reach < other[2]
        and other[0] - reach < one[2]
        and one[1] - reach < other[3]
        and other[1] - reach < one[3]
    )
