"""Built-in frames that hold no code and cost the Reader the most."""

import numpy as np

from edge.draw.optics import add_noise, soften
from edge.frames import Gray, check_size

# The width and height of a random cell, and of a tile with the gap after it; None is the whole frame.
_PATTERNS = {
    "noise": ((1, 1), None),
    "bars": ((3, None), None),
    "cells": ((4, 4), None),
    "bar tiles": ((3, None), (330, 90, 40)),
    "cell tiles": ((4, 4), (120, 120, 30)),
    "small tiles": ((2, 2), (48, 48, 12)),
}
LOOK_ALIKES = ("stripes", *_PATTERNS)
_INK, _PAPER = 30, 225


def draw_look_alike(width: int, height: int, name: str, seed: int) -> Gray:
    check_size(width, height)
    rng = np.random.default_rng(seed)
    y, x = np.ogrid[:height, :width]
    if name == "stripes":
        inked = x // (2 + seed % 4) % 2 + 0 * y
    else:
        (across, down), tile = _PATTERNS[name]
        rows, columns = y // (down or height), x // across
        inked = rng.integers(2, size=(rows.max() + 1, columns.max() + 1), dtype=np.uint8)[rows, columns]
        if tile:
            wide, tall, gap = tile
            inked &= (x % wide < wide - gap) & (y % tall < tall - gap)
    return add_noise(rng, soften(np.where(inked, np.uint8(_INK), np.uint8(_PAPER)), 0.5), 2.0)
