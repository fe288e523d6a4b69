"""Tekin and Coughlan's BLaDE (2012): scan lines at the angles where opposite gradients both vote.

The BarBeR paper (section 4) only names it, so the details are ours. A cell whose gradient directions have
little entropy votes for its direction with the lesser count of its rising and its falling edges, which a lone
edge cannot do. The frame is scanned at each peak of the votes, within the cells that agree with it. BLaDE
stops at the best line; here the lines are merged into regions.
"""

from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from edge.frames import Gray
from edge.locate.maps import HeatMap, MapLocalizer
from edge.locate.parameters import parse_parameters
from edge.locate.published.drawing import CELL, draw_segments, empty_map
from edge.locate.published.sweeps import Sweep, side_by_side, slopes_of
from edge.schema import between
from edge.settings import Settings

_BINS = 18  # In half a turn.
_ROW_STEP = 3  # Every third row gives a cell enough votes.


@dataclass(frozen=True)
class Parameters:
    cell: int = between(6, 128, 16)
    contrast: int = between(1, 255, 10)
    """The least change of an edge over two pixels."""
    max_entropy: float = between(0, 3, 1.5)
    """Of a cell's 18 directions, in nats."""
    directions: int = between(1, _BINS, 4)
    """At most this many peaks are scanned."""
    step: int = between(1, 200, 6)
    max_gap: int = between(2, 500, 24)
    min_edges: int = between(2, 500, 20)
    min_score: float = between(0, 1, 0.3)


def _cell_votes(frame: Gray, chosen: Parameters) -> tuple[NDArray[Any], NDArray[Any]]:
    """Each cell's direction, as a bin, and its vote."""
    dx, dy = (np.ascontiguousarray(part[::_ROW_STEP]) for part in cv2.spatialGradient(frame))
    strong = np.flatnonzero(abs(dx) + abs(dy) >= 4 * chosen.contrast)  # Sobel's gain is 4.
    y, x = np.divmod(strong.astype(np.int32), frame.shape[1])
    turns = np.arctan2(dy.ravel()[strong], dx.ravel()[strong], dtype=np.float32) * (_BINS / np.pi)
    bins = (turns + (2 * _BINS + 0.5)).astype(np.int32) % (2 * _BINS)
    rows, columns = (-(-side // chosen.cell) for side in frame.shape)
    places = (bins * rows + y * _ROW_STEP // chosen.cell) * columns + x // chosen.cell
    counts = np.bincount(places, minlength=2 * _BINS * rows * columns).astype(np.float32)
    rising, falling = counts.reshape(2, _BINS, rows, columns)
    shares = (rising + falling) / (rising.sum(0) + falling.sum(0) + 1e-3)
    entropy = -(shares * np.log(shares + 1e-6)).sum(0)
    paired = np.minimum(rising, falling)
    return paired.argmax(0), paired.max(0) * (entropy <= chosen.max_entropy)


def create(settings: Settings) -> MapLocalizer:
    chosen = parse_parameters(Parameters, settings)

    def maps(frame: Gray) -> list[HeatMap]:
        heat = empty_map(frame)
        if min(frame.shape) >= 3:
            directions, votes = _cell_votes(frame, chosen)
            totals = np.bincount(directions.ravel(), votes.ravel(), _BINS)
            peaks = totals * (totals >= np.roll(totals, 1)) * (totals > np.roll(totals, -1))
            for peak in np.argsort(-peaks)[: min(chosen.directions, (peaks >= chosen.min_edges).sum())]:
                agreeing = (votes > 0) & ((directions - peak + 1) % _BINS <= 2)
                sweep = Sweep(frame.shape, peak * 180 / _BINS, chosen.step)
                # A cell at a code's end also holds other things, so the mask reaches one cell further.
                near = sweep.sample(
                    cv2.dilate(agreeing.astype(np.uint8), np.ones((3, 3), np.uint8)), chosen.cell
                )
                slopes = slopes_of(sweep.sample(frame)) * near
                busy = sweep.busy_stretches(slopes, chosen.contrast, chosen.max_gap, chosen.min_edges)
                heat |= draw_segments(frame, side_by_side(busy, 1.5 * chosen.step), chosen.step)
        return [HeatMap(heat, "linear", CELL, min_score=chosen.min_score)]

    return MapLocalizer(maps, settings)
