"""What each cell of the `tiny` network should say about a picture."""

from enum import IntEnum
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tools.training.localizers.pictures import Outline

CELL = 16
NEAREST, USUAL, FARTHEST = 16, 56, 200
"""A distance d is learnt as log((min(d, FARTHEST) + NEAREST) / USUAL); cpp/locate/votes.cpp undoes that."""
_QUARTER_TURNS = 1j ** np.arange(4)
_LARGEST_SIDE = 420  # Larger codes are left to the next, coarser pass.


class Target(IntEnum):
    CODE = 0
    WEIGHT = 1
    BARRED = 2
    MATRIX = 3
    COS = 4
    SIN = 5
    DISTANCES = 6
    """Four: to the side ahead, and on clockwise."""
    COUNT = 10


def _cross(a: Any, b: Any) -> Any:
    return (np.conj(a) * b).imag


def cell_targets(outlines: list[Outline], width: int, height: int) -> NDArray[Any]:
    """Rows × columns × `Target`, for the cells that cover a picture."""
    y, x = np.mgrid[: -(-height // CELL), : -(-width // CELL)]
    centres = (x + 0.5 + 1j * (y + 0.5)) * CELL
    targets = np.zeros((*centres.shape, Target.COUNT), np.float32)
    targets[..., Target.WEIGHT] = 1
    deepest = np.full(centres.shape, -4.0)
    for outline in outlines:
        part, shown = outline.visible_part(width, height)
        if shown == 0:
            continue
        corners = (part if outline.barred else outline.corners) @ (1, 1j)
        starts = np.roll(corners, -1)  # Of the side ahead, and so on.
        sides = np.roll(starts, -1) - starts
        lengths = abs(sides)
        if lengths.min() < 1:
            continue
        ahead = (sides[0] - sides[2]) / 1j if outline.barred else (sides / _QUARTER_TURNS).sum() / 1j
        ahead /= abs(ahead)
        inside = _cross(sides / lengths, centres[..., None] - starts)
        # Even the thinnest code has to own some cells.
        depth = inside.min(-1) + max(1, 10 - lengths.min() / 2)
        owned = depth > deepest
        deepest[owned] = depth[owned]
        slant = np.maximum(_cross(ahead * _QUARTER_TURNS, sides / lengths), 0.3)
        distances = (inside[owned] / slant).clip(-10, FARTHEST)
        code = (0.5 + depth[owned] / 8).clip(0, 1)
        weight = np.clip((16 / max(code.sum(), 1)) ** 0.5, 0.4, 2.5) * (1 if outline.barred else 1.4)
        if (outline.has_rows or not outline.barred) and lengths.max() > 2 * lengths.min():
            weight *= 2  # Else lines of print, which are far more common, outvote these low codes.
        if shown < 0.4 or lengths.min() > _LARGEST_SIDE:
            weight = 0
        cells = np.empty((len(code), Target.COUNT), np.float32)
        cells[:, Target.CODE] = code
        cells[:, 1 : Target.DISTANCES] = (
            weight,
            outline.barred,
            outline.kind == "matrix",
            ahead.real,
            ahead.imag,
        )
        cells[:, Target.DISTANCES :] = np.log((distances + NEAREST) / USUAL)
        targets[owned] = cells
    return targets
