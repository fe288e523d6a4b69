"""Measures on square tiles, which the methods of chapters 3 and 6 of Bodnár's thesis share.

Tiles overlap: there is one around each cell, and a cell is a third of a tile wide.
"""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from edge.formats import Kind
from edge.frames import Gray
from edge.locate.maps import HeatMap
from edge.native import core


def cell_side(tile: int) -> int:
    return max(1, round(tile / 3))


def tile_means(plane: Gray, cell: int) -> NDArray[Any]:
    """The mean of each tile, as float32. Cells that the border cuts are left out, unless all are cut."""
    rows, columns = (max(1, side // cell) for side in plane.shape)
    cells = core.shrink(plane[: rows * cell, : columns * cell], columns, rows, 1)
    return cv2.boxFilter(cells, cv2.CV_32F, (3, 3))


def heat_map(measure: NDArray[Any], kind: Kind | None, cell: int, threshold: float) -> HeatMap:
    """From a measure between 0 and 1. Lone tiles and small holes go, by the thesis's median filter."""
    heat = cv2.medianBlur((measure.clip(0, 1) * 255).astype(np.uint8), 3)
    return HeatMap(heat, kind, cell, max(1, round(255 * threshold)), min_area=500, min_score=0.2)


def find_ink(frame: Gray, tile: int, contrast: int) -> Gray:
    """255 where a pixel is darker than the tile around it by more than `contrast`, else 0."""
    return cv2.threshold(
        cv2.subtract(cv2.blur(frame, (tile, tile)), frame), contrast, 255, cv2.THRESH_BINARY
    )[1]


def stretch_contrast(frame: Gray, tile: int, least_range: int) -> Gray:
    """Each tile's darkest pixel becomes black and its brightest white. Flatter tiles stay dark."""
    window = np.ones((tile, tile), np.uint8)
    darkest = cv2.erode(frame, window)
    spread = cv2.subtract(cv2.dilate(frame, window), darkest)
    return cv2.divide(cv2.subtract(frame, darkest), np.maximum(spread, np.uint8(least_range)), scale=255)


def sample_circles(plane: Gray, cell: int, points: int) -> NDArray[Any]:
    """The pixels on each tile's inscribed circle, shaped (points, rows, columns) like `tile_means`."""
    rows, columns = (max(1, side // cell) for side in plane.shape)
    margin = 3 * cell
    padded = cv2.copyMakeBorder(plane, margin, margin, margin, margin, cv2.BORDER_REPLICATE)
    angles = np.arange(points) * (2 * np.pi / points)
    offsets = (
        np.rint(1.5 * cell * np.array([np.sin(angles), np.cos(angles)])).astype(int) + margin + cell // 2
    )
    return np.stack([padded[y::cell, x::cell][:rows, :columns] for y, x in offsets.T.tolist()])


def compare_directions(plane: Gray, cell: int, least_change: float) -> NDArray[Any]:
    """Equation 3.6: how much more a tile changes along a line than across it, from 0 to 1.

    It is the better of two pairs of directions, 0° with 90° and 45° with 135°. A mean change from pixel to
    pixel below `least_change` lowers it, since a single edge or faint noise has a direction too.
    """
    padded = cv2.copyMakeBorder(plane, 0, 1, 0, 1, cv2.BORDER_REPLICATE)
    right, below, diagonal = padded[:-1, 1:], padded[1:, :-1], padded[1:, 1:]

    def compare(first: tuple[Gray, Gray], second: tuple[Gray, Gray]) -> NDArray[Any]:
        along, across = tile_means(cv2.absdiff(*first), cell), tile_means(cv2.absdiff(*second), cell)
        return abs(along - across) / np.maximum(np.maximum(along, across), least_change)

    return np.maximum(compare((plane, right), (plane, below)), compare((plane, diagonal), (right, below)))
