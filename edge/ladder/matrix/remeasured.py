"""Rungs that measure the modules of an unread symbol again, now that its place and size are known."""

import math
from dataclasses import replace
from itertools import islice
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from edge.geometry import Quad
from edge.ladder.climb import Turns
from edge.ladder.matrix.decide import decide_symbol
from edge.ladder.matrix.grid import MeasuredSymbol
from edge.ladder.matrix.patterns import fixed_pattern
from edge.ladder.matrix.state import MatrixState
from edge.ladder.steps import EQUALIZED_MODULES_A_STEP
from edge.restore.equalizer import equalize
from edge.restore.tones import standardize
from edge.results import Read

_MOST_MODULES = 85 * 85  # As many as the network takes.
_MOST_ROUNDS = 8  # Hardly a read comes later.
_SETTLED = 0.004  # Of the modules; if fewer change in a round, the next will not help.
_FINENESS = 2, 4  # Samples along a module: enough for blur, and for the shape of a dot.
_LEAST_SHADED_PITCH = 3  # Pixels a module; in smaller ones blur matters more than shade.
_LOGARITHMS = np.rint(np.log1p(np.arange(256) / 5) * 64).astype(np.uint8)  # Straight near black, for noise.


def may_equalize(climb: MatrixState) -> bool:
    return climb.restore == "auto" and climb.lattices.symbol is not None


def equalized(climb: MatrixState, symbol: MeasuredSymbol | None = None) -> Turns:
    """By default the best symbol so far."""
    symbol = symbol or climb.lattices.symbol
    if not symbol or math.prod(symbol.modules) > _MOST_MODULES:
        return
    ink, (columns, rows), quad = symbol.evidence.tones, symbol.modules, Quad(symbol.evidence.pose)
    fine = min(max(round(1.5 * quad.size[0] / columns), _FINENESS[0]), _FINENESS[1])
    sample = standardize(quad.resample(climb.frame, (fine * columns, fine * rows), (0, 0))[0])
    climb.show(sample)
    for better in islice(equalize(sample, ink, fixed_pattern(symbol.format, rows, columns)), _MOST_ROUNDS):
        climb.spend(ink.size / EQUALIZED_MODULES_A_STEP)
        if reads := _decide(climb, symbol, better):
            yield reads
            return
        if np.count_nonzero(better * ink < 0) < _SETTLED * ink.size:
            break
        ink = better
    yield []


def may_be_shaded(climb: MatrixState) -> bool:
    symbol = climb.lattices.symbol
    return symbol is not None and symbol.quad.size[0] > _LEAST_SHADED_PITCH * symbol.modules[0]


def by_ratio(climb: MatrixState) -> Turns:
    """A screen's moiré dims light modules by far more than half, yet leaves them lighter than the dark ones.

    So one threshold for the whole symbol parts them, if it is set among the logarithms of their tones.
    """
    symbol = climb.lattices.symbol
    assert symbol
    columns, rows = symbol.modules
    sample = Quad(symbol.evidence.pose).resample(climb.frame, (5 * columns, 5 * rows), (0, 0))[0]
    tones = cv2.LUT(cv2.blur(sample, (3, 3))[2::5, 2::5].copy(), _LOGARITHMS)
    ink = np.float32(cv2.threshold(tones, 0, 255, cv2.THRESH_OTSU)[0] + 0.5) - tones
    yield _decide(climb, symbol, ink * np.sign(np.vdot(ink, symbol.evidence.tones)))


def _decide(climb: MatrixState, symbol: MeasuredSymbol, ink: NDArray[Any]) -> list[Read]:
    return decide_symbol(climb, symbol._replace(evidence=replace(symbol.evidence, tones=ink)), is_sharp=True)
