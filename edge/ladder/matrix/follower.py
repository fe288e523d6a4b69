"""The lattice rungs of one region, and what they have learned about it."""

import math
from collections.abc import Iterator
from itertools import product

import numpy as np

from edge.ladder.effort import KNOTS_A_STEP, MODULES_A_STEP
from edge.ladder.job import Job, Steps
from edge.ladder.matrix.grid import CURVED, FLAT, STIFF, Grid, Sighting, Way, find_pitch
from edge.ladder.matrix.plain import STACKED
from edge.ladder.matrix.view import FLIPS, View
from edge.native import core
from edge.results import Read

_LEAST_STRENGTH = 5.0
_CLEAR_STRENGTH = 10.0
_SHARP_STRENGTH = 22.0
_LIKELY_MATCH = 0.66
_CERTAIN_MATCH = 0.85
_LEAST_RINGS = 0.65  # Random modules reach 0.55.
_MOST_MICRO_MODULES = 15_000  # The largest MicroPDF417 or rMQR, with its surroundings.
_MOST_TRIES_AT_RMQR = 5  # Each takes eight decodes.
_MOST_MODULES = 40_000
"""In lattices that show no symbol, so that a tiled floor is soon given up."""
_MOST_MODULES_TO_BEND = 3_000  # A larger lattice without a symbol is a wall or a floor.
_MOST_MODULES_TO_START_BENT = 8_000


class Follower:
    def __init__(self, job: Job) -> None:
        self._decoder, self._effort = job.decoder, job.effort
        self.symbol: Sighting | None = None
        """The best QR Code or Data Matrix seen so far."""
        self.saw_lattice = False
        self.saw_sharp_modules = False
        """So sharp that there is nothing to restore."""
        self._modules_left, self._lattices_in_vain = _MOST_MODULES, 0

    def follow(self, view: View, share: float, rung: str, offset: complex = 0) -> Steps:
        """From a window that is this share of the outline's sides, and `offset` sides from its centre."""
        if self._modules_left <= 0:
            return
        pitch = find_pitch(view, share, offset)
        if pitch.strength < _LEAST_STRENGTH:
            yield []
            return
        grid = Grid.fit(view, pitch, FLAT)
        if not grid and math.prod(view.size) < _MOST_MODULES_TO_START_BENT * abs(pitch.across * pitch.down):
            grid = Grid.fit(view, pitch, CURVED)
        seen_before = self.symbol
        yield self._read(grid, rung)
        if grid and self._modules_left > 0 and (true_pitch := grid.true_pitch()):
            self.symbol = seen_before
            grid = Grid.fit(view, true_pitch, FLAT)
            yield self._read(grid, rung)
        if grid and (grid.symbol or pitch.strength > _CLEAR_STRENGTH):
            self.saw_lattice = True
            self.saw_sharp_modules |= pitch.strength > _SHARP_STRENGTH and not grid.symbol
            for surface in (CURVED, STIFF) if grid.symbol else (CURVED,):
                if self._modules_left > 0 and (self.symbol or grid.ink.size < _MOST_MODULES_TO_BEND):
                    yield self._read(grid.refit(surface), rung)

    def follow_pixels(self, view: View) -> Steps:
        yield self._read(Grid.of_pixels(view), "grid", was_fitted=False)

    def _read(self, grid: Grid | None, rung: str, was_fitted: bool = True) -> list[Read]:
        if grid is None:
            return []
        self._effort.spend(
            was_fitted * grid.knots[..., 0].size / KNOTS_A_STEP + grid.ink.size / MODULES_A_STEP
        )
        if reads := grid.read(self._decoder, rung):
            return reads
        if grid.symbol and grid.symbol.match > (self.symbol.match if self.symbol else _LIKELY_MATCH):
            self.symbol = grid.symbol
        if not (self.symbol and self.symbol.match > _CERTAIN_MATCH):
            self._modules_left -= grid.ink.size
            self._lattices_in_vain += 1
            for formats, way in _other_formats(grid, self._lattices_in_vain <= _MOST_TRIES_AT_RMQR):
                if reads := grid.read_any(self._decoder, formats, rung, way):
                    return reads
        return []


def _other_formats(grid: Grid, with_rmqr: bool) -> Iterator[tuple[tuple[str, ...], Way]]:
    """What else the modules may be. The decoder needs oblong symbols upright, and all of them dark."""
    rows, columns = grid.ink.shape
    dark = grid.ink > 0
    across = np.count_nonzero(dark[:, 1:] != dark[:, :-1]) / abs(grid.pitch.across)
    down = np.count_nonzero(dark[1:] != dark[:-1]) / abs(grid.pitch.down)
    if max(across, down) > 1.5 * min(across, down):  # Edges to a pixel's length.
        flips = FLIPS if dark.size < _MOST_MICRO_MODULES else FLIPS[:1]
        for inverted, flip in product((False, True), flips):
            yield STACKED if flip == FLIPS[0] else ("MicroPDF417",), Way(bool(down > across), *flip, inverted)
    if min(rows, columns) > 170:  # Larger than any of them.
        return
    for inverted, rings in zip((False, True), core.match_rings(grid.ink), strict=True):
        if rings < _LEAST_RINGS:
            continue
        yield ("Aztec", "Micro-QR"), Way(inverted=inverted)
        if with_rmqr and dark.size < _MOST_MICRO_MODULES:
            for swapped, (step_x, step_y) in product((rows > columns, rows <= columns), FLIPS):
                yield ("rMQR",), Way(swapped, step_x, step_y, inverted)
