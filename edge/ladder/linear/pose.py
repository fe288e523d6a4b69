"""Where a linear code lies, and how its bars lean."""

from typing import NamedTuple

import cv2
import numpy as np

from edge.frames import Gray
from edge.geometry import Corners, as_corners, axes_of, corners_of
from edge.native import core

_SLIGHT_LEAN = 0.25


class BarPose(NamedTuple):
    """In the frame's pixels. Points and directions are complex numbers."""

    centre: complex
    across: complex
    """From the first bar to the last."""
    height: float
    lean: float = 0.0
    """How far the bars move across for each pixel along them."""
    fan: float = 0.0
    """How much more the last bar leans than the first, as under perspective."""

    @classmethod
    def of(cls, corners: Corners) -> "BarPose":
        """With bars square to the scan: a localizer's short sides say little about them."""
        centre, across, down = axes_of(corners)
        across = across or 1
        return cls(centre, across, max(abs((down / across).imag * across), 2.0))

    @classmethod
    def of_read(cls, corners: Corners) -> "BarPose":
        """A read's short sides follow its bars."""
        pose = cls.of(corners)
        return pose._replace(lean=(axes_of(corners)[2] / pose.across).real * abs(pose.across) / pose.height)

    def point(self, x: float, y: float) -> complex:
        """The code spans -½ to ½ in both."""
        down = self.across / abs(self.across) * complex(self.lean + self.fan * x, 1) * self.height
        return self.centre + x * self.across + y * down

    def outline(self, top: float, bottom: float) -> Corners:
        a, b, c, d = (
            self.point(-0.5, top),
            self.point(0.5, top),
            self.point(0.5, bottom),
            self.point(-0.5, bottom),
        )
        return corners_of(a, b, c, d)

    def faces_bars(self, frame: Gray) -> bool:
        """Whether most of the area shows edges that stand across the scan."""
        return self._measure(frame)[2] > 0.6

    def _measure(self, frame: Gray) -> tuple[float, float, float]:
        return core.measure_lean(frame, self.centre, self.across, self.point(0, 1) - self.centre)

    def leaning_as_in(self, frame: Gray) -> "BarPose":
        lean, fan, _ = self._measure(frame)
        return self.leaning(lean, fan)

    def leaning(self, lean: float, fan: float) -> "BarPose":
        most_fan = min(0.5 * abs(self.across) / self.height, 1.5)  # Beyond it, a strip's sides would cross.
        lean, fan = min(max(lean, -1.5), 1.5), min(max(fan, -most_fan), most_fan)
        return BarPose(self.centre, self.across, self.height, lean, fan)

    def levelled(self) -> "BarPose":
        """A slight lean is more often the localizer's error than perspective, and the bars show the truth."""
        return self.square_to_bars() if abs(self.lean) < _SLIGHT_LEAN else self

    def square_to_bars(self) -> "BarPose":
        """Turned, so that the scan runs at right angles to the bars."""
        turn = complex(1, -self.lean)
        return BarPose(self.centre, self.across * turn / abs(turn), self.height, 0.0, self.fan)


def joined_halves(one: Corners, other: Corners) -> Corners | None:
    """The outline of two regions that lie end to end, as when glare or a finger divides a code."""
    first, second = BarPose.of(one), BarPose.of(other)
    along = second.centre - first.centre
    if abs(along) > 0.65 * (abs(first.across) + abs(second.across)):
        return None
    if any(abs((along / pose.across).imag) >= abs((along / pose.across).real) for pose in (first, second)):
        return None
    box = cv2.boxPoints(cv2.minAreaRect(np.array(one + other, np.float32)))
    turn = complex(*(box[1] - box[0])) / along
    return as_corners(box if abs(turn.real) > abs(turn.imag) else np.roll(box, 1, 0))
