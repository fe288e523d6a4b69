"""How a label looks: a coarse stencil to find it by, and a fine fingerprint to tell it from its like."""

import math
from typing import NamedTuple

import numpy as np

from edge.formats import Kind
from edge.native import core
from edge.tracking.pixels.area import Area
from edge.tracking.pixels.footage import Footage

NEAR = 3
"""The search radius around a forecast, in a stencil's samples."""
_FARTHEST = 40  # Samples. The cost of a search grows with the square.
_STENCIL_SAMPLES = 600
_LEAST_SPACING = 2.0  # Pixels. Finer samples would show how the sensor happens to cut small modules.
_SIDES = 10, 64  # The least and the most samples along a stencil's side.
_MARGIN_SHARE = 0.15  # Of the size. The ends of bars and the paper's edge hold a label where its bars cannot.
_LEAST_MARGIN = 8  # Pixels.
_VIEWS = 3  # Averaged, which removes noise and whatever stood in front.
_MOST_BAR_SAMPLES = 400
_MOST_MATRIX_SAMPLES = 34  # Along a side: four blocks and room to slip.


class Match(NamedTuple):
    area: Area
    correlation: float
    visible: float
    """The share of the stencil that the frame shows."""


class Stencil:
    """Covers `area`, which is the code's with a margin."""

    def __init__(self, code: Area, may_be_slice: bool = False, of_change: bool = False) -> None:
        """Of an oblong that `may_be_slice` of a square code, the surroundings are taken in too."""
        margin = 2 * max(_MARGIN_SHARE * code.size, _LEAST_MARGIN)
        least = max(map(abs, code[1:])) * may_be_slice
        self.area = Area(
            code.centre, *(side * max(abs(side) + margin, least) / abs(side) for side in code[1:])
        )
        spacing = max(self.area.size / _STENCIL_SAMPLES**0.5, _LEAST_SPACING)
        columns, rows = (min(max(round(abs(side) / spacing), _SIDES[0]), _SIDES[1]) for side in self.area[1:])
        self._samples = np.zeros((2, rows, columns), np.float32)
        self._side = (rows * columns) ** 0.5
        self._is_complete, self._of_change = False, of_change

    @property
    def spacing(self) -> float:
        return self.area.size / self._side

    def find(
        self, footage: Footage, expected: Area, fixture_age: int, reach: float = 0, before: bool = False
    ) -> Match:
        """The best match within `reach` pixels, or else close to the expected place."""
        spacing = self.spacing
        source = footage.source(_level_for(spacing, least=1), fixture_age, before, self._of_change)
        radius = min(max(NEAR, round(reach / spacing)), _FARTHEST)
        centre, across, down, correlation, visible = core.follow(source, self._samples, expected, radius)
        return Match(Area(centre, across, down), correlation, visible)

    def learn(self, footage: Footage, fixture_age: int, adapts: bool) -> None:
        """Unless it `adapts`, only what earlier frames hid is learned, so that it cannot drift."""
        if adapts or not self._is_complete:
            source = footage.source(_level_for(self.spacing, least=1), fixture_age, of_change=self._of_change)
            self._is_complete = not core.learn(source, self._samples, self.area, _VIEWS, adapts)


class Likeness(NamedTuple):
    """Shares of a code. The rest is out of view, hidden or blurred."""

    same: float
    different: float
    clarity: float
    """Rises as the code gets sharper, brighter or less covered."""


class Fingerprint:
    def __init__(self, footage: Footage, code: Area, kind: Kind, fixture_age: int) -> None:
        if kind == "linear":
            self._shape = min(max(round(abs(code.across)), 26), _MOST_BAR_SAMPLES), 1
        else:
            side = min(max(round(code.size), 10), _MOST_MATRIX_SAMPLES)
            self._shape = side, side
        self._samples, self.clarity = self._take(footage, code, fixture_age)

    def compare(self, footage: Footage, code: Area, fixture_age: int) -> Likeness:
        samples, clarity = self._take(footage, code, fixture_age)
        return Likeness(*core.compare_fingerprints(self._samples, samples), clarity)

    def _take(self, footage: Footage, code: Area, fixture_age: int) -> tuple[np.ndarray, float]:
        spacing = (abs(code.across) if self._shape[1] == 1 else code.size) / self._shape[0]
        return core.take_fingerprint(
            footage.source(_level_for(spacing, least=0), fixture_age), code, *self._shape
        )


def _level_for(spacing: float, least: int) -> int:
    """The level whose pixels are about as far apart as the samples."""
    return max(least, math.floor(math.log2(max(spacing, 1)) + 0.3))
