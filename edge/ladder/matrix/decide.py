"""From measured modules to a value, and whether error correction really vouches for it."""

import numpy as np

from edge.decode import Decoded
from edge.formats import FLAWLESS, FORMATS, formats_with
from edge.frames import Gray
from edge.geometry import Points, Quad
from edge.ladder.climb import Climb
from edge.ladder.matrix.grid import Grid, MeasuredSymbol
from edge.ladder.matrix.patterns import fixed_pattern
from edge.native import core
from edge.results import Read

SQUARES, ROWS, RINGED = (
    formats_with(layout="squares"),
    formats_with(layout="rows"),
    formats_with(finder="rings"),
)

_SHARPENING = 0.16  # Of each neighbour's tone, which is about what blur adds to a module that is still read.
_LEAST_SHARE_OF_REGION = 0.25  # Of its area, for the weakest symbols.
_ONE_WAY = 1.5  # Times as many edges one way as the other, from which modules are rows of bars.
_LEAST_RINGS = 0.65  # Agreement with a pattern of rings; random modules reach 0.55.
_MOST_RINGED_SIDE = 170  # Modules: the largest Aztec code with its surroundings.
_MOST_MODULES_ANY_WAY = 15_000  # The largest MicroPDF417 or rMQR, with its surroundings.
_MODULES_A_RUN = 1.95  # Between the 2.1 of a PDF417 character and the 1.7 of a MicroPDF417 row address.


def is_trusted(decoded: Decoded, share_of_region: float) -> bool:
    rule = FORMATS[decoded.format].least_spare
    least_spare = rule.get(decoded.version, rule.get("", -1))
    # A finder pattern of a larger symbol, with whatever lies beside it, can pass for one of the weakest.
    return decoded.spare > least_spare and (
        least_spare < FLAWLESS or share_of_region > _LEAST_SHARE_OF_REGION
    )


def trusted_reads(climb: Climb, decoded: Decoded, corners: Points, columns: float) -> list[Read]:
    """The read, if it can be trusted. `corners` are in the frame."""
    quad = Quad(corners)
    if not is_trusted(decoded, abs(quad.area / climb.quad.area)):
        climb.refused_a_value = True
        return []
    clockwise = corners if quad.area > 0 else corners[[0, 3, 2, 1]]
    return [decoded.as_read(clockwise, quad.size[0] / columns, climb.rung)]


def columns_of(decoded: Decoded, sample: Gray) -> float:
    """The modules across a symbol. Where its version does not tell, the runs along its rows do."""
    if decoded.columns:
        return decoded.columns
    quad = Quad(decoded.corners)
    rows, _ = quad.resample(sample, (round(2 * max(quad.size)) + 2, 7), (0, 0))
    return _MODULES_A_RUN * (np.count_nonzero(np.diff(rows > rows.mean())) / len(rows) + 1)


def decide_symbol(climb: Climb, symbol: MeasuredSymbol, is_sharp: bool = False) -> list[Read]:
    """Its modules as they are, and then less what blur may have added from their neighbours."""
    ink = symbol.evidence.tones
    for sharpening in (0,) if is_sharp else (0, _SHARPENING):
        page = core.print_modules(ink, False, sharpening, fixed_pattern(symbol.format, *ink.shape))
        climb.show(page)
        for decoded in climb.decoder.decode(page, (symbol.format,), "fixed", pure=True):
            if reads := trusted_reads(climb, decoded, symbol.evidence.pose, ink.shape[1]):
                return reads
    return []


def decide_other_formats(climb: Climb, grid: Grid, any_way: bool) -> list[Read]:
    """Those that the decoder finds among the modules by itself. `any_way` costs eight decodes, not one."""
    dark = grid.ink > 0
    is_small = dark.size < _MOST_MODULES_ANY_WAY
    across = np.count_nonzero(dark[:, 1:] != dark[:, :-1]) / abs(grid.pitch.across)
    down = np.count_nonzero(dark[1:] != dark[:-1]) / abs(grid.pitch.down)
    if max(across, down) > _ONE_WAY * min(across, down):
        for inverted in False, True:
            if reads := _search(climb, grid, ROWS, inverted, is_small, transposed=bool(down > across)):
                return reads
    if min(dark.shape) <= _MOST_RINGED_SIDE:
        for inverted, rings in zip((False, True), core.match_rings(grid.ink), strict=True):
            if rings >= _LEAST_RINGS and (
                reads := _search(climb, grid, RINGED, inverted, any_way and is_small)
            ):
                return reads
    return []


def _search(
    climb: Climb,
    grid: Grid,
    formats: tuple[str, ...],
    inverted: bool,
    any_way: bool,
    transposed: bool = False,
) -> list[Read]:
    page = core.print_modules(grid.ink.T if transposed else grid.ink, inverted, 0, None)
    climb.show(page)
    reads = []
    for decoded in climb.decoder.decode(page, formats, "fixed", any_way=any_way):
        places = np.divide(decoded.corners, core.PAGE_SCALE) - core.PAGE_MARGIN
        corners = grid.in_frame(*(complex(y, x) if transposed else complex(x, y) for x, y in places.tolist()))
        reads += trusted_reads(climb, decoded, corners, columns_of(decoded, page))
    return reads
