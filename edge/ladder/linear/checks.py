"""What one band can tell about whether its value is true."""

from functools import lru_cache

import numpy as np

from edge.decode import Decoded
from edge.ladder.linear.strip import Array, Rows, Strip
from edge.symbols import make_symbol

OPEN_ENDED = {"I2/5": 0.7, "Codabar": 0.7, "UPC-E": 0.7, "EAN-8": 0.4}
"""A part of a longer code can be a whole, valid symbol of these, so each must span this share of its region.

An EAN-8 is seven tenths of a UPC-A, so there the share proves little, and its quiet zones must do.
"""
TWO_WIDTHS = ("I2/5", "Codabar", "CODE-39")
"""These have no check character."""
_RETAIL = ("EAN-13", "EAN-8", "UPC-A", "UPC-E")
_CHARACTER_ELEMENTS = {"CODE-39": 10, "Codabar": 8}  # The last of them is a gap of any width.
_NEIGHBOURHOOD = np.array((1, 3, 4, 4, 4, 4, 4, 4, 4, 3, 1), np.float32)


def is_whole(strip: Strip, rows: Rows, profile: Array, edges: Array, least_span: float) -> bool:
    """Both quiet zones are blank and inside the frame, and the code spans enough of its region."""
    if edges[-1] - edges[0] < least_span * strip.code_width:
        return False
    widths = edges[1:] - edges[:-1]
    first, end = strip.visible(rows)
    for edge, outward, near in ((edges[0], -1, widths[:14]), (edges[-1], 1, widths[-14:])):
        narrow = np.sort(near[1:] + near[:-1])[1] / 2
        quiet = max(4.7 * narrow, 1.4 * near.max())
        if not first <= edge + outward * quiet <= end:
            return False
        blank, bars = (
            profile[slice(*sorted(max(0, round(edge + outward * distance)) for distance in span))]
            for span in ((1.7 * narrow, quiet), (0, -near.sum()))
        )
        if len(blank) and len(bars) and blank.min() < bars.mean():
            return False
    return True


def fits(decoded: Decoded, edges: Array, tolerance: float) -> bool:
    """Whether every element is within this many modules of the value as it would be printed.

    zxing-cpp takes the nearest pattern even when it is far off, and a check digit lets one such guess in ten
    through. The symbologies that are not measured here have check characters that do better.
    """
    misfit = _MISFITS.get(decoded.format)
    if misfit is None:
        return True
    seen = edges[1:] - edges[:-1]
    # Only zxing-cpp tells, so the other way is tried too.
    backwards = decoded.corners[0] > decoded.corners[1]
    return any(misfit(decoded, seen[::step]) <= tolerance for step in ((-1, 1) if backwards else (1, -1)))


def module_width(decoded: Decoded, edges: Array, narrow: float) -> float:
    if decoded.format in _RETAIL:
        return float((edges[-1] - edges[0]) / _ideal_widths(decoded.format, decoded.text).sum())
    return narrow


@lru_cache(256)
def _ideal_widths(format: str, text: str) -> Array:
    try:
        return make_symbol(format, text).element_widths()
    except ValueError:  # No such symbol can be printed.
        return np.empty(0)


def _errors(seen: Array, ideal: Array) -> Array:
    """In modules, without what perspective, curvature and ink spread explain."""
    scale = np.convolve(ideal, _NEIGHBOURHOOD, "same") / (np.convolve(seen, _NEIGHBOURHOOD, "same") + 1e-6)
    errors = seen * scale - ideal
    spread = 2 * errors[::2].sum() / (len(errors) + 1)
    errors[::2] -= spread
    errors[1::2] += spread
    return errors


def _retail_misfit(decoded: Decoded, seen: Array) -> float:
    ideal = _ideal_widths(decoded.format, decoded.text)
    if len(seen) != len(ideal):
        return np.inf
    # A misread last digit of UPC-E moves the zeros that it stands for, which the check digit can miss.
    return float(np.abs(_errors(seen, ideal)).max()) * (1.4 if decoded.format == "UPC-E" else 1)


def _telepen_misfit(decoded: Decoded, seen: Array) -> float:
    """Its elements are 1 or 3 wide, but zxing-cpp takes any as one of these."""
    return float(np.abs(_errors(seen, np.where(seen > 1.15 * seen.mean(), 3.0, 1.0))).max() / 1.5)


def _two_width_misfit(decoded: Decoded, seen: Array) -> float:
    """Printers choose how much wider a wide element is, so three quarters of that step count as a module."""
    wide = _ideal_widths(decoded.format, decoded.text) > 1
    if len(seen) != len(wide):
        return np.inf
    ratio = float(seen[wide].sum() / (seen[~wide].sum() + 1e-6) * (len(wide) / wide.sum() - 1))
    if ratio < 1.5:
        return np.inf
    errors = _errors(seen, 1 + (ratio - 1) * wide)
    errors[wide] *= -1  # A wide element that is wider still is no nearer to another value.
    if elements := _CHARACTER_ELEMENTS.get(decoded.format):
        errors[elements - 1 :: elements] = 0
    return float(errors.max() / (0.75 * (ratio - 1)))


_MISFITS = (
    dict.fromkeys(_RETAIL, _retail_misfit)
    | dict.fromkeys(TWO_WIDTHS, _two_width_misfit)
    | {"Telepen": _telepen_misfit}
)
