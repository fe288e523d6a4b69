"""The rule that matches regions to labelled codes."""

from collections.abc import Sequence
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from edge.geometry import Point
from edge.results import Region
from tools.evaluation.data.codes import Code

Outline = Sequence[Point]


def upright_boxes(outlines: Sequence[Outline]) -> NDArray[Any]:
    """A row of left, top, right and bottom for each outline."""
    return np.array([(*np.min(points, 0), *np.max(points, 0)) for points in outlines], float).reshape(-1, 4)


def box_ious(first: NDArray[Any], second: NDArray[Any]) -> NDArray[Any]:
    """Intersection over union of every pair, a row for each box of `first`."""
    sides = np.minimum(first[:, None, 2:], second[:, 2:]) - np.maximum(first[:, None, :2], second[:, :2])
    shared = sides.clip(0).prod(2)
    areas = [(boxes[:, 2:] - boxes[:, :2]).prod(1) for boxes in (first, second)]
    return shared / np.maximum(areas[0][:, None] + areas[1] - shared, 1e-9)


def match_rows(ious: NDArray[Any], least_iou: float) -> list[tuple[int, int]]:
    """As COCO matches: each row in turn takes the free column that it overlaps most."""
    free = np.where(ious >= least_iou - 1e-9, ious, 0)
    pairs = []
    for row in np.flatnonzero(free.any(1)):
        column = free[row].argmax()
        if free[row, column] > 0:
            pairs.append((int(row), int(column)))
            free[:, column] = 0
    return pairs


def match_regions(
    regions: Sequence[Region], codes: Sequence[Code], least_iou: float = 0.5, same_kind: bool = False
) -> list[tuple[int, int]]:
    """Pairs of a region's index and a code's, one to one. Regions must come best first."""
    return match_rows(region_ious(regions, codes, same_kind), least_iou)


def region_ious(regions: Sequence[Region], codes: Sequence[Code], same_kind: bool = False) -> NDArray[Any]:
    ious = box_ious(
        upright_boxes([region.corners for region in regions]),
        upright_boxes([code.polygon or [(0, 0)] for code in codes]),
    )
    if same_kind:
        ious *= np.array([region.kind for region in regions], str)[:, None] == np.array(
            [code.kind for code in codes], str
        )
    return ious


def precision_recall_f1(matched: float, found: float, labelled: float) -> tuple[float, float, float]:
    return matched / (found or 1), matched / (labelled or 1), 2 * matched / (found + labelled or 1)


def pixel_counts(
    found: Sequence[Outline], labelled: Sequence[Outline], shape: tuple[int, ...]
) -> tuple[int, int, int]:
    """Pixels in both, in a region, and in a code: what the pixel-wise F-measure is made of."""
    in_found, in_labelled = _mask(found, shape), _mask(labelled, shape)
    return cv2.countNonZero(in_found & in_labelled), cv2.countNonZero(in_found), cv2.countNonZero(in_labelled)


def _mask(outlines: Sequence[Outline], shape: tuple[int, ...]) -> NDArray[Any]:
    mask = np.zeros(shape, np.uint8)
    for outline in outlines:
        # OpenCV fills both ends of a span, so the outline moves in to the centres of its outer pixels.
        points = np.array(outline, float)
        points += 0.5 * np.sign(points.mean(0) - points) - 0.5
        cv2.fillPoly(mask, [np.rint(points).astype(np.int32)], (1,))
    return mask


def is_located(code: Code, regions: Sequence[Region]) -> bool | None:
    """Whether the regions cover half of the code. None where the label cannot tell."""
    if code.polygon is None:
        return None if regions else False
    hull = cv2.convexHull(np.array(code.polygon, np.float32))
    covered = sum(
        cv2.intersectConvexConvex(hull, cv2.convexHull(np.array(region.corners, np.float32)))[0]
        for region in regions
    )
    return covered >= cv2.contourArea(hull) / 2
