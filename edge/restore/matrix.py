"""The network that redraws a roughly upright matrix code, of 2 to 4 pixels a module, as clean modules."""

from functools import cache

import cv2
import numpy as np

from edge.frames import Gray
from edge.restore.tones import standardize, to_real
from edge.tflite import Model, quantize, shipped

_BLOCK = 3  # Pixels a side that the network gives for every 2 of the sample.


@cache
def _network() -> tuple[Model, Gray]:
    """With its input for each tone."""
    model = Model(shipped("matrix"))
    return model, quantize(to_real(np.arange(256, dtype=np.uint8)), model.input)


def restore_modules(sample: Gray) -> Gray:
    """The chance of paper from 0 to 255, at 1.5 times the size. The sample's sides are even."""
    model, levels = _network()
    blocks = model.run_raw(cv2.LUT(standardize(sample), levels)[None, :, :, None])[0][0]
    rows, columns, _ = blocks.shape
    chance = blocks.view(f"V{_BLOCK}").swapaxes(1, 2).copy().view(np.uint8)
    return chance.reshape(rows * _BLOCK, columns * _BLOCK) ^ 128  # TFLite's int8 sigmoid starts at -128.
