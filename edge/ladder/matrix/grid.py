"""Measuring a code module by module, along a lattice fitted to its edges."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from edge.geometry import Points, Quad, pairs
from edge.ladder.evidence import Evidence
from edge.ladder.matrix.patterns import DATA_MATRIX_SIZES, L_SHAPED, THREE_SQUARES
from edge.ladder.matrix.view import View
from edge.native import core

_MOST_OBLONG_WINDOW = 2  # Length over height; a longer window would thin out the spectrum along it.
_ON_THE_PERIOD = 0.85  # Of the changes of tone; if so many fall on every n-th row, n rows are one module.
_ON_ONE_COLOUR = 0.25  # Of the ink; a larger surplus on one colour of a chessboard is no chance.
_BETWEEN_TONES = 0.6  # Of half the contrast about its middle, where a drawn code has no pixel.
_LEAST_LONE_PIXELS = 0.03  # Of all; a code drawn at two pixels a module or more has none.

Placement = tuple[bool, bool, int, int, int, int, int, int, float]
"""Where a symbol lies among modules; cpp/matrix/finders.h lists the fields."""


class Pitch(NamedTuple):
    centre: complex
    across: complex
    down: complex
    """The sides of one module there."""
    strength: float
    """How far the edges' repetition stands out: up to 6 in noise, and about 25 in a clear code."""


class Surface(NamedTuple):
    """How freely a lattice bends; see cpp/matrix/lattice.h."""

    spacing: int
    stiffness: float
    passes: int


FLAT = Surface(5, 4, 1)  # Few knots, for speed.
CURVED = Surface(2, 2.5, 1)  # Follows folds and bottles.
STIFF = Surface(4, 9, 2)  # Bridges damage and noise.


def find_pitch(view: View, share: float, offset: complex = 0) -> Pitch:
    """In a window that is this share of the outline's sides, and `offset` sides from its centre."""
    centre, across, down = view.quad.axes
    centre += offset.real * across + offset.imag * down
    width, height = view.size
    sides = (
        share * min(1, _MOST_OBLONG_WINDOW * height / width) * across,
        share * min(1, _MOST_OBLONG_WINDOW * width / height) * down,
    )
    (_, right, below), strength = core.find_pitch(view.picture, pairs(centre, *sides))
    return Pitch(centre, complex(*right), complex(*below), strength)


class MeasuredSymbol(NamedTuple):
    """A symbol that was found by its finder and timing patterns. It need not be readable."""

    format: str
    evidence: Evidence
    """Its modules, upright: about 1 for ink and -1 for paper."""
    match: float
    """Agreement with those patterns: up to 0.65 by chance, and 1 at best."""

    @property
    def quad(self) -> Quad:
        """In the frame."""
        quad = Quad(self.evidence.pose)
        return quad if quad.area > 0 else Quad(self.evidence.pose[::-1])

    @property
    def modules(self) -> tuple[int, int]:
        """Across and down."""
        rows, columns = self.evidence.tones.shape
        return columns, rows


def placed_symbol(ink: NDArray[Any], placement: Placement, in_frame: Callable[..., Points]) -> MeasuredSymbol:
    """The symbol, turned upright. `in_frame` takes places among the modules of `ink`, as x + iy."""
    has_squares, inverted, x, y, step_x, step_y, columns, rows, match = placement
    corner = complex(x + (step_x < 0), y + (step_y < 0))
    arms = complex(step_x * columns), step_y * rows * 1j
    ink = ink[y::step_y, x::step_x][:rows, :columns]
    # The longer arm comes first, or else the one that does not mirror the symbol.
    if columns < rows if columns != rows else (step_x * step_y < 0) == has_squares:
        ink, arms = ink.T, arms[::-1]
    places = corner, corner + arms[0], corner + sum(arms), corner + arms[1]
    if not has_squares:  # The corner of an L is the lower left.
        ink, places = ink[::-1], places[::-1]
    evidence = Evidence(-ink if inverted else ink, 1.0, in_frame(*places))
    return MeasuredSymbol(THREE_SQUARES if has_squares else L_SHAPED, evidence, match)


def _period(dark: NDArray[Any]) -> int:
    """The rows that make a module. A harmonic of sharp edges can pass for the pitch of few modules."""
    changes = (dark[1:] != dark[:-1]).sum(1).tolist()
    most = _ON_THE_PERIOD * sum(changes)
    return next((rows for rows in (2, 3) for first in range(rows) if sum(changes[first::rows]) > most), 1)


