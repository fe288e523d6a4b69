"""Edges as the `bars` network proposes them."""

import cv2
import numpy as np

from edge.ladder.climb import Climb
from edge.ladder.linear.profile import Profile
from edge.ladder.linear.strip import Array
from edge.ladder.steps import RESTORED_SAMPLES_A_STEP
from edge.restore.linear import LENGTHS, bar_logits, standardize

_SAMPLES_PER_BAR = 12.6  # An EAN-13's 30 bars just fit the shortest length.
_BARS_AN_EDGE = 0.41  # Under a half, since noise and clutter add edges.
_SURE_LOGIT = 2  # Log-odds of ink from which the network is sure of a bar.


def _length_for(bars: float) -> int:
    return next((length for length in LENGTHS if length >= _SAMPLES_PER_BAR * bars), LENGTHS[-1])


class BarProposer:
    def __init__(self, climb: Climb, edges: int) -> None:
        self.climb, self.length = climb, _length_for(_BARS_AN_EDGE * edges)
        self.sure_bars = 0
        """The most bars that the network was sure of in any profile so far."""

    def adapt_length(self) -> bool:
        """Whether it changed. Blur hides edges, so the network's own count of bars is the better guide."""
        before, self.length = self.length, _length_for(self.sure_bars)
        return self.length != before

    def edges(self, profile: Profile) -> Array:
        self.climb.spend(self.length / RESTORED_SAMPLES_A_STEP)
        resampling = cv2.INTER_AREA if self.length <= len(profile.tones) else cv2.INTER_LINEAR
        samples = standardize(cv2.resize(profile.tones[None], (self.length, 1), interpolation=resampling)[0])
        paper = np.array([-1], np.float32)
        logits = np.concatenate((paper, bar_logits(samples) + np.float32(1e-3), paper))
        before = (logits[1:] * logits[:-1] < 0).nonzero()[0]
        if len(before) < 2:
            return before
        peaks = np.maximum.reduceat(np.abs(logits), before + 1)[:-1]
        self.sure_bars = max(self.sure_bars, int(np.count_nonzero(peaks[::2] > _SURE_LOGIT)))
        cells = before + logits[before] / (logits[before] - logits[before + 1]) - 0.5
        return (cells * (len(profile.tones) / (len(logits) - 2))).astype(np.float32)
