"""The rung for dense PDF417, whose many rows need an outline that is right to within a row.

The wide bars of its start and stop patterns give that outline, since they run its whole height.
"""

import cmath
from typing import NamedTuple

import cv2
import numpy as np

from edge.frames import Gray
from edge.geometry import Point, Quad, transform
from edge.ladder.climb import Depth, Turns
from edge.ladder.matrix.decide import ROWS
from edge.ladder.matrix.state import MatrixState
from edge.ladder.matrix.upright import decode_sample, may_have_low_rows
from edge.ladder.matrix.view import View
from edge.ladder.steps import STRIP_PIXELS_A_STEP
from edge.restore.tones import standardize
from edge.results import Read

_LEAST_LENGTH = 100  # Pixels; the shortest PDF417 has 86 modules.
_PATCH = 48  # Pixels a side, in which the bars' direction is measured.
# How far the edges agree on one direction, which is about 0.5 in PDF417:
_LEAST_COHERENCE = 0.3  # Squares and text have less.
_MOST_COHERENCE = 0.9  # A linear code has more.
_SURROUNDINGS = 1.5  # Times the region's length and height, as it may miss the ends.
_SEARCH_SIZE = 560, 112  # Pixels at most; a wide bar is still four across.
_LEAST_HEIGHT = 0.2  # Of the search picture; no bar among the rows is so high.
_LEAST_WIDTH = 0.6  # Of the widest bar. The others that run through have three modules at most.
_MOST_WIDTH = 0.125  # Of the search picture; what is wider is the ground beyond the label.
_MODULES_BETWEEN = 45, 700  # The wide bars; they are 68 to 561 apart, and their width tells that roughly.
_MARGIN = 0.04  # Of the height, by which the ends of the bars can be misjudged.
_BAR_MODULES = 7.5  # Eight in the start pattern and seven in the stop.
_BEYOND = 19  # Modules from a wide bar's middle to past the end of its pattern and some quiet zone.
_PITCH = 3  # Pixels a module, for the decoder.
_MOST_HEIGHT = 360  # Pixels; four for each of 90 rows.


class _Bar(NamedTuple):
    middle: float
    width: float
    top: Point
    bottom: Point


def may_have_end_bars(climb: MatrixState) -> bool:
    return max(climb.region.size) > _LEAST_LENGTH and not climb.lattices.is_sure_of_symbol


def between_end_bars(climb: MatrixState) -> Turns:
    longer = max(climb.region.quad.across, climb.region.quad.down, key=abs)
    across = _across_bars(climb.region) or (longer / abs(longer) if may_have_low_rows(climb) else None)
    if not across:
        return
    offsets = (climb.region.quad.points @ (1, 1j) - climb.region.quad.centre) / across
    length, height = (_SURROUNDINGS * float(np.ptp(each)) for each in (offsets.real, offsets.imag))
    around = climb.region.outlined(
        Quad.from_axes(climb.region.quad.centre, length * across, 1j * height * across)
    )
    yield _read(climb, around)
    if climb.depth == Depth.FULL:  # Light bars on a dark ground are rare.
        yield _read(climb, around.cropped(0).redrawn(cv2.bitwise_not))


def _read(climb: MatrixState, around: View) -> list[Read]:
    width, height = map(min, map(round, around.size), _SEARCH_SIZE)
    search = around.upright(width, height, 0, 0)
    climb.spend(search.picture.size / STRIP_PIXELS_A_STEP)
    climb.show(search.picture)
    if not (found := _outline(standardize(search.picture))):
        return []
    corners, modules = found
    to_around = cv2.getPerspectiveTransform(search.quad.points, around.quad.points)
    code = around.outlined(Quad(transform(corners, to_around)))
    pitch = _PITCH if climb.restore == "auto" else min(_PITCH, code.size[0] / modules)
    across, down = pitch * modules, min(2 * code.size[1], _MOST_HEIGHT)
    margins = pitch * _BEYOND, _MARGIN * down + 2
    sample = code.upright(round(across + 2 * margins[0]), round(down + 2 * margins[1]), *margins)
    return decode_sample(climb, sample.redrawn(standardize), ROWS)


def _across_bars(region: View) -> complex | None:
    """The direction in which most edges are met, if the edges are those of rows of bars."""
    side = max(min(_PATCH, min(region.size)), min(region.size) / 4, max(region.size) / 10)
    patch, _ = Quad.from_axes(region.quad.centre, side, side * 1j).resample(
        region.picture, (_PATCH, _PATCH), (0, 0)
    )
    x, y = (cv2.Scharr(patch, cv2.CV_32F, *order)[1:-1, 1:-1].ravel() for order in ((1, 0), (0, 1)))
    lean = complex(x @ x - y @ y, 2 * (x @ y)) / (float(x @ x + y @ y) + 1)
    return cmath.rect(1, cmath.phase(lean) / 2) if _LEAST_COHERENCE < abs(lean) < _MOST_COHERENCE else None


def _outline(search: Gray) -> tuple[list[Point], float] | None:
    """From the middle of one wide bar to that of the other, and the modules between them."""
    bars = _wide_bars(cv2.threshold(search, 127, 255, cv2.THRESH_BINARY_INV)[1])
    left = [bar for bar in bars if bar.middle < search.shape[1] / 2]
    if not 0 < len(left) < len(bars):
        return None
    start, stop = bars[len(left) - 1 : len(left) + 1]
    modules = _BAR_MODULES * (stop.middle - start.middle) / ((start.width + stop.width) / 2)
    is_possible = _MODULES_BETWEEN[0] < modules < _MODULES_BETWEEN[1]
    return ([start.top, stop.top, stop.bottom, start.bottom], modules) if is_possible else None


def _wide_bars(ink: Gray) -> list[_Bar]:
    """From left to right, those that cross the picture's middle and end within it."""
    height, width = ink.shape
    tall = cv2.morphologyEx(ink, cv2.MORPH_OPEN, np.ones((int(_LEAST_HEIGHT * height) | 1, 3), np.uint8))
    bars = []
    for contour in cv2.findContours(tall, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]:
        _, top, _, length = cv2.boundingRect(contour)
        moments = cv2.moments(contour)
        area = moments["m00"]
        if 0 < top < height / 2 < top + length < height and 0 < area < length * _MOST_WIDTH * width:
            x, y = moments["m10"] / area + 0.5, moments["m01"] / area + 0.5
            slope = moments["mu11"] / moments["mu02"]
            upper, lower = ((x + slope * (end - y), end) for end in (top, top + length))
            bars.append(_Bar(x, area / length + 1, upper, lower))
    widest = max((bar.width for bar in bars), default=0)
    return sorted(bar for bar in bars if bar.width > _LEAST_WIDTH * widest)
