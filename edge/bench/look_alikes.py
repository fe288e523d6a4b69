"""Built-in frames that hold no code and cost the Reader the most."""

from collections.abc import Callable
from typing import Any

import numpy as np

from edge.draw.optics import add_noise, soften
from edge.frames import Gray, check_size

# The width and height of a random cell, and of a tile with the gap after it; None is the whole frame.
_PATTERNS = {
    "noise": ((1, 1), None),
    "bars": ((3, None), None),
    "bar tiles": ((3, None), (330, 90, 40)),
    "cell tiles": ((4, 4), (120, 120, 30)),
    "small tiles": ((2, 2), (48, 48, 12)),
}
# Where the ink is, from the place and the width of an element.
_REGULAR: dict[str, Callable[[Any, Any, int], Any]] = {
    "stripes": lambda x, y, width: (x + 0 * y) // width % 2,
    "rings": lambda x, y, width: np.hypot(x - x.mean(), y - y.mean()) // width % 2,
    "chequers": lambda x, y, width: (x // width + y // width) % 2,
    "dashes": lambda x, y, width: x // width % 2 * (y % 24 < 18),
}
LOOK_ALIKES = (*_REGULAR, "cells", *_PATTERNS)
_INK, _PAPER = 30, 225


def draw_look_alike(width: int, height: int, name: str, seed: int) -> Gray:
    """Any twelve seeds in a row give each size of element as photographed, as drawn and out of focus."""
    check_size(width, height)
    rng = np.random.default_rng(seed)
    y, x = np.ogrid[:height, :width]
    element = (2, 3, 4, 8)[seed % 4]
    if name in _REGULAR:
        inked = _REGULAR[name](x, y, element)
    else:
        (across, down), tile = _PATTERNS.get(name, ((element, element), None))
        rows, columns = y // (down or height), x // across
        inked = rng.integers(2, size=(rows.max() + 1, columns.max() + 1), dtype=np.uint8)[rows, columns]
        if tile:
            wide, tall, gap = tile
            inked &= (x % wide < wide - gap) & (y % tall < tall - gap)
    drawn, blur = np.where(inked, np.uint8(_INK), np.uint8(_PAPER)), (0.5, 0, 1.5)[seed % 3]
    return add_noise(rng, soften(drawn, blur), 2.0) if blur else drawn
