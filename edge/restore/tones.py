"""The scale of tones that the restorers of matrix codes take and give."""

import cv2
import numpy as np
from numpy.typing import NDArray

from edge.frames import Gray

LEVELS_PER_DEVIATION = 40
_SHEEN_SIDE = 31  # Pixels: five modules or more, so that it leaves the code alone.


def standardize(sample: Gray) -> Gray:
    """The middle of the sample, where the code is, gets a mean of 128 and a fixed contrast."""
    height, width = sample.shape
    mean, deviation = cv2.meanStdDev(
        sample[height // 5 : height - height // 5, width // 5 : width - width // 5]
    )
    gain = LEVELS_PER_DEVIATION / max(deviation.item(), 0.5)
    return cv2.addWeighted(sample, gain, sample, 0, 128 - gain * mean.item())


def level(sample: Gray) -> Gray:
    """Standardized, without the sheen of metal, which can be far stronger than a mark on it."""
    sheen = cv2.blur(sample, (_SHEEN_SIDE, _SHEEN_SIDE))
    return standardize(cv2.addWeighted(sample, 0.8, sheen, -0.8, 128))


def to_real(standard: Gray) -> NDArray[np.float32]:
    """What a network sees of a standardized sample."""
    return ((standard - 128.0) / LEVELS_PER_DEVIATION).astype(np.float32)
