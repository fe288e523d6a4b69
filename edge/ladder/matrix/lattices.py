"""The lattices that one climb fits, and what they have shown."""

import math

import cv2

from edge.ladder.climb import Climb, Turns
from edge.ladder.matrix.decide import decide_other_formats, decide_symbol
from edge.ladder.matrix.grid import CURVED, FLAT, STIFF, Grid, MeasuredSymbol, find_pitch
from edge.ladder.matrix.view import View
from edge.ladder.steps import KNOTS_A_STEP, MODULES_A_STEP
from edge.results import Read

# Of `Pitch.strength`:
_LEAST_STRENGTH = 5.0  # Noise reaches this, so below it nothing is worth fitting.
_CLEAR_STRENGTH = 10.0  # Beyond noise and print: there is a lattice, with or without a symbol.
_SHARP_STRENGTH = 22.0  # As in a clear code, where a restorer has nothing to add.
# Of `MeasuredSymbol.match`:
_LIKELY_MATCH = 0.66  # Just beyond what chance gives.
_CERTAIN_MATCH = 0.85  # No other format comes so near.

_MOST_LATTICES_ANY_WAY = 5  # Lattices that are searched in all eight ways; later ones seldom differ.
_MOST_MODULES_IN_VAIN = 40_000  # More than the largest symbol has, so that only a tiled floor is given up.
_MOST_MODULES_TO_BEND = 3_000  # A larger lattice without a symbol is a wall or a floor.
_MOST_MODULES_TO_START_BENT = 8_000  # The same, reckoned from the region's area.


class Lattices:
    def __init__(self, climb: Climb) -> None:
        self._climb = climb
        self.symbol: MeasuredSymbol | None = None
        """The best unread symbol so far."""
        self.saw_lattice = False
        self.saw_sharp_modules = False
        self._last_shows_symbol = False
        self._modules_left, self._lattices_in_vain = _MOST_MODULES_IN_VAIN, 0

    def follow(self, view: View, share: float, offset: complex = 0) -> Turns:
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
        yield self.read(grid)
        if grid and self._modules_left > 0 and (coarser := grid.coarser_pitch(self._last_shows_symbol)):
            self.symbol = seen_before
            grid = Grid.fit(view, coarser, FLAT)
            yield self.read(grid)
        if grid and (self._last_shows_symbol or pitch.strength > _CLEAR_STRENGTH):
            self.saw_lattice = True
            self.saw_sharp_modules |= pitch.strength > _SHARP_STRENGTH and not self._last_shows_symbol
            for surface in (CURVED, STIFF) if self._last_shows_symbol else (CURVED,):
                if self._modules_left > 0 and (self.symbol or grid.ink.size < _MOST_MODULES_TO_BEND):
                    yield self.read(grid.refit(surface))

    def offer(self, unread: MeasuredSymbol) -> None:
        if unread.match > (self.symbol.match if self.symbol else _LIKELY_MATCH):
            self.symbol = unread

    def read(self, grid: Grid | None, was_fitted: bool = True) -> list[Read]:
        if grid is None:
            return []
        climb = self._climb
        climb.spend(was_fitted * grid.knots[..., 0].size / KNOTS_A_STEP + grid.ink.size / MODULES_A_STEP)
        reads: list[Read] = []
        unread = None
        for symbol in grid.symbols():
            found = decide_symbol(climb, symbol)
            reads += found
            if not (found or unread) and cv2.isContourConvex(symbol.evidence.pose):
                unread = symbol
        self._last_shows_symbol = bool(unread)
        if reads:
            return reads
        if unread:
            self.offer(unread)
        if self.symbol and self.symbol.match > _CERTAIN_MATCH:
            return []
        self._modules_left -= grid.ink.size
        self._lattices_in_vain += 1
        return decide_other_formats(climb, grid, self._lattices_in_vain <= _MOST_LATTICES_ANY_WAY)
