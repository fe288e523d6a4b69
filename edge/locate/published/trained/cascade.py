"""Boosted LBP cascades on whole matrix codes and on finder patterns in threes: chapter 5 of Bodnár's thesis.

The thesis trains upright codes and advises a second classifier at 45°. Here one classifier learns every
rotation, in a window of 24 pixels in place of 32, and the scales are 1.2 apart in place of 1.1.
Three finder patterns are a code within the 23% tolerance of its section 5.2.2.
"""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import cv2
import numpy as np
from numpy.typing import NDArray

from edge.frames import Gray
from edge.locate.maps import HeatMap, MapLocalizer
from edge.locate.parameters import parse_parameters
from edge.locate.published.drawing import CELL, empty_map
from edge.locate.published.trained.boosted import WINDOW, Cascade, lbp_planes, pyramid
from edge.schema import between
from edge.settings import Settings
from edge.tflite import MODELS

OBJECT_SIDE = {"whole": 16, "finders": 11}
"""In the window's pixels. The rest leaves room for any rotation, and shows the surroundings."""
_TOLERANCE = 0.23
_MOST_WINDOWS = 4000
_MOST_FINDERS = 150  # Grouping in threes takes the cube of this.


@dataclass(frozen=True)
class Parameters:
    target: Literal["whole", "finders", "both"] = "both"
    models: str = ""
    """A folder with cascades of your own."""
    first_scale: float = between(1, 100, 1.6)
    scale_factor: float = between(1.02, 2, 1.2)
    min_neighbours: int = between(1, 100, 3)
    """Overlapping windows that make one find."""


def _grouped(windows: NDArray[Any], least: int) -> NDArray[Any]:
    """Rows of x, y, side and count: the mean of each group of windows, the largest group first."""
    left = windows[:: len(windows) // _MOST_WINDOWS + 1]
    groups = []
    while len(left):
        seed = left[0]
        for _ in range(2):  # The first window is at the group's edge, so the second pass recentres.
            near = (abs(left - seed) <= 0.35 * seed[2]).all(1)
            seed = left[near].mean(0)
        if near.sum() >= least:
            groups.append((*seed, near.sum()))
        near[0] = True
        left = left[~near]
    return np.array(sorted(groups, key=lambda group: -group[3])).reshape(-1, 4)


def _triplets(finders: NDArray[Any]) -> list[tuple[NDArray[Any], float]]:
    """The corners and support of each code, the squarest first. A finder pattern is used once."""
    finders = finders[:_MOST_FINDERS]
    centres, sides = finders[:, 0] + 1j * finders[:, 1], finders[:, 2]
    arms = centres - centres[:, None]
    reach, ratio = abs(arms) / sides[:, None], sides / sides[:, None]
    linked = (reach > 1.6) & (reach < 18) & (ratio > 0.7) & (ratio < 1.43)
    corner, right, down = np.nonzero(linked[:, :, None] & linked[:, None, :])
    skew = np.log(arms[corner, down] / (1j * arms[corner, right]))  # Of the lengths, and of the angle.
    fits = (abs(skew.real) < np.log(1 + _TOLERANCE)) & (abs(skew.imag) < _TOLERANCE * np.pi / 2)
    # Among equally square ones, the nearest are one code's and the others span several codes.
    order = np.argsort((abs(skew) + 0.05 * reach[corner, right])[fits])
    codes = []
    used: set[int] = set()
    for three in np.column_stack([corner, right, down])[fits][order].tolist():
        if used.isdisjoint(three):
            used.update(three)
            a, b, c = centres[three]
            u, v = (arm / abs(arm) * sides[three].mean() / 2 for arm in (b - a, c - a))
            corners = np.array([a - u - v, b + u - v, b + c - a + u + v, c - u + v])
            codes.append((np.column_stack([corners.real, corners.imag]), finders[three, 3].sum()))
    return codes


def _heat(support: float) -> tuple[int]:
    return (round(128 + 127 * support / (support + 10)),)


def create(settings: Settings) -> MapLocalizer:
    chosen = parse_parameters(Parameters, settings)
    folder = Path(chosen.models).expanduser() if chosen.models else MODELS
    targets = [target for target in OBJECT_SIDE if chosen.target in (target, "both")]
    cascades = {target: Cascade.load(folder / f"cascade-{target}.npz") for target in targets}

    def maps(frame: Gray) -> list[HeatMap]:
        windows = {target: [np.empty((0, 3))] for target in OBJECT_SIDE}
        for level, scale in pyramid(frame, chosen.first_scale, chosen.scale_factor):
            planes = lbp_planes(level)
            for target, cascade in cascades.items():
                centres = (cascade.windows(planes) + WINDOW / 2) * scale
                windows[target].append(np.insert(centres, 2, OBJECT_SIDE[target] * scale.mean(), 1))
        whole, finders = (_grouped(np.concatenate(each), chosen.min_neighbours) for each in windows.values())
        heat = empty_map(frame)
        outlines = _triplets(finders)
        for corners, support in outlines:
            cv2.fillConvexPoly(heat, np.rint(corners / CELL - 0.5).astype(np.int32), _heat(support))
        for x, y, side, support in whole:
            centre = int(x / CELL), int(y / CELL)
            if not heat[centre[::-1]]:
                # A window tells no angle. This disk has the square's spread, so the shared step restores it.
                cv2.circle(heat, centre, round(side / 3**0.5 / CELL), _heat(support), cv2.FILLED)
        return [HeatMap(heat, "matrix", CELL)]

    return MapLocalizer(maps, settings)
