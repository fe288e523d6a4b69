"""The fixed patterns of QR Code and Data Matrix, drawn afresh over modules that were read."""

from functools import cache

import numpy as np

from edge.formats import formats_with
from edge.frames import Gray
from edge.native import core

(THREE_SQUARES,), (L_SHAPED,) = formats_with(finder="three squares"), formats_with(finder="L")

_SQUARE = (10, 12, 14, 16, 18, 20, 22, 24, 26, 32, 36, 40, 44, 48, 52, 64, 72, 80, 88, 96, 104, 120, 132, 144)
_COLUMNS_BY_ROWS = {  # ISO/IEC 16022 and 21471
    8: (18, 32, 48, 64, 80, 96, 120, 144),
    12: (26, 36, 64, 88),
    16: (36, 48, 64),
    20: (36, 44, 64),
    22: (48,),
    24: (48, 64),
    26: (40, 48, 64),
}
_OBLONG = [(columns, rows) for rows, widths in _COLUMNS_BY_ROWS.items() for columns in widths]
DATA_MATRIX_SIZES = np.array([(side, side) for side in _SQUARE] + _OBLONG, np.uint8)


def fixed_pattern(format: str, rows: int, columns: int) -> Gray:
    """Of an upright symbol: 0 for ink, 255 for paper, and `core.UNFIXED` where its data lies."""
    return _qr_code(rows) if format == THREE_SQUARES else _data_matrix(rows, columns)


@cache
def _qr_code(side: int) -> Gray:
    pattern = np.full((side, side), core.UNFIXED, np.uint8)
    pattern[6] = pattern[:, 6] = np.arange(side) % 2 * 255
    rings = np.abs(np.mgrid[-3:5, -3:5]).max(0)
    for corner in (pattern, pattern[::-1], pattern[:, ::-1]):
        corner[:8, :8] = np.isin(rings, (2, 4)) * 255
    return pattern


@cache
def _data_matrix(rows: int, columns: int) -> Gray:
    pattern = np.full((rows, columns), core.UNFIXED, np.uint8)
    pattern[0] = np.arange(columns) % 2 * 255
    pattern[::-1, -1] = np.arange(rows) % 2 * 255
    pattern[:, 0] = pattern[-1] = 0
    return pattern
