"""A linear region sampled so that its bars stand upright."""

from functools import cache, cached_property
from typing import Any

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

from edge.frames import Gray
from edge.geometry import pairs
from edge.ladder.linear.pose import BarPose
from edge.native import core

Array = NDArray[Any]
Rows = tuple[int, int]

NARROW, WIDE = 768, 1536  # Samples across, for usual and for long codes.
FINE_ROWS = 48  # For the later rungs, which average noise away.
_SHORT_PIXELS, _SHORT_WIDTH = 120, 384  # A code of fewer pixels gets only this many samples.
_MARGIN = 0.13  # Of the length, at each end: a quiet zone, and the error of a localizer.


@cache
def _box(width: int, height: int) -> Array:
    return np.array([(0, 0), (width, 0), (width, height), (0, height)], np.float32) - 0.5


class Strip:
    """The code with its quiet zones: columns run across the bars and rows along them."""

    def __init__(
        self, frame: Gray, pose: BarPose, most_rows: int = 24, width: int = NARROW, sharpened: bool = False
    ) -> None:
        self.frame, self.pose = frame, pose
        length = abs(pose.across)
        self.margin = _MARGIN + 4 / max(length, 16)
        self.width = min(width, _SHORT_WIDTH) if length < _SHORT_PIXELS else width
        self.height = int(min(max(pose.height + 6, 12), most_rows)) // 12 * 12
        self.code_width = self.width / (1 + 2 * self.margin)
        self.samples_per_pixel = self.code_width / length
        x = 0.5 + self.margin
        points = [pose.point(-x, -0.5), pose.point(x, -0.5), pose.point(x, 0.5), pose.point(-x, 0.5)]
        outline = np.array([(point.real - 0.5, point.imag - 0.5) for point in points], np.float32)
        self._to_frame = cv2.getPerspectiveTransform(_box(self.width, self.height), outline)
        rows, columns = frame.shape
        self._crosses_border = not all(0 <= p.real <= columns and 0 <= p.imag <= rows for p in points)
        self.pixels = cv2.warpPerspective(
            frame,
            self._to_frame,
            (self.width, self.height),
            flags=(cv2.INTER_CUBIC if sharpened else cv2.INTER_LINEAR) | cv2.WARP_INVERSE_MAP,
            borderMode=cv2.BORDER_REPLICATE,
        )
        if sharpened:
            soft = cv2.GaussianBlur(self.pixels, (0, 1), max(self.samples_per_pixel, 1))
            self.pixels = cv2.addWeighted(self.pixels, 2.5, soft, -1.5, 0)
        first = round((self.width - self.code_width) / 2)
        self.code_columns = slice(first, self.width - first)

    def in_frame(self, points: ArrayLike) -> Array:
        return cv2.perspectiveTransform(np.array([points], np.float32) - 0.5, self._to_frame)[0] + 0.5

    def visible(self, rows: Rows) -> tuple[int, int]:
        """The columns of this band that lie inside the frame."""
        if not self._crosses_border:
            return 0, self.width
        height = sum(rows) / 2 / self.height - 0.5
        left, right = pairs(*(self.pose.point(side * (0.5 + self.margin), height) for side in (-1, 1)))
        first, end = 0.0, 1.0
        for start, stop, side in zip(left, right, self.frame.shape[::-1], strict=True):
            enters, leaves = sorted((border - start) / (stop - start or 1e-9) for border in (0, side))
            first, end = max(first, enters), min(end, leaves)
        return (round(first * self.width), round(end * self.width)) if first < end else (0, 0)

    def profile(self, rows: Rows, inverted: bool = False) -> Array:
        """The band's mean along the bars, dark on light, with paper beyond the frame's border."""
        return core.band_profile(self.pixels[rows[0] : rows[1]], inverted, *self.visible(rows))

    def edges(self, profile: Array) -> Array:
        """Where each bar begins and ends."""
        return core.bar_edges(profile, self.code_columns.start, self.code_columns.stop)

    @cached_property
    def most_edges(self) -> Array:
        """Those of the busiest of three bands."""
        return max((self.edges(self.profile(rows)) for rows in self.bands(6)[:3]), key=len)

    @cached_property
    def coarse(self) -> Array:
        """About a sample a pixel."""
        factor = 4 if self.samples_per_pixel >= 4 else 2
        return core.shrink(self.pixels, self.width // factor, self.height, 1)

    @property
    def coarse_code(self) -> slice:
        return self.coarse_columns(self.code_columns.start, self.code_columns.stop)

    def coarse_columns(self, start: float, stop: float) -> slice:
        scale = self.coarse.shape[1] / self.width
        first = min(max(0, int(start * scale)), self.coarse.shape[1] - 1)
        return slice(first, min(max(first + 1, int(stop * scale)), self.coarse.shape[1]))

    def column_slopes(self) -> tuple[Array, float]:
        """Each coarse column's edge strength, and the share of the contrast that runs along the bars."""
        return core.column_slopes(self.coarse, self.coarse_code.start, self.coarse_code.stop)

    def straightened(self) -> BarPose:
        """The pose, corrected by the bars' drift from row to row, which is finer than gradients."""
        column_pixels = self.width / self.coarse.shape[1] / self.samples_per_pixel
        lean, fan = core.measure_drift(self.coarse[:, self.coarse_code], column_pixels / self.pose.height)
        return self.pose.leaning(self.pose.lean + lean, self.pose.fan + fan)

    def bands(self, count: int) -> list[Rows]:
        """Disjoint bands that fill the strip. The first few are far apart and clear of its rim."""
        step = self.height // count
        order = {3: (1, 0, 2), 6: (1, 4, 2, 3, 0, 5), 12: (3, 8, 5, 1, 10, 6, 2, 9, 4, 7, 0, 11)}[count]
        return [(index * step, (index + 1) * step) for index in order]
