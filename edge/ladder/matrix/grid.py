"""Reading a code module by module, along a lattice fitted to its edges."""

from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from edge.decode import Decoder
from edge.ladder.matrix.patterns import DATA_MATRIX_SIZES, fixed_pattern
from edge.ladder.matrix.trust import modules_across, to_reads
from edge.ladder.matrix.view import Points, View, pairs
from edge.native import core
from edge.results import Read

_MOST_OBLONG_WINDOW = 2
_SHARPENINGS = 0, 0.16
"""A symbol is read as it is, and then less what blur has added from each module's neighbours."""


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


class Way(NamedTuple):
    """How a lattice's modules are turned before decoding."""

    swapped: bool = False
    step_x: int = 1
    step_y: int = 1
    inverted: bool = False


STIFF = Surface(4, 9, 2)
FLAT = Surface(5, 4, 1)
CURVED = Surface(2, 2.5, 1)


def find_pitch(view: View, share: float, offset: complex) -> Pitch:
    """In a window that is this share of the outline's sides, and `offset` sides from its centre."""
    centre, across, down = view.axes
    centre += offset.real * across + offset.imag * down
    width, height = view.size
    sides = (
        share * min(1, _MOST_OBLONG_WINDOW * height / width) * across,
        share * min(1, _MOST_OBLONG_WINDOW * width / height) * down,
    )
    (_, right, below), strength = core.find_pitch(view.picture, pairs(centre, *sides))
    return Pitch(centre, complex(*right), complex(*below), strength)


class Placement(NamedTuple):
    """Where a symbol lies among the modules; see cpp/matrix/finders.h."""

    qr: bool
    inverted: bool
    x: int
    y: int
    step_x: int
    step_y: int
    columns: int
    rows: int
    match: float


class Sighting(NamedTuple):
    """The finder and timing patterns of a symbol, which need not be readable."""

    match: float
    """Agreement with those patterns: up to 0.65 by chance, and 1 at best."""
    corners: Points
    """Clockwise, in the frame."""
    columns: int
    rows: int


def _period(dark: NDArray[Any]) -> int:
    """The rows that make a module. A harmonic of sharp edges can pass for the pitch of few modules."""
    changes = (dark[1:] != dark[:-1]).sum(1).tolist()
    most = 0.85 * sum(changes)
    return next((rows for rows in (2, 3) for first in range(rows) if sum(changes[first::rows]) > most), 1)


