"""What the rungs know about a matrix region."""

from functools import cached_property

from edge.geometry import Quad
from edge.ladder.climb import Climb, Depth
from edge.ladder.matrix.lattices import Lattices
from edge.ladder.matrix.samples import OBLONG
from edge.ladder.matrix.view import View

# Shares of the edges' energy that run one way:
_MOSTLY_BARS = 0.68  # PDF417, whose modules are about three times as tall as wide.
_ONLY_BARS = 0.97  # A linear code, or slats.
_TWO_CELLS = 32  # Pixels. A localizer has too few votes to outline a smaller code,
_NARROW = 0.72  # so an outline that is narrower than this, for its length, is made square.


class MatrixState(Climb):
    has_read = False

    @cached_property
    def region(self) -> View:
        quad = self.quad.convex()
        short, long = sorted(quad.size)
        if long < _TWO_CELLS and 0 < short < _NARROW * long:
            quad = Quad.from_axes(
                quad.centre, *(side * long / abs(side) for side in (quad.across, quad.down))
            )
        return View(self.frame, quad)

    @cached_property
    def lattices(self) -> Lattices:
        return Lattices(self)

    @cached_property
    def _tightened(self) -> tuple[View, float]:
        return self.region.tightened()

    @property
    def tight(self) -> View:
        """The region, fitted to its edges."""
        return self._tightened[0]

    @property
    def best(self) -> View:
        """The outline of the symbol if one was seen, or else the tight one."""
        symbol = self.lattices.symbol
        return self.tight.outlined(symbol.quad) if symbol else self.tight

    @property
    def bars_run_down(self) -> bool:
        """Whether most edges are met along the tight outline's first side."""
        return self._tightened[1] > 0.5

    @property
    def is_oblong(self) -> bool:
        return max(self.region.size) >= OBLONG * min(self.region.size)

    def is_promising(self) -> bool:
        return self.lattices.saw_lattice or self.depth >= Depth.USUAL

    def may_be_code(self) -> bool:
        return self.is_promising() and not self.shows_only_bars()

    def shows_only_bars(self) -> bool:
        return self._runs_one_way(_ONLY_BARS)

    def shows_rows(self) -> bool:
        return self._runs_one_way(_MOSTLY_BARS)

    def _runs_one_way(self, share: float) -> bool:
        return not self.lattices.symbol and abs(self._tightened[1] - 0.5) > share - 0.5
