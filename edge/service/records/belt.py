"""Whether bare belt lies between two labels, which are then on two objects however near they are."""

import numpy as np

from edge.frames import Gray
from edge.geometry import Corners

_BELT_SHARE = 0.35  # Of the labels' paper tone. Belts are darker than this, and cardboard is lighter.
_ACROSS_SHARE = 0.8  # Of the view. The rest may be rails.
_SAMPLES = 32  # Along each axis.


def shows_belt_between(image: Gray, a: Corners, b: Corners) -> bool:
    """Whether some column or row between them is dark right across the view."""
    points = np.clip(np.array([a, b]), 0, np.array(image.shape[::-1]) - 1).astype(int)
    lows, highs = points.min(1), points.max(1) + 1
    paper = min(_sample(image[y0:y1, x0:x1]).max() for (x0, y0), (x1, y1) in zip(lows, highs, strict=True))
    for view, start, end in zip((image, image.T), highs.min(0), lows.max(0), strict=True):
        if (
            start < end
            and ((_sample(view[:, start:end]) < _BELT_SHARE * paper).mean(0) >= _ACROSS_SHARE).any()
        ):
            return True
    return False


def _sample(patch: Gray) -> Gray:
    return patch[:: len(patch) // _SAMPLES + 1, :: patch.shape[1] // _SAMPLES + 1]
