"""A last look, for pictures that are nothing but a code: a generator's output, a scan, a tight crop."""

from collections.abc import Sequence

import cv2
import numpy as np

from edge.frames import Gray
from edge.results import CROWD, LIKELY_SCORE, Region, as_corners

_SIDE = 160
_SMALL_PICTURE = 120_000  # Pixels; no camera's frame.
_LEAST_CONTRAST = 40


def lone_code_regions(frame: Gray, located: Sequence[Region] = ()) -> list[Region]:
    """The outline of the ink as each kind of code, or nothing in a scene or on a sheet of codes."""
    if sum(region.score >= LIKELY_SCORE for region in located) >= CROWD:
        return []
    step = max(1, min(max(frame.shape) // _SIDE, min(frame.shape) // 8))
    glance = np.ascontiguousarray(frame[::step, ::step])
    darkest, lightest, _, _ = cv2.minMaxLoc(glance)
    contrast = lightest - darkest
    if contrast < _LEAST_CONTRAST:
        return []
    height, width = frame.shape
    rim = np.concatenate((glance[0], glance[-1], glance[:, 0], glance[:, -1]))
    if rim.max() - rim.min() < 0.15 * contrast:
        ink = cv2.findNonZero(
            (cv2.absdiff(glance, np.full_like(glance, rim[0])) > 0.35 * contrast).view(np.uint8)
        )
        centre, size, degrees = cv2.minAreaRect(ink)
        outline = cv2.boxPoints((centre, (size[0] + 1, size[1] + 1), degrees)) * step + 0.5
    elif frame.size < _SMALL_PICTURE or _is_drawn(glance, darkest, lightest):
        outline = np.array([(0, 0), (width, 0), (width, height), (0, height)], np.float32)
    else:
        return []
    if np.linalg.norm(outline[1] - outline[0]) < np.linalg.norm(outline[2] - outline[1]):
        outline = np.roll(outline, 1, 0)
    wide, tall = as_corners(outline), as_corners(np.roll(outline, 1, 0))
    return [
        Region(wide, "linear", LIKELY_SCORE),
        Region(tall, "linear", LIKELY_SCORE),
        Region(wide, "matrix", LIKELY_SCORE),
    ]


def _is_drawn(glance: Gray, darkest: float, lightest: float) -> bool:
    """Two tones, with a good share of each, which a dark scene with a lamp lacks."""
    margin = 0.1 * (lightest - darkest)
    between = cv2.countNonZero(cv2.inRange(glance, darkest + margin, lightest - margin))
    return between < 0.15 * glance.size and darkest + 2 * margin < cv2.mean(glance)[0] < lightest - margin
