"""A picture of one region: the frame itself, or an upright or restored sample of it."""

import math
from collections.abc import Callable
from typing import Any

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

from edge.frames import Gray
from edge.native import core
from edge.results import axes_of

Points = NDArray[Any]
"""Rows of x and y. The first pixel spans (0, 0) to (1, 1)."""

_TO_CENTRES = np.array([(1, 0, -0.5), (0, 1, -0.5), (0, 0, 1)])  # OpenCV puts the first pixel's centre at 0.
_FROM_CENTRES = np.array([(1, 0, 0.5), (0, 1, 0.5), (0, 0, 1)])
_MOST_OVERSAMPLING = 3

FLIPS: tuple[tuple[int, int], ...] = (1, 1), (-1, -1), (1, -1), (-1, 1)
"""Steps across and down: as it is, upside down, and mirrored both ways."""


def pairs(*points: complex) -> list[tuple[float, float]]:
    return [(point.real, point.imag) for point in points]


def box(left: float, top: float, right: float, bottom: float) -> Points:
    return np.array([(left, top), (right, top), (right, bottom), (left, bottom)], np.float32)


class View:
    def __init__(self, picture: Gray, outline: Points, to_frame: NDArray[Any] | None = None) -> None:
        self.picture = picture
        self.outline = outline
        """Four clockwise corners in the picture, roughly the code's."""
        self.to_frame = to_frame
        """A homography, unless the picture is the frame."""
        self.axes = _, across, down = axes_of(outline.tolist())
        self.size = abs(across), abs(down)

    def is_light_on_dark(self) -> bool:
        """Whether the rim of a sample is darker than its middle."""
        height, width = self.picture.shape
        middle = self.picture[height // 4 : height - height // 4, width // 4 : width - width // 4]
        return cv2.mean(self.picture)[0] < cv2.mean(middle)[0]

    def in_frame(self, points: ArrayLike) -> Points:
        points = np.asarray(points, np.float32)
        return points if self.to_frame is None else cv2.perspectiveTransform(points[None], self.to_frame)[0]

    def outlined(self, outline: ArrayLike) -> "View":
        return View(self.picture, np.asarray(outline, np.float32), self.to_frame)

    def framed(self, centre: complex, across: complex, down: complex) -> "View":
        """With the parallelogram of these axes as its outline."""
        corners = (centre + (x * across + y * down) / 2 for x, y in ((-1, -1), (1, -1), (1, 1), (-1, 1)))
        return self.outlined(pairs(*corners))

    def tightened(self) -> tuple["View", float]:
        """With the outline fitted to the edges, and the share of their energy that runs across."""
        axes, across = core.tighten(self.picture, pairs(*self.axes))
        return self.framed(*(complex(x, y) for x, y in axes)), across

    def turned(self) -> "View":
        """With the second side first."""
        return self.outlined(self.outline[[1, 2, 3, 0]])

    def upright(self, width: int, height: int, margin_x: float, margin_y: float) -> "View":
        """A sample of this size, in which the outline is a rectangle within these margins."""
        inner = box(margin_x, margin_y, width - margin_x, height - margin_y)
        to_picture = cv2.getPerspectiveTransform(inner, self.outline)
        across, down = self.size
        steps = across / (width - 2 * margin_x), down / (height - 2 * margin_y)
        fine_x, fine_y = (min(math.ceil(step / 1.6), _MOST_OVERSAMPLING) for step in steps)
        matrix = _TO_CENTRES @ (to_picture / (fine_x, fine_y, 1)) @ _FROM_CENTRES
        is_affine = abs(to_picture[2, 0]) * width + abs(to_picture[2, 1]) * height < 1e-4  # Half the work.
        sample = (cv2.warpAffine if is_affine else cv2.warpPerspective)(
            self.picture,
            matrix[:2] if is_affine else matrix,
            (width * fine_x, height * fine_y),
            flags=cv2.WARP_INVERSE_MAP | (cv2.INTER_CUBIC if max(steps) < 0.9 else cv2.INTER_LINEAR),
            borderValue=(self._paper(),),
        )
        if fine_x * fine_y > 1:
            sample = core.shrink(sample, width, height, 1)
        return self._child(sample, inner, to_picture)

    def cropped(self, margin: float) -> "View":
        """The picture's own pixels around the outline."""
        limits = self.picture.shape[::-1]
        left, top = (self.outline.min(0) - margin).clip(0, np.subtract(limits, 1)).astype(int).tolist()
        right, bottom = (
            (self.outline.max(0) + margin + 1).clip((left + 1, top + 1), limits).astype(int).tolist()
        )
        shift = np.array([(1.0, 0, left), (0, 1, top), (0, 0, 1)])
        return self._child(self.picture[top:bottom, left:right], self.outline - (left, top), shift)

    def redrawn(self, redraw: Callable[[Gray], Gray]) -> "View":
        """`redraw` may change the picture's size."""
        picture = redraw(self.picture)
        scale_y, scale_x = np.divide(picture.shape, self.picture.shape)
        return self._child(picture, self.outline * (scale_x, scale_y), np.diag((1 / scale_x, 1 / scale_y, 1)))

    def flipped(self, step_x: int, step_y: int) -> "View":
        """Reversed along each axis whose step is -1."""
        height, width = self.picture.shape
        flip = np.array([(step_x, 0, width * (step_x < 0)), (0, step_y, height * (step_y < 0)), (0, 0, 1.0)])
        outline = (self.outline * (step_x, step_y) + flip[:2, 2])[:: step_x * step_y]
        return self._child(self.picture[::step_y, ::step_x].copy(), outline, flip)

    def _child(self, picture: Gray, outline: Points, to_parent: NDArray[Any]) -> "View":
        to_frame = to_parent if self.to_frame is None else self.to_frame @ to_parent
        return View(picture, outline.astype(np.float32), to_frame)

    def _paper(self) -> float:
        """The tone that stands in for the quiet zone where the picture ends."""
        left, top, width, height = cv2.boundingRect(self.outline)
        part = self.picture[max(top, 0) : max(top + height, 0), max(left, 0) : max(left + width, 0)]
        if not part.size:
            return 255.0
        mean, deviation = cv2.meanStdDev(np.ascontiguousarray(part[:: height // 16 + 1, :: width // 16 + 1]))
        return float(mean.item() + deviation.item())
