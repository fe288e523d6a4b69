"""The rungs for a region that may hold a matrix code, in the order of the reads they earn for their cost.

See docs/matrix-codes.md.
"""

from functools import partial

from edge.geometry import Quad
from edge.ladder.climb import Depth, Rung, Turns, always
from edge.ladder.matrix import end_bars, marks, maxicode, remeasured, restored, unrolled, upright
from edge.ladder.matrix.grid import Grid
from edge.ladder.matrix.samples import USUAL_WINDOW
from edge.ladder.matrix.state import MatrixState

_LEAST_SIDE = 5  # Pixels; no symbol has so few modules.
_SMALL = 70  # Pixels a side; a smaller region holds few modules, or only a part of its code.
_LARGE = 120  # Pixels a side; a larger region may hold many modules, or several codes.
# Windows for finding the pitch, as shares of the region's sides:
_WIDE_WINDOW = 1.2  # For few modules, or a region that is a part of the code.
_NARROW_WINDOW = 0.27  # For many modules, or a bent code.
_NARROWEST_WINDOW = 0.12  # For the largest symbols.
_OFF_CENTRE_WINDOW = 0.42  # Fits between the centre and a corner.
_LEAST_WINDOW = 20  # Pixels; a smaller window holds too few modules for a spectrum.
_MOST_PIXELS_AS_MODULES = 200, 600  # Short and long side; the largest QR Code and PDF417 with a margin.


class MatrixClimb(MatrixState):
    def turns(self) -> Turns:
        quad = self.region.quad
        if quad.area < _LEAST_SIDE * max(*quad.size, 1):
            return
        for reads in self.ascend(CENTRE_RUNGS):
            yield reads
            self.has_read |= bool(reads)
            if any(Quad(read.corners).contains(quad.centre) for read in reads):
                break
        yield from self.ascend(LAST_RUNGS)


def _windows(climb: MatrixState) -> tuple[float, ...]:
    side = min(climb.region.size)
    if side > _LARGE:
        return USUAL_WINDOW, _NARROW_WINDOW, _NARROWEST_WINDOW
    return (
        (USUAL_WINDOW, _WIDE_WINDOW, _NARROW_WINDOW)
        if side > _SMALL
        else (_WIDE_WINDOW, USUAL_WINDOW, _NARROW_WINDOW)
    )


def _has_window(index: int, climb: MatrixState) -> bool:
    return not climb.lattices.symbol and _windows(climb)[index] * min(climb.region.size) > _LEAST_WINDOW


def _follow_window(index: int, climb: MatrixState) -> Turns:
    return climb.lattices.follow(climb.region, _windows(climb)[index])


def _may_be_pixels(climb: MatrixState) -> bool:
    short, long = sorted(climb.region.size)
    return short < _MOST_PIXELS_AS_MODULES[0] and long < _MOST_PIXELS_AS_MODULES[1] and climb.is_promising()


def _pixels_as_modules(climb: MatrixState) -> Turns:
    yield climb.lattices.read(Grid.of_pixels(climb.region), was_fitted=False)


def _has_room_off_centre(climb: MatrixState) -> bool:
    has_cause = climb.depth == Depth.FULL or climb.lattices.saw_pitch
    return min(climb.region.size) > 1.5 * _LEAST_WINDOW and has_cause and climb.may_be_code()


def _follow_off_centre(climb: MatrixState) -> Turns:
    """The centre may hold a logo or a glare."""
    return climb.lattices.follow(climb.best, _OFF_CENTRE_WINDOW, (1 + 1j) * _OFF_CENTRE_WINDOW / 2)


def _may_hold_several(climb: MatrixState) -> bool:
    """As a classic localizer's region does. The larger sample also serves one code of very many modules."""
    return (climb.has_read or climb.lattices.saw_lattice) and max(climb.region.size) > _LARGE


_GLANCE, _USUAL, _FULL = Depth
CENTRE_RUNGS = {
    "grid": Rung(_GLANCE, always, 1, partial(_follow_window, 0)),
    "upright/end-bars": Rung(_USUAL, end_bars.may_have_end_bars, 3, end_bars.between_end_bars),
    # Early, since its hexagons mislead lattices.
    "upright/hexagons": Rung(_USUAL, maxicode.may_be_hexagons, 1, maxicode.hexagons),
    "grid/second-window": Rung(_GLANCE, partial(_has_window, 1), 1, partial(_follow_window, 1)),
    "grid/third-window": Rung(_USUAL, partial(_has_window, 2), 1, partial(_follow_window, 2)),
    "grid/pixels": Rung(_USUAL, _may_be_pixels, 1, _pixels_as_modules),
    "upright": Rung(_GLANCE, MatrixState.may_be_code, 2, upright.one_code),
    "grid/off-centre": Rung(_USUAL, _has_room_off_centre, 1, _follow_off_centre),
    "grid/by-ratio": Rung(_GLANCE, remeasured.may_be_shaded, 1, remeasured.by_ratio),
    "equalizer": Rung(_GLANCE, remeasured.may_equalize, 3, remeasured.equalized),
    # A small region lacks pixels, and a large one is more often a mark.
    "network/small": Rung(_GLANCE, partial(restored.may_restore_squares, True), 4, restored.restored_squares),
    "marks": Rung(_GLANCE, marks.may_be_mark, 7, marks.marks),
    "marks/again": Rung(_USUAL, marks.may_try_again, 10, partial(marks.marks_again, False)),
    "upright/rows": Rung(_USUAL, upright.may_be_rows, 35, upright.rows),
    "grid/unrolled": Rung(_FULL, unrolled.may_be_on_a_pipe, 6, unrolled.unrolled),
    "marks/inverted": Rung(_USUAL, marks.may_try_again, 10, partial(marks.marks_again, True)),
    "network/rows": Rung(_FULL, restored.may_restore_rows, 15, restored.restored_rows),
    "network": Rung(_GLANCE, partial(restored.may_restore_squares, False), 15, restored.restored_squares),
    "mosaic": Rung(_GLANCE, partial(restored.may_enlarge, "mosaic"), 4, restored.enlarged),
    "bicubic": Rung(_GLANCE, partial(restored.may_enlarge, "bicubic"), 3, restored.enlarged),
}
"""Until the code at the region's centre is read."""
LAST_RUNGS = {"upright/several": Rung(_GLANCE, _may_hold_several, 14, upright.several_codes)}
TABLES = CENTRE_RUNGS, LAST_RUNGS
