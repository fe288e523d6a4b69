"""A picture of one region: the frame itself, or an upright or restored sample of it."""

from collections.abc import Callable

import cv2
import numpy as np
from numpy.typing import ArrayLike

from edge.frames import Gray
from edge.geometry import Homography, Points, Quad, pairs, rectangle, transform
from edge.native import core


class View:
    def __init__(self, picture: Gray, quad: Quad, to_frame: Homography | None = None) -> None:
        self.picture = picture
        self.quad = quad
        """Roughly the code's outline in the picture."""
        self.to_frame = to_frame
        """None if the picture is the frame."""
        self.size = quad.size

    def is_light_on_dark(self) -> bool:
        """Whether the rim of a sample is darker than its middle."""
        height, width = self.picture.shape
        middle = self.picture[height // 4 : height - height // 4, width // 4 : width - width // 4]
        return cv2.mean(self.picture)[0] < cv2.mean(middle)[0]

    def in_frame(self, points: ArrayLike) -> Points:
        return np.asarray(points, np.float32) if self.to_frame is None else transform(points, self.to_frame)

    def outlined(self, quad: Quad) -> "View":
        return View(self.picture, quad, self.to_frame)

    def tightened(self) -> tuple["View", float]:
        """With the outline fitted to the edges, and the share of their energy that runs across."""
        axes, across = core.tighten(self.picture, pairs(*self.quad.axes))
        return self.outlined(Quad.from_axes(*(complex(x, y) for x, y in axes))), across

    def upright(self, width: int, height: int, margin_x: float, margin_y: float) -> "View":
        """A sample of this size, in which the outline is a rectangle within these margins."""
        sample, to_picture = self.quad.resample(
            self.picture, (width, height), (margin_x, margin_y), self._paper()
        )
        return self._child(
            sample, rectangle(margin_x, margin_y, width - margin_x, height - margin_y), to_picture
        )

    def cropped(self, margin: float) -> "View":
        """The picture's own pixels around the outline."""
        left, top, right, bottom = self.quad.crop_box(self.picture.shape, margin)
        shift = np.array([(1.0, 0, left), (0, 1, top), (0, 0, 1)])
        return self._child(self.picture[top:bottom, left:right], self.quad.points - (left, top), shift)

    def redrawn(self, redraw: Callable[[Gray], Gray]) -> "View":
        """`redraw` may change the picture's size."""
        picture = redraw(self.picture)
        if picture.shape == self.picture.shape:
            return View(picture, self.quad, self.to_frame)
        scale_y, scale_x = np.divide(picture.shape, self.picture.shape)
        return self._child(
            picture, self.quad.points * (scale_x, scale_y), np.diag((1 / scale_x, 1 / scale_y, 1))
        )

    def _child(self, picture: Gray, corners: Points, to_parent: Homography) -> "View":
        return View(picture, Quad(corners), to_parent if self.to_frame is None else self.to_frame @ to_parent)

    def _paper(self) -> float:
        """The tone that stands in for the quiet zone where the picture ends."""
        left, top, right, bottom = self.quad.crop_box(self.picture.shape, 0)
        part = self.picture[top : bottom : (bottom - top) // 16 + 1, left : right : (right - left) // 16 + 1]
        mean, deviation = cv2.meanStdDev(np.ascontiguousarray(part))
        return float(mean.item() + deviation.item())
