"""Finding a patch again. Points and vectors are complex numbers: x + yj."""

from typing import NamedTuple

import cv2
import numpy as np

from edge.frames import Gray

_PENALTY_AT_RADIUS = 0.1  # Of two like things, the nearer one is meant.
_LEAST_SHARE_IN_VIEW = 0.4
_AROUND = np.ones((3, 3), np.uint8)


class Match(NamedTuple):
    origin: complex
    correlation: float
    part: Gray
    """As much of the patch as is in view."""
    part_origin: complex


def find_patch(patch: Gray, plane: Gray, expected: complex, radius: int) -> Match | None:
    """Where the patch's first pixel is, to a fraction of a pixel. None if it is expected out of view."""
    x, y = round(expected.real), round(expected.imag)
    # Near the border, a rim is left off so that there is still room to search.
    rim = min(radius, 3)
    left, top = max(0, rim - x), max(0, rim - y)
    part = patch[top : max(0, plane.shape[0] - rim - y), left : max(0, plane.shape[1] - rim - x)]
    if part.size < _LEAST_SHARE_IN_VIEW * patch.size or min(part.shape) < 3:
        return None
    x, y = x + left, y + top
    x0, y0 = max(0, x - radius), max(0, y - radius)
    window = plane[y0 : y + part.shape[0] + radius, x0 : x + part.shape[1] + radius]
    scores = cv2.matchTemplate(window, part, cv2.TM_CCOEFF_NORMED)
    # Only peaks compete, or the penalty would drag the match along a code's bars.
    rows, columns = np.nonzero(scores >= cv2.dilate(scores, _AROUND))
    distance = np.hypot(columns + (x0 - x), rows + (y0 - y))
    best = (scores[rows, columns] - distance * (_PENALTY_AT_RADIUS / radius)).argmax()
    row, column = int(rows[best]), int(columns[best])
    found = complex(x0 + column, y0 + row) + _summit(scores[row - 1 : row + 2, column - 1 : column + 2])
    return Match(found - complex(left, top), float(scores[row, column]), part, found)


def compare(match: Match, plane: Gray) -> tuple[float, float]:
    """The most that any small neighbourhood differs from the patch, and the contrast that is there now.

    Both are in the patch's standard deviations.
    """
    height, width = match.part.shape
    centre = match.part_origin + complex(width - 1, height - 1) / 2
    now = cv2.getRectSubPix(plane, (width, height), (centre.real, centre.imag))
    (mean, spread), (mean_now, spread_now) = (
        [float(value[0, 0]) for value in cv2.meanStdDev(each)] for each in (match.part, now)
    )
    gain = spread / max(spread_now, 1)
    difference = cv2.absdiff(match.part, cv2.convertScaleAbs(now, alpha=gain, beta=mean - gain * mean_now))
    return cv2.minMaxLoc(cv2.blur(difference, (5, 5)))[1] / max(spread, 1), 1 / max(gain, 1e-3)


def _summit(around: np.ndarray) -> complex:
    """Of the paraboloid through 3×3 scores, from their middle. Turned bars make its axes oblique."""
    if around.shape != (3, 3):
        return 0j
    (a, up, b), (left, middle, right), (c, down, d) = around.tolist()
    slope_x, slope_y = (right - left) / 2, (down - up) / 2
    xx, yy, xy = 2 * middle - left - right, 2 * middle - up - down, (b + c - a - d) / 4
    determinant = xx * yy - xy * xy
    if determinant < 1e-9:
        return 0j
    offset = complex(yy * slope_x - xy * slope_y, xx * slope_y - xy * slope_x) / determinant
    return offset / max(1, abs(offset))
