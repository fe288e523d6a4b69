"""A last look, for pictures that are nothing but a code: a generator's output, a scan, a tight crop."""

from collections.abc import Sequence

import cv2
import numpy as np

from edge.frames import Gray
from edge.geometry import as_corners, rectangle
from edge.ladder.climb import Attempt, Depth
from edge.results import CROWD, LIKELY_SCORE, Region

_SIDE = 160  # Samples along the picture, which are enough to tell ink from blank paper.
_SMALL_PICTURE = 120_000  # Pixels; no camera's frame is smaller, so such a picture is a crop.
_LEAST_CONTRAST = 40  # Gray levels; a flatter picture is blank.
_FLAT = 0.15  # Of the contrast. Tones this close count as one, which allows for JPEG's ripples.
_BLANK_RIM = 0.93  # Share of the rim that is paper; the corners of a turned code may touch it.
_INK = 0.35  # Of the contrast; farther from the paper's tone lies ink, also where blur has paled it.


def lone_code_attempts(frame: Gray, located: Sequence[Region] = ()) -> list[Attempt]:
    """The outline of the ink as each kind of code, or nothing in a scene or on a sheet of codes."""
    is_small = frame.size < _SMALL_PICTURE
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
    paper = np.median(rim)
    if np.mean(abs(rim - paper) < _FLAT / 2 * contrast) > _BLANK_RIM:
        ink = cv2.findNonZero(
            (cv2.absdiff(glance, np.full_like(glance, paper)) > _INK * contrast).view(np.uint8)
        )
        centre, size, degrees = cv2.minAreaRect(ink)
        outline = cv2.boxPoints((centre, (size[0] + 1, size[1] + 1), degrees)) * step + 0.5
    elif is_small or _is_drawn(glance, darkest, lightest):
        outline = rectangle(0, 0, width, height)
    else:
        return []
    if np.linalg.norm(outline[1] - outline[0]) < np.linalg.norm(outline[2] - outline[1]):
        outline = np.roll(outline, 1, 0)
    wide, tall = as_corners(outline), as_corners(np.roll(outline, 1, 0))
    return [
        Attempt(wide, "linear", Depth.USUAL),
        Attempt(tall, "linear", Depth.USUAL),
        Attempt(wide, "matrix", Depth.FULL if is_small else Depth.USUAL),
    ]


def _is_drawn(glance: Gray, darkest: float, lightest: float) -> bool:
    """Two tones, with a good share of each, which a dark scene with a lamp lacks."""
    margin = _FLAT * (lightest - darkest)
    between = cv2.countNonZero(cv2.inRange(glance, darkest + margin, lightest - margin))
    return between < _FLAT * glance.size and darkest + margin < cv2.mean(glance)[0] < lightest - margin
