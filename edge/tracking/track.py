"""One label, read or not, and where it is going."""

from collections.abc import Sequence
from itertools import count
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from edge.formats import Kind
from edge.frames import Gray
from edge.geometry import Corners, as_corners
from edge.results import Read, Region
from edge.tracking.matching import Match, compare, find_patch
from edge.tracking.scene import FINE, Box, Scene

Polygon = NDArray[Any]
_numbers = count(1)

NEAR, FAR = 6, 32
"""Search radii, in pixels of the fine plane."""
_MARGIN = 3
_BLURRED_CONTRAST = 0.93
_SECONDS_BEFORE_REST = 0.25  # Less may be a video that repeats frames to fill its rate.
_LEAST_CORRELATION = 0.6
_MOST_DIFFERENCE = 0.4  # A shift by part of a pixel gives about 0.2, and one other character 0.5 or more.


def polygon_of(corners: Corners) -> Polygon:
    return np.array(corners, np.float32)


def box_of(corners: Corners) -> Box:
    xs, ys = zip(*corners, strict=True)
    return min(xs), min(ys), max(xs), max(ys)


def centre_of(polygon: Polygon) -> complex:
    return complex(*polygon.sum(0).tolist()) / 4


def share_covered(polygon: Polygon, other: Polygon) -> float:
    return cv2.intersectConvexConvex(polygon, other)[0] / max(cv2.contourArea(polygon), 1)


class Track:
    def __init__(self, corners: Corners, kind: Kind, scene: Scene, time: float) -> None:
        self.read: Read | None = None
        self.showing = next(_numbers)
        """Stands for the showing, which outlives a track that is lost and found again."""
        self.velocity: complex | None = None
        self.run = 0.0
        """Pixels travelled without turning or stopping."""
        self.sightings = 0
        """How often the localizer has clearly found it, while it was unread."""
        self.frames = 1
        self._moved_at = time
        self.crop: Gray | None = None
        self.pin(corners, kind, scene, time)

    def pin(self, corners: Corners, kind: Kind, scene: Scene, time: float) -> None:
        """Remember how it looks at a place that the Reader has vouched for."""
        self.kind = kind
        self.seen = time
        self.present = True
        self.unchanged = True
        self._polygon = polygon_of(corners)
        self._moved = 0j
        self._centre = centre_of(self._polygon)
        self._box = box_of(corners)
        self.size = max(cv2.contourArea(self._polygon), 1) ** 0.5
        left, top, right, bottom = (round(value / FINE) for value in self._box)
        left, top = max(0, left - _MARGIN), max(0, top - _MARGIN)
        self._origin = complex(left, top)
        self._patch = scene.fine[top : max(0, bottom + _MARGIN), left : max(0, right + _MARGIN)].copy()

    @property
    def centre(self) -> complex:
        return self._centre + self._moved

    @property
    def box(self) -> Box:
        left, top, right, bottom = self._box
        x, y = self._moved.real, self._moved.imag
        return left + x, top + y, right + x, bottom + y

    @property
    def is_known(self) -> bool:
        """Read, and looking as it did then, so that decoding it again would tell nothing."""
        return self.present and self.unchanged and self.read is not None

    def travel_by(self, time: float) -> complex:
        return (self.velocity or 0j) * (time - self.seen)

    def polygon_at(self, time: float) -> Polygon:
        moved = self._moved + self.travel_by(time)
        return self._polygon + np.array((moved.real, moved.imag), np.float32)

    def region(self) -> Region:
        return Region(as_corners(self.polygon_at(self.seen)), self.kind, 1.0)

    def rest(self, time: float) -> None:
        self.seen = time
        if time - self._moved_at > _SECONDS_BEFORE_REST:
            self.velocity, self.run = 0j, 0.0
            self.frames += 1

    def search(self, scene: Scene, time: float, radius: int) -> Match | None:
        """The best match around the expected place; None if that is out of view."""
        travel = scene.velocity * scene.interval if self.velocity is None else self.travel_by(time)
        return find_patch(self._patch, scene.fine, self._origin + (self._moved + travel) / FINE, radius)

    def centre_if(self, match: Match) -> complex:
        return self._centre + (match.origin - self._origin) * FINE

    def follow(self, match: Match | None, scene: Scene, time: float) -> bool:
        if match is None or match.correlation < _LEAST_CORRELATION:
            return False
        step = self.centre_if(match) - self.centre
        self._moved += step
        self._set_velocity(step / max(time - self.seen, 1e-4), abs(step))
        self.seen = self._moved_at = time
        self.frames += 1
        difference, contrast = compare(match, scene.fine)
        merely_blurred = self.run > self.size and contrast < _BLURRED_CONTRAST
        # Pixels that change while nothing moves are another label, however alike the small copies are.
        self.unchanged = abs(step) > 0.5 and (difference < _MOST_DIFFERENCE or merely_blurred)
        return True

    def measure_velocity(self, scene: Scene, thorough: bool) -> None:
        """By finding it in the frame before."""
        if scene.fine_before is None:
            return
        searches = [(scene.velocity * scene.interval / FINE, NEAR)] + [(0j, 2 * FAR)] * thorough
        for step, radius in searches:
            match = find_patch(self._patch, scene.fine_before, self._origin - step, radius)
            if match and match.correlation > 0.8:
                self.velocity = (self._origin - match.origin) * FINE / scene.interval
                return

    def could_be(self, other: "Track", heading: complex, time: float, least_run: float) -> bool:
        """Whether this lost label may be `other`, which has its value, rather than the next one on a belt."""
        if self.run < least_run or not self.velocity:
            return True
        travel = self.travel_by(time)
        if abs(other.centre - self.centre - travel) < 0.7 * self.size + 0.2 * abs(travel):
            return True
        behind = ((other.centre - self.centre) / self.velocity).real * abs(self.velocity) < -0.7 * self.size
        if other.velocity and abs(other.velocity) > 0.1 * abs(self.velocity):
            heading = other.velocity
        pace = heading / self.velocity
        if pace.real < 0:  # It is coming back.
            return True
        return not behind and abs(pace - 1) > 0.25

    def _set_velocity(self, velocity: complex, distance: float) -> None:
        keeps_on = not self.velocity or (velocity / self.velocity).real > abs((velocity / self.velocity).imag)
        self.run = self.run + distance if keeps_on else 0.0
        self.velocity = (velocity + self.velocity) / 2 if keeps_on and self.velocity else velocity


class Neighbours:
    """Finds what lies at a place, without comparing every pair of polygons."""

    def __init__(self, polygons: Sequence[Polygon]) -> None:
        self.polygons = polygons
        corners = np.reshape(polygons, (-1, 4, 2))
        self._least, self._most = corners.min(1), corners.max(1)

    def touching(self, polygon: Polygon) -> list[int]:
        near = (self._least < polygon.max(0)) & (self._most > polygon.min(0))
        return np.flatnonzero(near.all(1)).tolist()

    def overlapping(self, polygon: Polygon) -> list[int]:
        """Those that share a good part of their area, or of the polygon's."""
        return [
            index
            for index in self.touching(polygon)
            if share_covered(polygon, other := self.polygons[index]) > 0.3
            or share_covered(other, polygon) > 0.3
        ]

    def share_of(self, polygon: Polygon) -> float:
        return sum(share_covered(polygon, self.polygons[index]) for index in self.touching(polygon))
