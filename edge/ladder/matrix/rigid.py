"""Measuring a flat symbol from its four sides, where its modules are too unclear for a lattice to follow."""

from collections.abc import Iterator
from functools import cache, lru_cache
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from edge.frames import Gray
from edge.geometry import Points, Quad, pairs, rectangle, transform, warp
from edge.ladder.matrix.grid import MeasuredSymbol, placed_symbol
from edge.ladder.matrix.patterns import DATA_MATRIX_SIZES, L_SHAPED, THREE_SQUARES, fixed_pattern
from edge.ladder.matrix.view import View
from edge.native import core

_SLOPES = np.linspace(-0.16, 0.16, 17)  # Of a side in a roughly upright sample.
_REACH = 0.3  # Of the sample; a side lies no farther from its border.
_PIECES = 12  # Along a side; within each, a slope shifts it by about a pixel at most.
_STEP = np.array([-1.3] * 3 + [1] * 3, np.float32)  # Pixels of paper, then of ink, about a module each.
_PITCHES = 2.2, 9  # Pixels a module, between which the networks draw.
_TIMING_WEIGHT = 2.5  # Times that of a finder's module, since only timing tells one size from the next.
_WAYS = (1, 1), (-1, 1), (1, -1), (-1, -1)  # The directions of the arms, across and down.
_MOST_STRETCH = 1.5  # Of a module's sides in the sample.


def measure_rigid(clean: View) -> MeasuredSymbol | None:
    """The size and the way up that agree best with the fixed patterns, for a dark symbol on white."""
    corners = _outline(clean.picture)
    if not cv2.isContourConvex(corners) or Quad(corners).area < 1:
        return None
    width, height = map(round, Quad(corners).size)
    to_picture = cv2.getPerspectiveTransform(rectangle(0, 0, width, height), corners)
    paper = warp(clean.picture, to_picture, (width, height), cv2.INTER_LINEAR, 255)
    ink = 1 - paper / np.float32(127.5)
    guesses = [
        (match, way, format, columns, rows)
        for format, columns, rows in _sizes(width, height)
        for way, match in enumerate(
            (_templates(format, rows, columns) @ cv2.resize(ink, (columns, rows)).ravel()).tolist()
        )
    ]
    if not guesses:
        return None
    match, way, format, columns, rows = max(guesses)
    step_x, step_y = _WAYS[way]
    x, y = (columns - 1) * (step_x < 0), (rows - 1) * (step_y < 0)
    to_picture = to_picture * (width / columns, height / rows, 1)
    modules = 1 - warp(clean.picture, to_picture, (columns, rows), cv2.INTER_LINEAR, 255) / np.float32(127.5)
    placement = format == THREE_SQUARES, False, x, y, step_x, step_y, columns, rows, match
    return placed_symbol(
        modules, placement, lambda *places: clean.in_frame(transform(pairs(*places), to_picture))
    )


@cache
def _templates(format: str, rows: int, columns: int) -> NDArray[Any]:
    """For each way, the weights of the modules whose sum with their ink is the match."""
    pattern = fixed_pattern(format, rows, columns)
    signs = np.where(pattern == core.UNFIXED, 0, np.where(pattern, -1, 1)).astype(np.float32)
    if format == L_SHAPED:
        signs[0] *= _TIMING_WEIGHT
        signs[1:, -1] *= _TIMING_WEIGHT
        signs = signs[::-1]  # The corner between the arms comes first.
    else:
        signs[6, 8:-8] *= _TIMING_WEIGHT
        signs[8:-8, 6] *= _TIMING_WEIGHT
    return np.array([signs[::step_y, ::step_x].ravel() for step_x, step_y in _WAYS]) / abs(signs).sum()


def _sizes(width: int, height: int) -> Iterator[tuple[str, int, int]]:
    sizes = [(THREE_SQUARES, side, side) for side in range(21, 178, 4)]
    sizes += [
        (L_SHAPED, long, short) if width > height else (L_SHAPED, short, long)
        for long, short in DATA_MATRIX_SIZES.tolist()
    ]
    for format, columns, rows in sizes:
        narrow, wide = sorted((width / columns, height / rows))
        if _PITCHES[0] < narrow and wide < min(_PITCHES[1], _MOST_STRETCH * narrow):
            yield format, columns, rows


def _outline(picture: Gray) -> Points:
    """Where the four straight lines meet at which the ink begins."""
    height, width = picture.shape
    lines = []
    for turned, to_turned in (
        (picture, ((1, 0, 0), (0, 1, 0))),
        (picture.T[::-1], ((0, 1, 0), (-1, 0, width))),
        (picture[::-1], ((1, 0, 0), (0, -1, height))),
        (picture.T, ((0, 1, 0), (1, 0, 0))),
    ):
        lines.append(_top_side(turned) @ np.vstack([to_turned, (0, 0, 1)]))
    meetings = np.cross(np.roll(lines, 1, 0), lines)
    return (meetings[:, :2] / meetings[:, 2:]).astype(np.float32)


def _top_side(picture: Gray) -> NDArray[Any]:
    """The line a·x + b·y + c = 0 below which ink begins."""
    height, width = picture.shape
    strip = np.ascontiguousarray(picture[: int(_REACH * height) + len(_STEP)])
    ink = 255 - cv2.resize(strip, (_PIECES, len(strip)), interpolation=cv2.INTER_AREA)
    ink = cv2.copyMakeBorder(ink, len(_STEP), 0, 0, 0, cv2.BORDER_CONSTANT)
    steps = cv2.filter2D(ink, cv2.CV_32F, _STEP[:, None], borderType=cv2.BORDER_REPLICATE)
    offsets, x, y = _lines(width, len(strip))
    scores = cv2.remap(steps, x, y, cv2.INTER_LINEAR).sum(0)
    offset, slope = divmod(int(scores.argmax()), len(_SLOPES))
    return np.array((_SLOPES[slope], -1, offsets[offset] - _SLOPES[slope] * width / 2))


@lru_cache(16)
def _lines(width: int, height: int) -> tuple[NDArray[Any], NDArray[Any], NDArray[Any]]:
    """The offsets of the lines to try, and for each piece and line its place among `_top_side`'s steps."""
    offsets = np.arange(-2, height - len(_STEP) / 2, 0.5)
    middles = ((np.arange(_PIECES) + 0.5) / _PIECES - 0.5) * width
    y = (len(_STEP) + offsets[:, None] + middles[:, None, None] * _SLOPES).reshape(_PIECES, -1)
    return offsets, np.indices(y.shape, np.float32)[0], y.astype(np.float32)
