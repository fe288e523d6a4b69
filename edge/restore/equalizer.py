"""Learning from a symbol's own picture what one module looks like, and so telling its modules apart.

A module spills into its neighbours, through blur or as the shadow of a peened dot. Most of a first reading is
right, so least squares finds that spill. Each module is then judged by all the tones that it reaches, less
what its neighbours explain. Receivers treat echoes on a line in the same way.
"""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from edge.frames import Gray
from edge.native import core

_CERTAIN = 9.0  # Half the log-odds of a module of the fixed patterns.
_FIRST_BELIEF = 1.5  # The same for a clear module of the first reading, at the start,
_KEPT_BELIEF = 0.45  # and in later rounds.
_TRUST = 0.5  # In the tones' verdict, since neighbouring errors are not independent.
_DAMPING = 0.5  # Of the last round's belief; with less, neighbours flip together for ever.
_RIDGE = 1.0, 15.0  # In modules' worth of data: draws the spill to 0, and its change across the symbol.
_NOISE_FLOOR = 0.15  # Of the mean noise; keeps smooth, enlarged pictures from seeming noiseless.


def equalize(sample: Gray, ink: NDArray[Any], pattern: Gray) -> Iterator[NDArray[Any]]:
    """Ever better readings than `ink`. The sample shows just the symbol, at a few whole pixels a module."""
    rows, columns = ink.shape
    fine = len(sample) // rows
    tones = sample.reshape(rows, fine, columns, fine).swapaxes(1, 2).reshape(ink.size, -1).astype(np.float32)
    tones -= tones.mean()
    around, trends = _neighbourhoods(rows, columns)
    is_data = pattern == core.UNFIXED
    fixed = np.where(pattern, -_CERTAIN, _CERTAIN)
    belief, prior = (
        _framed(np.where(is_data, ink.clip(-1, 1) * weight, fixed))
        for weight in (_FIRST_BELIEF, _KEPT_BELIEF)
    )
    ridge = np.diag(np.repeat(np.array(_RIDGE + _RIDGE[1:] * (trends.shape[1] - 2), np.float32), 10))
    states = np.ones((ink.size, 10), np.float32)  # Nine modules, and the ground.
    while True:
        states[:, :9] = np.tanh(belief).take(around)
        causes = (trends[:, :, None] * states[:, None]).reshape(ink.size, -1)
        spill = np.linalg.solve(causes.T @ causes + ridge, causes.T @ tones)
        unexplained = tones - causes @ spill
        noise = unexplained.T @ unexplained / ink.size
        noise += np.eye(fine**2, dtype=np.float32) * (_NOISE_FLOOR * noise.trace() / fine**2 + 1)
        spill = spill.reshape(-1, 10, fine**2)[:, :9].reshape(-1, 9 * fine**2)
        filters = (spill.reshape(-1, fine**2) @ np.linalg.inv(noise)).reshape(spill.shape)
        own, matched = ((trends @ each).reshape(ink.size, 9, -1) for each in (spill, filters))
        verdicts = np.einsum("mnt,mnt->mn", matched, unexplained[:, None] + own * states[:, :9, None])
        heard = np.bincount(around.ravel(), verdicts.ravel(), len(belief)).astype(np.float32)
        belief += (1 - _DAMPING) * (prior + _TRUST * heard - belief)
        yield belief.reshape(rows + 2, -1)[1:-1, 1:-1].copy()


def _framed(belief: NDArray[Any]) -> NDArray[Any]:
    """Flat, with a module of quiet zone."""
    return cv2.copyMakeBorder(
        belief.astype(np.float32), 1, 1, 1, 1, cv2.BORDER_CONSTANT, value=(-_CERTAIN,)
    ).ravel()


@lru_cache(8)
def _neighbourhoods(rows: int, columns: int) -> tuple[NDArray[Any], NDArray[Any]]:
    """For each module, the places of its 3×3 in the framed symbol, and smooth functions of its place.

    These let the spill change across the symbol, which also takes up an error in the outline.
    """
    y, x = np.mgrid[:rows, :columns].reshape(2, -1)
    steps = (np.arange(3)[:, None] * (columns + 2) + np.arange(3)).ravel()
    u, v = (2 * x + 1) / columns - 1, (2 * y + 1) / rows - 1
    return (y * (columns + 2) + x)[:, None] + steps, np.stack([np.ones_like(u), u, v, u * v], 1).astype(
        np.float32
    )
