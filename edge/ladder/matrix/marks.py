"""The rungs for part marks: dots, hatching and faint marks, which a network redraws as solid modules."""

import math

import cv2

from edge.ladder.climb import Depth, Turns
from edge.ladder.matrix import samples
from edge.ladder.matrix.decide import SQUARES
from edge.ladder.matrix.restored import read_clean
from edge.ladder.matrix.state import MatrixState
from edge.ladder.matrix.view import View
from edge.ladder.steps import MARKED_PIXELS_A_STEP

_LEAST_SIDE = 36  # Pixels, as of a square; in a smaller region no dot has a shape.
_SIDES = (48, 72, 96, 120, 168, 240)  # Few, since a change of shape costs a run.
_MARGIN = 0.11  # Of a sample's shorter side.
_USUAL_SIDE, _FINE_SIDE = 96, 120  # Pixels: for symbols of up to 24 modules a side, and of up to 32.
_PITCH = 4.5  # Pixels a module, where their number is known.


def may_be_mark(climb: MatrixState) -> bool:
    symbol = climb.lattices.symbol
    if climb.restore != "auto" or math.prod(climb.region.size) < _LEAST_SIDE**2:
        return False
    if symbol:
        return 2.2 * symbol.modules[0] < symbol.quad.size[0] and max(symbol.modules) * 3.5 < _SIDES[-1]
    return climb.depth >= Depth.USUAL and climb.may_be_code()


def may_try_again(climb: MatrixState) -> bool:
    return climb.lattices.saw_lattice and may_be_mark(climb)


def marks(climb: MatrixState) -> Turns:
    yield from _read(climb, climb.region, samples.proportioned(climb.region, _USUAL_SIDE), False)


def marks_inverted(climb: MatrixState) -> Turns:
    yield from _read(climb, climb.region, samples.proportioned(climb.region, _USUAL_SIDE), True)


def marks_again(climb: MatrixState) -> Turns:
    symbol = climb.lattices.symbol
    if symbol:
        yield from _read(climb, climb.best, tuple(_PITCH * 1.25 * each for each in symbol.modules), False)
    else:
        yield from _read(climb, climb.tight, (_FINE_SIDE, _FINE_SIDE), False)


def _read(climb: MatrixState, view: View, size: tuple[float, ...], other_polarity: bool) -> Turns:
    from edge.restore.matrix import restore_marks

    width, height = (min(_SIDES, key=lambda side: abs(side - wanted)) for wanted in size)
    climb.spend(width * height / MARKED_PIXELS_A_STEP)
    margin = _MARGIN * min(width, height)
    sample = view.upright(width, height, margin, margin)
    if sample.is_light_on_dark() != other_polarity:
        sample = sample.redrawn(cv2.bitwise_not)
    clean = sample.redrawn(restore_marks)
    climb.show(sample.picture)
    climb.show(clean.picture)
    yield from read_clean(climb, clean, SQUARES)
