"""Whether the camera sees anything. A dark or covered one goes on giving frames, and just reads nothing."""

import math
from typing import Literal

import cv2
import numpy as np

from edge.frames import Gray

Blindness = Literal["dark", "covered"]

_SECONDS_BETWEEN_LOOKS = 1.0
_SECONDS_BEFORE_IT_COUNTS = 3.0  # A hand or a large parcel passes sooner.
_CELLS = 64, 36  # Averaging over one removes the sensor's noise.
_DARK_GRAY = 20  # The brightest cell. Video's black is 16.
_LEAST_STEP_GRAY = 3  # Between neighbouring cells. Whatever lies on a lens is too blurred for that.


class ViewCheck:
    def __init__(self) -> None:
        self.blindness: Blindness | None = None
        self.seconds = 0.0
        """How long the view has been dark or covered."""
        self._looked = -math.inf
        self._since: float | None = None

    def note(self, image: Gray, now: float) -> None:
        if now - self._looked < _SECONDS_BETWEEN_LOOKS:
            return
        self._looked, blindness = now, judge_view(image)
        self._since = None if not blindness else now if self._since is None else self._since
        self.seconds = 0.0 if self._since is None else now - self._since
        self.blindness = blindness if self.seconds >= _SECONDS_BEFORE_IT_COUNTS else None

    def describe(self) -> str | None:
        advice = {
            "dark": "dark; check the light and the lens",
            "covered": "covered, or shows no detail at all",
        }
        return self.blindness and f"the view is {advice[self.blindness]}"


def judge_view(image: Gray) -> Blindness | None:
    cells = cv2.resize(image, _CELLS, interpolation=cv2.INTER_AREA)
    if cells.max() <= _DARK_GRAY:
        return "dark"
    # The second difference leaves out the even slope of light that shines through a finger or tape.
    steps = (np.abs(np.diff(cells.astype(np.int16), 2, axis)).max() for axis in (0, 1))
    return "covered" if max(steps) <= 2 * _LEAST_STEP_GRAY else None
