"""Random choices, several times quicker one at a time than NumPy's."""

import math
import random

import cv2
import numpy as np

from edge.draw.optics import Picture


class Chance(random.Random):
    def __init__(self, seed: int) -> None:
        super().__init__(seed)
        self.arrays = np.random.default_rng(seed)

    def odds(self, probability: float) -> bool:
        return self.random() < probability

    def scale(self, least: float, most: float) -> float:
        """Uniform in the logarithm."""
        return least * math.exp(self.random() * math.log(most / least))

    def clouds(self, width: int, height: int, grain: float, stretch: float = 1.0) -> Picture:
        """Smooth noise of about unit deviation, with features `grain` pixels high."""
        shape = int(height / grain) + 2, int(width / grain / stretch) + 2
        coarse = self.arrays.standard_normal(shape, np.float32)
        return cv2.resize(coarse, (width, height), interpolation=cv2.INTER_CUBIC)

    def ramp(self, width: int, height: int) -> Picture:
        """Each pixel's distance along some direction, most often about that of a side."""
        turn = self.uniform(0, math.pi) if self.odds(0.4) else self.gauss(self.choice((0, math.pi / 2)), 0.06)
        x, y = np.arange(width, dtype=np.float32)[None], np.arange(height, dtype=np.float32)[:, None]
        return x * math.cos(turn) + y * math.sin(turn)
