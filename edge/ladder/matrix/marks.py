"""The rungs for part marks: dots, hatching and faint marks, which a network redraws as solid modules."""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from edge.ladder.climb import Depth, Turns
from edge.ladder.matrix import samples
from edge.ladder.matrix.decide import SQUARES
from edge.ladder.matrix.restored import read_clean
from edge.ladder.matrix.state import MatrixState
from edge.ladder.matrix.view import View
from edge.ladder.steps import MARKED_PIXELS_A_STEP
from edge.restore.tones import LEVELS_PER_DEVIATION, level

_LEAST_SIDE = 32  # Pixels, as of a square; in a smaller region no dot has a shape.
_LEAST_PITCH = 2.2  # Pixels a module; the same, where their number is known.
_MOST_MODULES = 48  # A side; larger symbols are printed, not marked.
_SIDES = (48, 72, 96, 120, 168, 240)  # Of a sample. Few, since a change of shape costs a run.
_MARGIN = 0.11  # Of a sample's shorter side: room for a rough outline.
_USUAL_SIDE = 96  # Pixels; for symbols of up to 24 modules a side.
_FINE_SIDE = 120  # Pixels; for up to 32.
_DOTTED_SKEW = 0.35  # Of the tones; solid modules give less.
_SIDE_A_MODULE = 5.6  # Pixels, with the margins, where the network does best.


def may_be_mark(climb: MatrixState) -> bool:
    if climb.restore != "auto" or math.prod(climb.region.size) < _LEAST_SIDE**2:
        return False
    if symbol := climb.lattices.symbol:
        columns = symbol.modules[0]
        return columns <= _MOST_MODULES and symbol.quad.size[0] > _LEAST_PITCH * columns
    return (climb.depth >= Depth.USUAL or climb.lattices.saw_pitch) and not climb.shows_only_bars()


def may_try_again(climb: MatrixState) -> bool:
    return climb.lattices.saw_lattice and may_be_mark(climb)


def marks(climb: MatrixState) -> Turns:
    return _read(climb, climb.region, samples.proportioned(climb.region, _USUAL_SIDE), other_polarity=False)


def marks_again(other_polarity: bool, climb: MatrixState) -> Turns:
    """In a symbol's own outline and size, or else as a square, which a stretched code may be."""
    symbol = climb.lattices.symbol
    size = [_SIDE_A_MODULE * count for count in symbol.modules] if symbol else [_FINE_SIDE, _FINE_SIDE]
    return _read(climb, climb.best, size, other_polarity)


def _has_light_marks(sample: View) -> bool:
    """Dots are the rarer tone. Solid marks are not, but differ from what surrounds them."""
    tones = (level(sample.picture) - np.float32(128)) / LEVELS_PER_DEVIATION
    left, top, right, bottom = sample.quad.box
    skew = float(np.mean(tones[top:bottom, left:right] ** 3))
    return skew > 0 if abs(skew) > _DOTTED_SKEW else sample.is_light_on_dark()


def _read(climb: MatrixState, view: View, size: Sequence[float], other_polarity: bool) -> Turns:
    from edge.restore.matrix import restore_marks

    width, height = (min(_SIDES, key=lambda side: abs(side - wanted)) for wanted in size)
    climb.spend(width * height / MARKED_PIXELS_A_STEP)
    margin = _MARGIN * min(width, height)
    sample = view.upright(width, height, margin, margin)
    if _has_light_marks(sample) != other_polarity:  # The network takes marks dark.
        sample = sample.redrawn(cv2.bitwise_not)
    clean = sample.redrawn(restore_marks)
    climb.show(sample.picture)
    climb.show(clean.picture)
    yield from read_clean(climb, clean, SQUARES)
