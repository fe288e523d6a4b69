"""Heat maps drawn from what a method has found: lines, or marked pixels."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from edge.frames import Gray

CELL = 4


def empty_map(frame: Gray) -> Gray:
    return np.zeros([-(-side // CELL) for side in frame.shape], np.uint8)


def share_of_cells(marks: Gray) -> Gray:
    """The mean of each cell's pixels."""
    below, right = (-side % CELL for side in marks.shape)
    whole = cv2.copyMakeBorder(marks, 0, below, 0, right, cv2.BORDER_REPLICATE) if below or right else marks
    return cv2.resize(whole, None, fx=1 / CELL, fy=1 / CELL, interpolation=cv2.INTER_AREA)


def draw_segments(frame: Gray, segments: NDArray[Any], gap: float) -> Gray:
    """A map that is full on the segments (count × 2 × 2, in pixels) and between those `gap` pixels apart."""
    heat = empty_map(frame)
    if not len(segments):
        return heat
    cv2.polylines(heat, list((segments / CELL).astype(np.int32)), False, (255,))
    side = int(gap / CELL / 2) * 2 + 3
    return cv2.morphologyEx(heat, cv2.MORPH_CLOSE, np.ones((side, side), np.uint8))


def stretched(frame: Gray, least_range: int = 64) -> Gray:
    """Over the full gray scale, short of making contrast out of a blank frame's noise."""
    darkest, brightest, _, _ = cv2.minMaxLoc(frame)
    gain = 255 / max(brightest - darkest, least_range)
    return cv2.convertScaleAbs(frame, alpha=gain, beta=-darkest * gain)


def line_kernel(length: int, degrees: float, spacing: int = 1) -> Gray:
    """A square structuring element with a line through its centre, of every `spacing`th pixel."""
    half = length // 2
    steps = np.arange(-(half // spacing), half // spacing + 1) * spacing
    x, y = (np.rint(steps * part(np.radians(degrees))).astype(int) + half for part in (np.cos, np.sin))
    kernel = np.zeros((2 * half + 1, 2 * half + 1), np.uint8)
    kernel[y, x] = 1
    return kernel
