"""Rungs that redraw a small or blurred code before it is read."""

import math
from functools import partial

import cv2

from edge.geometry import Quad
from edge.ladder.climb import Depth, Turns
from edge.ladder.matrix import samples
from edge.ladder.matrix.decide import ROWS, SQUARES, decide_symbol
from edge.ladder.matrix.grid import find_pitch
from edge.ladder.matrix.remeasured import equalized
from edge.ladder.matrix.rigid import measure_rigid
from edge.ladder.matrix.state import MatrixState
from edge.ladder.matrix.upright import along_rows, decode_sample, may_be_rows
from edge.ladder.matrix.view import View
from edge.ladder.steps import RESTORED_PIXELS_A_STEP

_MOST_PIXELS = 30_000  # For the network: about 80 modules a side, and 150 million Arm instructions.
_MOST_PIXELS_ON_A_GUESS = 9_000  # Without a symbol, a larger sample must first pass a probe.
_SMALL = 64  # Pixels a side; most codes in a smaller region have under three pixels a module.
_PROBE_SIDE = 48  # Pixels; the least in which a lattice stands out.
_LEAST_PROBE_STRENGTH = 8  # Of `Pitch.strength`; the network draws weaker lattices from mere texture.
_PITCH_WINDOW = 66  # Pixels of the network's output: about 20 modules.
_LEAST_RIGID_MATCH = (
    0.45  # Of `MeasuredSymbol.match`; with so few outlines to choose from, chance gives less.
)
_RIGID_STEPS = 1  # Placing a symbol by its sides costs about the same at any size.
_USUAL_MODULES = 36  # A side; few codes have more, so a second guess starts here.
_SECOND_GUESS = 0.7  # Of the first, which noise makes too high.
_MOST_ROWS_WIDTH = 330  # Pixels; a wider PDF417 has pixels enough.
_ROWS_MODULES_A_PIXEL = 0.9, 0.55  # Across and down, in a PDF417 that is just too small to read.
_LARGEST_ENLARGED = 400  # Pixels a side; a larger code has pixels enough.


def may_restore_rows(climb: MatrixState) -> bool:
    return (
        climb.restore == "auto"
        and may_be_rows(climb)
        and along_rows(climb, climb.tight).size[0] < _MOST_ROWS_WIDTH
    )


def restored_rows(climb: MatrixState) -> Turns:
    view = along_rows(climb, climb.tight)
    modules = (share * side for share, side in zip(_ROWS_MODULES_A_PIXEL, view.size, strict=True))
    yield from _read_restored(climb, view, samples.network_shape(view, *modules), ROWS)


def may_restore_squares(if_small: bool, climb: MatrixState) -> bool:
    """The network costs as much as all other rungs together, so it needs a sign of a code to mend."""
    is_small = math.prod(climb.region.size) < _SMALL**2
    if climb.restore != "auto" or is_small != if_small or not climb.may_be_code():
        return False
    if climb.lattices.symbol:
        return True
    if climb.shows_rows() or climb.lattices.saw_sharp_modules:
        return False
    return climb.depth == Depth.FULL or (climb.depth == Depth.USUAL and not climb.is_oblong)


def restored_squares(climb: MatrixState) -> Turns:
    """The sample's size depends on the number of modules, which is a guess until a symbol is seen.

    A second run follows if the first has shown a symbol or, at full depth, with another outline and guess.
    """
    if math.prod(climb.region.size) >= _SMALL**2 and not climb.lattices.is_sure_of_symbol:
        climb.lattices.symbol = None  # On blurred print, the network for marks draws symbols of a wrong size.
    seen = climb.lattices.symbol
    guess = seen.modules[0] if seen else samples.guess_modules(climb.tight)
    shape = _shape(climb, guess)
    yield from _read_restored(climb, climb.best if seen else climb.region, shape, SQUARES)
    again = _shape(climb, min(_SECOND_GUESS * guess, _USUAL_MODULES))
    if climb.lattices.symbol is not seen or (climb.depth == Depth.FULL and (again != shape or not seen)):
        yield from _read_restored(climb, climb.best, again, SQUARES)


def _shape(climb: MatrixState, guess: float) -> tuple[int, int]:
    symbol = climb.lattices.symbol
    return samples.network_shape(
        climb.best, *(symbol.modules if symbol else samples.proportioned(climb.tight, guess))
    )


def _read_restored(climb: MatrixState, view: View, shape: tuple[int, int], formats: tuple[str, ...]) -> Turns:
    pixels = math.prod(shape)
    if pixels > _MOST_PIXELS:
        return
    if pixels > _MOST_PIXELS_ON_A_GUESS and not (climb.lattices.symbol or _passes_probe(climb, view, shape)):
        return
    yield from read_clean(climb, _redrawn(climb, view, shape), formats)


def read_clean(climb: MatrixState, clean: View, formats: tuple[str, ...]) -> Turns:
    """Every way to a value from what a network has drawn."""
    lattices, seen = climb.lattices, climb.lattices.symbol
    yield from lattices.follow(clean, min(0.7, _PITCH_WINDOW / min(clean.size)))
    yield decode_sample(climb, clean, formats, "fixed")
    if formats != SQUARES:
        return
    climb.spend(_RIGID_STEPS)
    rigid = measure_rigid(clean)
    followed = lattices.symbol if lattices.symbol is not seen else None
    if rigid and rigid.match > _LEAST_RIGID_MATCH:
        lattices.offer(rigid)
        yield decide_symbol(climb, rigid)
        yield from equalized(climb, rigid)
    if followed:
        yield from equalized(climb, followed)


def _passes_probe(climb: MatrixState, view: View, shape: tuple[int, int]) -> bool:
    """Whether a small part, once restored, shows a lattice."""
    centre, across, down = view.quad.axes
    part = Quad.from_axes(
        centre, across * min(1, _PROBE_SIDE / shape[0]), down * min(1, _PROBE_SIDE / shape[1])
    )
    clean = _redrawn(climb, view.outlined(part), (_PROBE_SIDE, _PROBE_SIDE))
    return find_pitch(clean, 1).strength >= _LEAST_PROBE_STRENGTH


def _redrawn(climb: MatrixState, view: View, shape: tuple[int, int]) -> View:
    from edge.restore.matrix import restore_modules

    climb.spend(math.prod(shape) / RESTORED_PIXELS_A_STEP)
    sample = samples.network_sample(view, shape)
    clean = sample.redrawn(restore_modules)
    climb.show(sample.picture)
    climb.show(clean.picture)
    return clean


def may_enlarge(method: str, climb: MatrixState) -> bool:
    return climb.restore == method and max(climb.region.size) < _LARGEST_ENLARGED and climb.may_be_code()


def enlarged(climb: MatrixState) -> Turns:
    view = climb.tight
    if climb.restore == "mosaic":
        from edge.restore.mosaic import enlarge

        climb.spend(math.prod(view.size) / RESTORED_PIXELS_A_STEP)
    else:
        enlarge = partial(cv2.resize, dsize=None, fx=2, fy=2, interpolation=cv2.INTER_CUBIC)
    large = view.cropped(samples.quiet_margin(*view.size)).redrawn(enlarge)
    yield from climb.lattices.follow(large, samples.USUAL_WINDOW)
    yield decode_sample(climb, large, SQUARES + ROWS)
