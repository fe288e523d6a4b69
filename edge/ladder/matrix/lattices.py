"""The lattices that one climb fits, and what they have shown."""

import math

import cv2

from edge.ladder.climb import Climb, Depth, Turns
from edge.ladder.matrix.decide import decide_other_formats, decide_symbol
from edge.ladder.matrix.grid import CURVED, FLAT, STIFF, Grid, MeasuredSymbol, find_pitch
from edge.ladder.matrix.view import View
from edge.ladder.steps import KNOTS_A_STEP, MODULES_A_STEP
from edge.results import Read

# Of `Pitch.strength`:
_LEAST_STRENGTH = 5.0  # Noise reaches this, so below it nothing is worth fitting.
_FAINT_STRENGTH = 6.5  # Nineteen in twenty part marks reach this, and one in three look-alikes.
_CLEAR_STRENGTH = 10.0  # Beyond noise and print: there is a lattice, with or without a symbol.
_SHARP_STRENGTH = 22.0  # As in a clear code, where a restorer has nothing to add.
# Of `MeasuredSymbol.match`:
_LIKELY_MATCH = 0.66  # Just beyond what chance gives.
_CERTAIN_MATCH = 0.85  # No other format comes so near.

_LEAST_SHARE = 0.35  # Of the region's area; a smaller symbol is seldom what the localizer saw.
_MOST_LATTICES_ANY_WAY = 5  # Lattices that are searched in all eight ways; later ones seldom differ.
_MOST_MODULES_IN_VAIN = 40_000  # More than the largest symbol has, so that only a tiled floor is given up.
_MOST_MODULES_TO_BEND = 3_000  # A larger lattice without a symbol is a wall or a floor.
_MOST_MODULES_TO_START_BENT = 8_000  # The same, reckoned from the region's area.


class Lattices:
    def __init__(self, climb: Climb) -> None:
        self._climb = climb
        self.symbol: MeasuredSymbol | None = None
        """The best unread symbol so far."""
        self.saw_pitch = False
        """Edges that repeat both ways, as dots do even where no lattice can follow them."""
        self.saw_lattice = False
        self.saw_sharp_modules = False
        self._last_shows_symbol = False
        self._modules_left, self._lattices_in_vain = _MOST_MODULES_IN_VAIN, 0

    @property
    def is_sure_of_symbol(self) -> bool:
        return self.symbol is not None and self.symbol.match > _CERTAIN_MATCH

    def follow(self, view: View, share: float, offset: complex = 0) -> Turns:
        """From a window that is this share of the outline's sides, and `offset` sides from its centre."""
        if self._modules_left <= 0:
            return
        pitch = find_pitch(view, share, offset)
        self.saw_pitch |= pitch.strength > _FAINT_STRENGTH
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
                may_be_bent = self._climb.depth > Depth.GLANCE and grid.ink.size < _MOST_MODULES_TO_BEND
                if self._modules_left > 0 and (self.symbol or may_be_bent):
                    yield self.read(grid.refit(surface))

    def offer(self, unread: MeasuredSymbol) -> None:
        """Among many modules, a small patch matches a small symbol by chance."""
        is_patch = unread.quad.area < _LEAST_SHARE * abs(self._climb.quad.area)
        least = _CERTAIN_MATCH if is_patch else _LIKELY_MATCH
        if unread.match > max(least, self.symbol.match if self.symbol else 0):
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
        if self.is_sure_of_symbol:
            return []
        self._modules_left -= grid.ink.size
        self._lattices_in_vain += 1
        return decide_other_formats(climb, grid, self._lattices_in_vain <= _MOST_LATTICES_ANY_WAY)