class Grid:
    def __init__(self, view: View, pitch: Pitch, ink: NDArray[Any], knots: NDArray[Any]) -> None:
        self.view, self.pitch = view, pitch
        self.ink = ink
        """For each module, about 1 if dark and -1 if light."""
        self.knots = knots
        """The corners of every few modules."""

    @classmethod
    def fit(cls, view: View, pitch: Pitch, surface: Surface) -> "Grid | None":
        fitted = core.fit_lattice(view.picture, pairs(*pitch[:3]), view.quad.points.tolist(), *surface)
        return fitted and cls(view, pitch, *fitted)

    def refit(self, surface: Surface) -> "Grid | None":
        """Over all that this lattice has reached, less its outer knots, which lie beyond the code."""
        reached = Quad(self.knots[(1, 1, -2, -2), (1, -2, -2, 1)])
        grew = reached.area > self.view.quad.area
        return Grid.fit(self.view.outlined(reached) if grew else self.view, self.pitch, surface)

    @classmethod
    def of_pixels(cls, view: View) -> "Grid | None":
        """Each pixel a module, as generators draw at their smallest. Only for two tones, with lone pixels."""
        crop = view.cropped(min(view.size) / 4)
        darkest, lightest, _, _ = cv2.minMaxLoc(crop.picture)
        middle, half = (darkest + lightest) / 2, (lightest - darkest) / 2
        between = np.array(middle - _BETWEEN_TONES * half), np.array(middle + _BETWEEN_TONES * half)
        if cv2.countNonZero(cv2.inRange(crop.picture, *between)):
            return None
        ink = (np.float32(middle) - crop.picture.astype(np.float32)) / np.float32(half)
        lone = ((way[1:-1] * way[:-2] < 0) & (way[1:-1] * way[2:] < 0) for way in (ink, ink.T))
        if max(map(np.count_nonzero, lone)) <= _LEAST_LONE_PIXELS * ink.size:
            return None
        rows, columns = ink.shape
        knots = np.stack(np.meshgrid(np.arange(columns + 1), np.arange(rows + 1)), -1).astype(np.float32)
        return cls(crop, Pitch(0, 1, 1j, 0), ink, knots)

    def symbols(self) -> Iterator[MeasuredSymbol]:
        """The likeliest first; any way up, mirrored, inverted or with damaged finder patterns."""
        for placement in core.find_symbols(self.ink, DATA_MATRIX_SIZES):
            yield placed_symbol(self.ink, placement, self.in_frame)

    def coarser_pitch(self, shows_symbol: bool) -> Pitch | None:
        """Where the ink shows that this lattice is finer than the modules."""
        pitch = self.pitch
        dark = self.ink[: len(self.ink) // 2 * 2, : self.ink.shape[1] // 2 * 2] > 0
        wide, tall = _period(dark.T), _period(dark)
        if wide * tall > 1:
            return pitch._replace(across=wide * pitch.across, down=tall * pitch.down)
        # Along the diagonals of dots, ink keeps to one colour of a chessboard.
        inked = np.count_nonzero(dark)
        surplus = abs(2 * (np.count_nonzero(dark[::2, ::2]) + np.count_nonzero(dark[1::2, 1::2])) - inked)
        if not shows_symbol and surplus > _ON_ONE_COLOUR * inked + inked**0.5:
            return pitch._replace(across=pitch.across + pitch.down, down=pitch.down - pitch.across)
        return None

    def in_frame(self, *places: complex) -> Points:
        """`places` count modules."""
        knots = self.knots.view(np.complex64)[..., 0]
        last_row, last_column = knots.shape[0] - 2, knots.shape[1] - 2
        spacing = len(self.ink) // (last_row + 1)
        points = []
        for place in places:
            x, y = place.real / spacing, place.imag / spacing
            column = 0 if x < 0 else last_column if x > last_column else int(x)
            row = 0 if y < 0 else last_row if y > last_row else int(y)
            (a, b), (c, d) = knots[row : row + 2, column : column + 2].tolist()
            upper, lower = a + (b - a) * (x - column), c + (d - c) * (x - column)
            points.append(upper + (lower - upper) * (y - row))
        return self.view.in_frame(pairs(*points))
