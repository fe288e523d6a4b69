"""The rung for a code on a pipe, whose outer modules narrow faster than a lattice can follow."""

import math
from functools import partial

import cv2
import numpy as np

from edge.frames import Gray
from edge.ladder.climb import Turns
from edge.ladder.matrix import samples
from edge.ladder.matrix.state import MatrixState
from edge.ladder.steps import STRIP_PIXELS_A_STEP

_SIDE, _MARGIN = 160, 20  # Pixels: four a module for the usual code, and room for a rough outline.
_LEAST_SIDE = 70  # Pixels; in a smaller region the outer modules are lost anyway.
_HALF_ARC = 0.85  # Radians on each side of the code's middle. Lattices make up for 0.3 more or less.


def may_be_on_a_pipe(climb: MatrixState) -> bool:
    lattices = climb.lattices
    return (
        lattices.saw_lattice
        and not (lattices.symbol or climb.is_oblong)
        and min(climb.region.size) > _LEAST_SIDE
    )


def unrolled(climb: MatrixState) -> Turns:
    """The pipe may lie either way, but the bent side of a code looks the shorter."""
    sample = climb.region.upright(_SIDE, _SIDE, _MARGIN, _MARGIN)
    for axis in (0, 1) if climb.region.size[0] < climb.region.size[1] else (1, 0):
        flat = sample.redrawn(partial(_unroll, axis=axis))
        climb.spend(flat.picture.size / STRIP_PIXELS_A_STEP)
        climb.show(flat.picture)
        yield from climb.lattices.follow(flat, samples.USUAL_WINDOW)


def _unroll(sample: Gray, axis: int) -> Gray:
    """The outline stays where it is."""
    half, middle = _SIDE / 2 - _MARGIN, (_SIDE - 1) / 2
    straight = np.arange(_SIDE, dtype=np.float32)
    seen = middle + np.sin((straight - middle) * (_HALF_ARC / half)) * (half / math.sin(_HALF_ARC))
    x, y = np.meshgrid(straight, seen) if axis else np.meshgrid(seen, straight)
    return cv2.remap(sample, x, y, cv2.INTER_LINEAR)
