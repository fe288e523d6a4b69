"""What a real line does to the view of its belt. It changes from one stretch of frames to the next."""

import math
from collections.abc import Collection

import cv2
import numpy as np

from edge.frames import Gray

LINE_HAZARDS = ("glare", "cable", "bands", "stops")
_STRETCH = 240  # Frames.
_CHANCE = 0.3  # Of each hazard in a stretch.
_RAMP = 3  # Frames in which a belt starts or stops.


class Conveyor:
    def __init__(self, hazards: Collection[str], seed: int) -> None:
        self._hazards, self._seed = hazards, seed

    def pace(self, index: int) -> float:
        """The belt's speed at this frame, as a share of its usual one."""
        wander = 1 + math.cos(index / 40) / 10
        if rng := self._draw("stops", index):
            running, resting = rng.integers(10, 30), rng.integers(4, 24)
            phase = index % _STRETCH % (running + resting)
            return wander * min(max(min(phase + 1, running - phase) / _RAMP, 0), 1)
        return wander

    def apply(self, frame: Gray, index: int) -> None:
        """What stands in front of the belt stays near the middle, so every label is clear somewhere."""
        height, width = frame.shape
        if rng := self._draw("bands", index):
            phase = np.arange(height) / rng.uniform(20, 45) + index * rng.uniform(0.1, 1)
            gains = np.rint(255 * (0.68 + 0.32 * np.cos(phase))).astype(np.uint8)
            cv2.multiply(frame, cv2.repeat(gains[:, None], 1, width), frame, 1 / 255)
        if rng := self._draw("glare", index):
            side = int(rng.integers(30, 70))
            left = (width - side) // 2 + int(rng.integers(-20, 20))
            glare = np.minimum(600 * np.hanning(side), 255).astype(np.int16)
            frame[:, left : left + side] = np.minimum(frame[:, left : left + side] + glare, 255)
        if rng := self._draw("cable", index):
            top, bottom = (width // 2 + rng.integers(-50, 50, 2)).tolist()
            cv2.line(
                frame, (top, 0), (bottom, height), (int(rng.integers(15, 90)),), int(rng.integers(6, 20))
            )

    def _draw(self, hazard: str, index: int) -> np.random.Generator | None:
        """The source of the hazard's measures, if this frame's stretch has it."""
        if hazard not in self._hazards:
            return None
        rng = np.random.default_rng((self._seed, index // _STRETCH, LINE_HAZARDS.index(hazard)))
        return rng if rng.random() < _CHANCE or len(self._hazards) == 1 else None
