"""What the Reader returns."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import starmap
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from edge.gs1 import parse_gs1

Kind = Literal["linear", "matrix"]
Point = tuple[float, float]
Corners = tuple[Point, Point, Point, Point]
"""Clockwise, in the image's pixels; the first pixel spans (0, 0) to (1, 1)."""
DOUBTFUL_SCORE, LIKELY_SCORE, SURE_SCORE = 0.3, 0.5, 0.8
"""A region below the likely score gets only the cheap rungs, and a sure one gets the costliest."""
CROWD = 6
"""Beside this many codes, a weak candidate is most likely one more."""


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


@dataclass(frozen=True, slots=True)
class Region:
    """A place that may hold a code. On a linear one, the first side runs across the bars."""

    corners: Corners
    kind: Kind
    score: float


@dataclass(frozen=True, slots=True)
class Read:
    """One decoded symbol."""

    text: str
    bytes: bytes
    format: str
    symbology_id: str
    corners: Corners
    pixels_per_module: float
    rung: str

    @property
    def gs1(self) -> dict[str, str] | None:
        """Values by application identifier. None if it is not GS1 data, or is malformed."""
        fields = parse_gs1(self.text, self.symbology_id).fields
        return dict(fields) if fields else None

    @property
    def gs1_error(self) -> str | None:
        """What is wrong with malformed GS1 data."""
        return parse_gs1(self.text, self.symbology_id).error


@dataclass(frozen=True, slots=True)
class Scan:
    """All that one frame gave, with the milliseconds that each stage took."""

    reads: list[Read]
    regions: list[Region]
    stage_ms: dict[str, float]
