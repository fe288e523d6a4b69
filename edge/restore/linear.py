"""The restorer for linear codes: a profile across the bars in, the ideal bars out."""

from functools import cache
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from edge.tflite import Model, shipped

LENGTHS = (384, 576, 896, 1408)
"""Samples a profile. The network knows 1.7 to 7 samples a module, and does best near 3."""
OUTPUTS_PER_SAMPLE = 2
_CLIP = 4.0


def standardize(profile: NDArray[Any]) -> NDArray[Any]:
    """Scaled by its middle part, where the code is, so that its surroundings do not matter."""
    margin = len(profile) // 6
    mean, deviation = (each.item() for each in cv2.meanStdDev(profile[margin:-margin]))
    return np.minimum(np.maximum((profile - mean) / (deviation + 1e-3), -_CLIP), _CLIP)


@cache
def _model() -> Model:
    return Model(shipped("bars"))


def bar_logits(standardized: NDArray[Any]) -> NDArray[Any]:
    """The log-odds of ink along one profile."""
    return _model().run(standardized.reshape(1, 1, -1, 1))[0].ravel()
