"""The upright samples that the decoder and the network get: how large, and with what margins."""

import math

import numpy as np

from edge.geometry import Quad
from edge.ladder.matrix.view import View
from edge.native import core
from edge.restore.tones import standardize

OBLONG = 1.7
"""An outline that is longer than this is taken for an oblong code rather than a tilted square one."""

USUAL_WINDOW = 0.62
"""The share of an outline's sides in which to find the pitch: inside the code, even for a rough one."""

_NETWORK_SIDES = (32, 48, 64, 80, 96, 128, 160, 224, 320, 448)  # Few, since a change of shape costs a run.
_NETWORK_PITCH = 2.1  # Pixels a module, at which the network does best for its cost.
_NETWORK_MARGIN = 4  # Pixels; two modules of quiet zone.
_ROUGHNESS = 0.05  # Of a side, by which a tight outline can miss the code's.
_MOST_ENLARGEMENT = 2.3  # Times; more adds no detail.
_MODULES_A_TURN = 2.8  # Sharp codes have 1.5 and blurred ones 2.2; too many modules harm less than too few.
_MOST_COUNTED_SIDE = 200  # Pixels; enough to count the modules of any code that the network takes.
_MOST_UNRESOLVED_MODULES = 60  # A side; a larger code is hardly ever seen at one pixel a module.
_MOST_OBLONG = 20  # Length over height; that of the longest rMQR.
_END_BARS = 0.15, 0.65  # Of a PDF417's length and of its height, which together span its end bars.


def quiet_margin(width: float, height: float) -> float:
    """In pixels: what a localizer's outline can miss of a code, and a little quiet zone."""
    return 0.12 * min(width, height) + 3


def plain_sample(view: View, width: float, height: float, enlarge: bool) -> View:
    """The outline gets this size, or less where enlarging would add nothing."""
    most = _MOST_ENLARGEMENT if enlarge else 1
    width, height = (
        min(wanted, most * side) for wanted, side in zip((width, height), view.size, strict=True)
    )
    margin = quiet_margin(width, height)
    return view.upright(round(width + 2 * margin), round(height + 2 * margin), margin, margin).redrawn(
        standardize
    )


def proportioned(view: View, side: float) -> tuple[float, float]:
    """A square, or the outline's shape with about that square's area."""
    across, down = view.size
    stretch = (
        1
        if 1 / OBLONG < across / down < OBLONG
        else min(max(across / down, 1 / _MOST_OBLONG), _MOST_OBLONG) ** 0.5
    )
    return side * stretch, side / stretch


def with_start_and_stop(view: View, bars_across: bool) -> View:
    """A PDF417 with its rows across. Localizers tend to leave out the plain bars at its ends."""
    quad = view.quad if bars_across else view.quad.turned()
    more = _END_BARS[0] + _END_BARS[1] * quad.size[1] / quad.size[0]
    return view.outlined(Quad(quad.points + more * (quad.points - quad.points[[1, 0, 3, 2]])))


def guess_modules(view: View) -> float:
    """Along the side of a square of the outline's area, from how often the tone rises and falls."""
    side = math.sqrt(math.prod(view.size))
    width, height = map(round, proportioned(view, min(2 * side, _MOST_COUNTED_SIDE)))
    tones = view.upright(width, height, 0, 0).picture
    turns = []
    for lines in tones[height // 12 :: height // 6 + 1], tones.T[width // 12 :: width // 6 + 1]:
        profiles = np.ascontiguousarray(lines, np.float32)
        turns.append(sum(len(core.bar_edges(each, 0, len(each))) for each in profiles) / len(profiles))
    guess = _MODULES_A_TURN * math.sqrt(math.prod(turns))
    # Below two pixels a module turns get lost, and every pixel may be a module.
    return guess if 2 * guess < side else max(guess, min(side, _MOST_UNRESOLVED_MODULES))


def network_shape(view: View, columns: float, rows: float) -> tuple[int, int]:
    """One of a few shapes, for a code of about this many modules."""
    width, height = (
        min(
            _NETWORK_SIDES,
            key=lambda side: abs(side - 2 * _NETWORK_MARGIN - _NETWORK_PITCH * min(count, pixels)),
        )
        for count, pixels in zip(
            (columns, rows), (max(view.size),) * 2 if columns == rows else view.size, strict=True
        )
    )
    return width, height


def network_sample(view: View, shape: tuple[int, int]) -> View:
    margins = (
        max(_NETWORK_MARGIN, _ROUGHNESS * side, (side - _MOST_ENLARGEMENT * pixels) / 2)
        for side, pixels in zip(shape, view.size, strict=True)
    )
    return view.upright(*shape, *margins)
