"""The networks that redraw a roughly upright matrix code as clean modules."""

from functools import cache

import cv2
import numpy as np

from edge.frames import Gray
from edge.restore.tones import level, standardize, to_real
from edge.tflite import Model, quantize, shipped

_BLOCK = 3  # Pixels a side that a network gives for each of its positions.


def restore_modules(sample: Gray) -> Gray:
    """Print of 2 to 4 pixels a module, with even sides: the chance of paper, 1.5 times as large."""
    return _run("matrix", standardize(sample))


def restore_marks(sample: Gray) -> Gray:
    """A part mark of 3 to 8 pixels a module, with sides that 3 divides: the chance of bare surface.

    Solid marks must be darker than the surface; dots may be anything.
    """
    return _run("marks", level(sample))


@cache
def _network(name: str) -> tuple[Model, Gray]:
    """With its input for each tone."""
    model = Model(shipped(name))
    return model, quantize(to_real(np.arange(256, dtype=np.uint8)), model.input)


def _run(name: str, standard: Gray) -> Gray:
    model, levels = _network(name)
    blocks = model.run_raw(cv2.LUT(standard, levels)[None, :, :, None])[0][0]
    rows, columns, _ = blocks.shape
    chance = blocks.view(f"V{_BLOCK}").swapaxes(1, 2).copy().view(np.uint8)
    return chance.reshape(rows * _BLOCK, columns * _BLOCK) ^ 128  # TFLite's int8 sigmoid starts at -128.