class Grid:
    def __init__(self, view: View, pitch: Pitch, ink: NDArray[Any], knots: NDArray[Any]) -> None:
        self.view, self.pitch = view, pitch
        self.ink = ink
        """For each module, about 1 if dark and -1 if light."""
        self.knots = knots
        """The corners of every few modules."""
        self.symbol: Sighting | None = None
        """The likeliest symbol that `read` saw."""

    @classmethod
    def fit(cls, view: View, pitch: Pitch, surface: Surface) -> "Grid | None":
        fitted = core.fit_lattice(view.picture, pairs(*pitch[:3]), view.outline.tolist(), *surface)
        return fitted and cls(view, pitch, *fitted)

    def refit(self, surface: Surface) -> "Grid | None":
        """Over all that this lattice has reached, less its outer knots, which lie beyond the code."""
        reached = self.knots[(1, 1, -2, -2), (1, -2, -2, 1)]
        grew = cv2.contourArea(reached, oriented=True) > cv2.contourArea(self.view.outline)
        return Grid.fit(self.view.outlined(reached) if grew else self.view, self.pitch, surface)

    @classmethod
    def of_pixels(cls, view: View) -> "Grid | None":
        """Each pixel a module, as generators draw at their smallest. Only for two tones, with lone pixels."""
        crop = view.cropped(0.25 * min(view.size))
        darkest, lightest, _, _ = cv2.minMaxLoc(crop.picture)
        middle, half = (darkest + lightest) / 2, (lightest - darkest) / 2
        if cv2.countNonZero(
            cv2.inRange(crop.picture, np.array(middle - 0.6 * half), np.array(middle + 0.6 * half))
        ):
            return None
        ink = (np.float32(middle) - crop.picture.astype(np.float32)) / np.float32(half)
        lone = ((way[1:-1] * way[:-2] < 0) & (way[1:-1] * way[2:] < 0) for way in (ink, ink.T))
        if max(map(np.count_nonzero, lone)) <= 0.03 * ink.size:
            return None
        rows, columns = ink.shape
        knots = np.stack(np.meshgrid(np.arange(columns + 1), np.arange(rows + 1)), -1).astype(np.float32)
        return cls(crop, Pitch(0, 1, 1j, 0), ink, knots)

    def read(self, decoder: Decoder, rung: str) -> list[Read]:
        """QR Codes and Data Matrices, any way up, mirrored, inverted or with damaged finder patterns."""
        reads: list[Read] = []
        for placement in core.find_symbols(self.ink, DATA_MATRIX_SIZES):
            reads += self._read_placed(decoder, rung, Placement(*placement))
        return reads

    def _read_placed(self, decoder: Decoder, rung: str, placement: Placement) -> list[Read]:
        qr, inverted, x, y, step_x, step_y, columns, rows, match = placement
        format = "QR-Code" if qr else "DataMatrix"
        corner = complex(x + (step_x < 0), y + (step_y < 0))
        arms = complex(step_x * columns), step_y * rows * 1j
        ink = self.ink[y::step_y, x::step_x][:rows, :columns]
        # The longer arm comes first, or else the one that does not mirror the symbol.
        if columns < rows if columns != rows else (step_x * step_y < 0) == qr:
            ink, arms, columns, rows = ink.T, arms[::-1], rows, columns
        places = corner, corner + arms[0], corner + sum(arms), corner + arms[1]
        if not qr:
            ink, places = ink[::-1], places[::-1]
        corners = self._in_picture(*places)
        for sharpening in _SHARPENINGS:
            page = core.print_modules(ink, inverted, sharpening, fixed_pattern(format, rows, columns))
            for decoded in decoder.decode(page, (format,), "fixed", pure=True):
                if reads := to_reads(decoded, self.view, corners, columns, rung):
                    return reads
        if self.symbol is None and cv2.isContourConvex(corners):
            corners = corners if cv2.contourArea(corners, oriented=True) > 0 else corners[::-1]
            self.symbol = Sighting(match, self.view.in_frame(corners), columns, rows)
        return []

    def true_pitch(self) -> Pitch | None:
        """Where the ink shows that this lattice is finer than the modules."""
        pitch = self.pitch
        dark = self.ink[: len(self.ink) // 2 * 2, : self.ink.shape[1] // 2 * 2] > 0
        wide, tall = _period(dark.T), _period(dark)
        if wide * tall > 1:
            return pitch._replace(across=wide * pitch.across, down=tall * pitch.down)
        # Along the diagonals of dots, ink keeps to one colour of a chessboard.
        even = np.count_nonzero(dark[::2, ::2]) + np.count_nonzero(dark[1::2, 1::2])
        if not self.symbol and abs(2 * even - np.count_nonzero(dark)) > 0.25 * np.count_nonzero(dark) + 20:
            return pitch._replace(across=pitch.across + pitch.down, down=pitch.down - pitch.across)
        return None

    def read_any(self, decoder: Decoder, formats: tuple[str, ...], rung: str, way: Way) -> list[Read]:
        """A code that the decoder finds among the modules by itself."""
        ink = (self.ink.T if way.swapped else self.ink)[:: way.step_y, :: way.step_x]
        page = core.print_modules(ink, way.inverted, 0, None)
        reads = []
        for decoded in decoder.decode(page, formats, "fixed"):
            places = (np.divide(decoded.corners, core.PAGE_SCALE) - core.PAGE_MARGIN) * (
                way.step_x,
                way.step_y,
            )
            places += (way.step_x < 0) * ink.shape[1], (way.step_y < 0) * ink.shape[0]
            corners = self._in_picture(
                *(complex(y, x) if way.swapped else complex(x, y) for x, y in places.tolist())
            )
            reads += to_reads(decoded, self.view, corners, modules_across(decoded, page), rung)
        return reads

    def _in_picture(self, *places: complex) -> Points:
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
        return np.array(pairs(*points), np.float32)
