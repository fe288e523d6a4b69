"""Zamberletti et al. (2013): a network finds the bars' angle in the Hough transform. BarBeR, section 4.3.

An edge votes only within 4° of its own direction, in steps of 2°, which takes a twentieth of the time of the
full transform. The network has one hidden layer and maps cells of 3 angles by 61 distances. The segments at
its angle are projected along and across the bars, and each pair of peaks that holds segments is a box.
"""

from dataclasses import dataclass
from operator import attrgetter
from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from edge.frames import Gray, shrink
from edge.geometry import as_corners
from edge.locate import MAX_REGIONS, Localizer
from edge.locate.parameters import parse_parameters
from edge.locate.published.edges import canny
from edge.locate.published.hough import find_segments
from edge.locate.published.trained.blocks import load_model
from edge.results import Located, Region
from edge.schema import between
from edge.settings import Settings

ANGLES = 90
CELL_ANGLES, CELL_DISTANCES = 3, 61
_DEGREES = 180 // ANGLES
_SPREAD = np.arange(-2, 3, dtype=np.int32)[:, None]
_COS, _SIN = (part(np.radians(np.arange(ANGLES, dtype=np.float32) * _DEGREES)) for part in (np.cos, np.sin))


@dataclass(frozen=True)
class Parameters:
    model: str = ""
    """The path of a model of your own."""
    tolerance: float = between(0.5, 45, 5)
    """Degrees between a segment and the bars."""
    min_length: int = between(2, 2000, 10)
    min_lines: int = between(1, 1000, 4)
    smoothing: int = between(1, 500, 25)
    """Of the two histograms, in pixels."""
    floor: float = between(0.01, 1, 0.15)
    """Bins below this share of the highest are dropped."""


class Edges(NamedTuple):
    x: NDArray[Any]
    y: NDArray[Any]
    degrees: NDArray[Any]
    """Of the gradient."""


def find_edges(frame: Gray) -> Edges:
    dx, dy = (cv2.Sobel(frame, cv2.CV_16S, *order) for order in ((1, 0), (0, 1)))
    places = np.flatnonzero(canny(dx, dy, 50, 110) > 0)
    y, x = np.divmod(places.astype(np.int32), frame.shape[1])
    return Edges(x, y, np.degrees(np.arctan2(dy.ravel()[places], dx.ravel()[places], dtype=np.float32)))


def accumulator_cells(edges: Edges, shape: tuple[int, ...]) -> NDArray[Any]:
    """The votes, as rows × columns × cell, with distances measured from the frame's centre."""
    columns = int(max(shape) * 2**0.5) // CELL_DISTANCES + 1
    distances = columns * CELL_DISTANCES
    angles = (np.rint(edges.degrees / _DEGREES).astype(np.int32) + _SPREAD) % ANGLES
    x, y = (edges.x - shape[1] // 2).astype(np.float32), (edges.y - shape[0] // 2).astype(np.float32)
    bins = (
        (x * _COS.take(angles) + y * _SIN.take(angles) + distances / 2)
        .astype(np.int32)
        .clip(0, distances - 1)
    )
    votes = np.bincount((angles * distances + bins).ravel(), minlength=ANGLES * distances).astype(np.float32)
    cells = votes.reshape(-1, CELL_ANGLES, columns, CELL_DISTANCES).transpose(0, 2, 1, 3)
    return cells.reshape(-1, columns, CELL_ANGLES * CELL_DISTANCES)


def network_input(cells: NDArray[Any]) -> NDArray[Any]:
    return np.sqrt(np.minimum(cells, 144)) / 4


def lines_by_angle(logits: NDArray[Any]) -> NDArray[Any]:
    """How many of the lines at each angle the network takes for bars."""
    beliefs = 1 / (1 + np.exp(-logits.clip(-20, 20)))
    return beliefs.reshape(len(beliefs), -1, CELL_ANGLES, CELL_DISTANCES).sum((1, 3)).ravel()


def _peaks(histogram: NDArray[Any], chosen: Parameters) -> NDArray[Any]:
    """Where each stretch of high bins starts and ends."""
    smooth = cv2.blur(histogram[None], (chosen.smoothing, 1), borderType=cv2.BORDER_CONSTANT)[0]
    high = smooth > chosen.floor * smooth.max()
    return np.flatnonzero(np.diff(high, prepend=False, append=False)).reshape(-1, 2)


def _boxes(segments: NDArray[Any], degrees: float, chosen: Parameters) -> list[tuple[NDArray[Any], float]]:
    """Corners and score of the boxes around segments whose normal is `degrees`."""
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    axes = np.array([(cos, sin), (-sin, cos)])
    upright = segments @ axes.T
    origin = upright.min((0, 1)) - chosen.smoothing
    upright -= origin
    across, (tops, bottoms) = upright[..., 0].mean(1).astype(int), np.sort(upright[..., 1]).astype(int).T
    size = int(upright.max()) + chosen.smoothing + 1
    columns = np.bincount(across, bottoms - tops, size).astype(np.float32)
    boxes = []
    for left, right in _peaks(columns, chosen):
        among = (left <= across) & (across < right)
        rows = np.cumsum(np.bincount(tops[among], None, size) - np.bincount(bottoms[among], None, size))
        for top, bottom in _peaks(rows.astype(np.float32), chosen):
            lines = rows[top:bottom].mean()
            if lines >= chosen.min_lines:
                corners = np.array([(left, top), (right, top), (right, bottom), (left, bottom)]) + origin
                boxes.append((corners @ axes, float(lines / (lines + 20))))
    return boxes


def create(settings: Settings) -> Localizer:
    chosen = parse_parameters(Parameters, settings)
    model = load_model("zamberletti", chosen.model, settings.threads)

    def locate(frame: Gray) -> Located:
        seen = shrink(frame, settings.size or 640, settings.threads)
        edges = find_edges(seen)
        (logits,) = model.run(network_input(accumulator_cells(edges, seen.shape))[None])
        normal = int(lines_by_angle(logits[0]).argmax()) * _DEGREES
        marks = np.zeros(seen.shape, np.uint8)
        # Sobel's angle is noisy.
        near = abs((edges.degrees - normal + 90) % 180 - 90) <= chosen.tolerance + 15
        marks[edges.y[near], edges.x[near]] = 255
        segments, directions = find_segments(marks, chosen.min_length, 1)
        errors = (directions - normal) % 180 - 90
        parallel = abs(errors) <= chosen.tolerance
        if parallel.sum() < chosen.min_lines:
            return Located([], [])
        scale = np.divide(frame.shape, seen.shape)[::-1]
        boxes = _boxes(segments[parallel], normal + float(np.median(errors[parallel])), chosen)
        regions = [Region(as_corners(corners * scale), "linear", score) for corners, score in boxes]
        return Located(sorted(regions, key=attrgetter("score"), reverse=True)[:MAX_REGIONS], [])

    return locate
