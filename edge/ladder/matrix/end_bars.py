"""The rung for dense PDF417, whose many rows need an outline that is right to within a row.

The wide bars of its start and stop patterns give that outline, since they run its whole height.
"""

import cmath
from collections.abc import Iterator

import cv2
import numpy as np

from edge.frames import Gray
from edge.geometry import Quad
from edge.ladder.climb import Turns
from edge.ladder.matrix.decide import ROWS
from edge.ladder.matrix.state import MatrixState
from edge.ladder.matrix.upright import decode_sample
from edge.ladder.matrix.view import View
from edge.ladder.steps import STRIP_PIXELS_A_STEP
from edge.restore.tones import standardize

_LEAST_LENGTH = 100  # Pixels; the shortest PDF417 has 86 modules.
_PATCH = 48  # Pixels a side, in which the bars' direction is measured.
_COHERENCE = (
    0.2,
    0.9,
)  # Of the edges' directions: 0 among squares, about 0.5 in PDF417 and 1 in a linear code.
_SURROUNDINGS = 1.5  # Times the region's length and height, as it may miss the ends.
_SEARCH_SIZE = 640, 128  # Pixels at most; a wide bar is still five across.
_LEAST_HEIGHT = 0.2  # Of the search picture; no bar among the rows is so high.
_LEAST_WIDTH = 0.6  # Of the widest bar. The others that run through have three modules at most.
_BAR_MODULES = 7.5  # Eight in the start pattern and seven in the stop.
_BEYOND = 19  # Modules from a wide bar's middle to past the end of its pattern and some quiet zone.
_PITCH = 3  # Pixels a module, for the decoder.
_MOST_HEIGHT = 360  # Pixels; four for each of 90 rows.


def may_have_end_bars(climb: MatrixState) -> bool:
    return max(climb.region.size) > _LEAST_LENGTH and not climb.lattices.symbol


def between_end_bars(climb: MatrixState) -> Turns:
    if not (across := _across_bars(climb.region)):
        return
    offsets = (climb.region.quad.points @ (1, 1j) - climb.region.quad.centre) / across
    length, height = (_SURROUNDINGS * float(np.ptp(each)) for each in (offsets.real, offsets.imag))
    around = climb.region.outlined(
        Quad.from_axes(climb.region.quad.centre, length * across, 1j * height * across)
    )
    search = around.upright(min(round(length), _SEARCH_SIZE[0]), min(round(height), _SEARCH_SIZE[1]), 0, 0)
    climb.spend(search.picture.size / STRIP_PIXELS_A_STEP)
    climb.show(search.picture)
    for quad, modules in _outlines(search):
        pitch = _PITCH if climb.restore == "auto" else min(_PITCH, quad.size[0] / modules)
        width, height = pitch * modules, min(2 * quad.size[1], _MOST_HEIGHT)
        margins = pitch * _BEYOND, 0.04 * height + 2
        size = round(width + 2 * margins[0]), round(height + 2 * margins[1])
        sample = climb.region.outlined(quad).upright(*size, *margins)
        yield decode_sample(climb, sample.redrawn(standardize), ROWS)


def _across_bars(region: View) -> complex | None:
    """The direction in which most edges are met, if the edges are those of rows of bars."""
    side = max(min(_PATCH, min(region.size)), min(region.size) / 4, max(region.size) / 10)
    patch, _ = Quad.from_axes(region.quad.centre, side, side * 1j).resample(
        region.picture, (_PATCH, _PATCH), (0, 0)
    )
    x, y = (cv2.Scharr(patch, cv2.CV_32F, *order)[1:-1, 1:-1].ravel() for order in ((1, 0), (0, 1)))
    lean = complex(x @ x - y @ y, 2 * (x @ y)) / (float(x @ x + y @ y) + 1)
    return cmath.rect(1, cmath.phase(lean) / 2) if _COHERENCE[0] < abs(lean) < _COHERENCE[1] else None


def _outlines(search: View) -> Iterator[tuple[Quad, float]]:
    """From the middle of one wide bar to that of the other, in the frame, and the modules between them."""
    ink = cv2.compare(standardize(search.picture), 128, cv2.CMP_LT)  # type: ignore[call-overload]
    for bars in map(_wide_bars, (ink, ~ink)):
        middle = ink.shape[1] / 2
        left, right = [bar for bar in bars if bar[0] < middle], [bar for bar in bars if bar[0] > middle]
        if left and right:
            (start, start_width, start_ends), (stop, stop_width, stop_ends) = left[-1], right[0]
            corners = search.in_frame([start_ends[0], stop_ends[0], stop_ends[1], start_ends[1]])
            modules = _BAR_MODULES * (stop - start) / ((start_width + stop_width) / 2)
            if 2 * _BEYOND < modules < 700:
                yield Quad(corners), modules


def _wide_bars(ink: Gray) -> list[tuple[float, float, list[tuple[float, float]]]]:
    """From left to right: the middle, the width and both ends of each that crosses the picture's middle."""
    height, width = ink.shape
    tall = cv2.morphologyEx(ink, cv2.MORPH_OPEN, np.ones((int(_LEAST_HEIGHT * height) | 1, 3), np.uint8))
    bars = []
    for contour in cv2.findContours(tall, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]:
        _, top, _, length = cv2.boundingRect(contour)
        moments = cv2.moments(contour)
        if (
            0 < top < height / 2 < top + length < height
            and (area := moments["m00"])
            and area < length * width / 8
        ):
            x, y = moments["m10"] / area + 0.5, moments["m01"] / area + 0.5
            slope = moments["mu11"] / moments["mu02"]
            bars.append(
                (x, area / length + 1, [(x + slope * (end - y), float(end)) for end in (top, top + length)])
            )
    widest = max((bar[1] for bar in bars), default=0)
    return sorted(bar for bar in bars if bar[1] > _LEAST_WIDTH * widest)
