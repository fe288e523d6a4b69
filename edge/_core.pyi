"""The pixel loops in cpp/. Arguments are positional; arrays are uint8 planes with any row stride."""

from collections.abc import Sequence
from typing import Any

from numpy.typing import NDArray

from edge.formats import Kind
from edge.geometry import Corners

_Plane = NDArray[Any]

GALLO_CELL: int
SOROS_CELL: int
YUN_CELL: int
PAGE_SCALE: int
PAGE_MARGIN: int
UNFIXED: int
VECTOR_PATH: str
"""The instructions that the kernels use here: NEON, AVX2, SSE2 or scalar."""

def shrink(frame: _Plane, width: int, height: int, threads: int, /) -> _Plane: ...
def measure_lean(
    frame: _Plane, centre: complex, across: complex, down: complex, /
) -> tuple[float, float, float]: ...
def measure_drift(tones: _Plane, column_width: float, /) -> tuple[float, float]: ...
def band_profile(band: _Plane, inverted: bool, first: int, end: int, /) -> NDArray[Any]: ...
def row_slopes(tones: _Plane, /) -> tuple[list[list[int]], list[float], list[float]]: ...
def column_slopes(tones: _Plane, first: int, end: int, /) -> tuple[NDArray[Any], float]: ...
def draw_bar_row(float_edges: NDArray[Any], /) -> tuple[_Plane, NDArray[Any], float]: ...
def bar_edges(float_profile: NDArray[Any], first: int, end: int, /) -> NDArray[Any]: ...
def follow_bars(rows: _Plane, /) -> NDArray[Any]: ...

class Redrawing:
    """See cpp/linear/redrawing.h."""

    grammar: int
    backwards: bool
    patterns: list[str]
    odds: list[float]
    flaws: list[float]
    jumps: list[float]
    checked: list[bool]
    bounds: list[float]
    papers: list[float]
    contrasts: list[float]
    edges: NDArray[Any]
    module: float
    first_module: float
    last_module: float
    blur: float
    unexplained: float
    noise: float
    misfit: float

class Grammar:
    def __init__(self, places: Sequence[tuple[Sequence[str], Sequence[int], bool, bool]], /) -> None: ...
    def redraw(
        self,
        tones: NDArray[Any],
        weights: NDArray[Any],
        edges: NDArray[Any],
        backwards: bool,
        settled: bool,
        /,
    ) -> Redrawing | None: ...

class Ends:
    start: float
    stop: float

def find_ends(float_profile: NDArray[Any], start: float, stop: float, /) -> list[Ends]: ...

class Search:
    def __init__(self, grammars: Sequence[Grammar], /) -> None: ...
    def find(
        self, tones: NDArray[Any], weights: NDArray[Any], ends: Ends, /
    ) -> tuple[list[Redrawing], int]: ...

def find_regions(
    frame: _Plane,
    maps: Sequence[tuple[Any, ...]],
    scale_x: float,
    scale_y: float,
    limit: int,
    threads: int,
    /,
) -> list[tuple[Corners, Kind, float]]: ...
def blob_boxes(ink: _Plane, min_area: int, /) -> NDArray[Any]: ...
def gallo_map(frame: _Plane, box: int, threads: int, /) -> _Plane: ...
def yun_map(
    frame: _Plane,
    magnitude: int,
    principal: float,
    max_entropy: float,
    min_votes: float,
    box: int,
    threads: int,
    /,
) -> _Plane: ...
def soros_maps(frame: _Plane, box: int, contrast: float, threads: int, /) -> tuple[_Plane, _Plane]: ...
def tighten(frame: _Plane, outline: Any, /) -> tuple[list[list[float]], float]: ...
def find_pitch(frame: _Plane, window: Any, /) -> tuple[list[list[float]], float]: ...
def fit_lattice(
    frame: _Plane, module: Any, outline: Any, spacing: int, stiffness: float, passes: int, /
) -> tuple[NDArray[Any], NDArray[Any]] | None: ...
def match_rings(ink: NDArray[Any], /) -> tuple[float, float]: ...
def find_symbols(
    ink: NDArray[Any], sizes: _Plane, /
) -> list[tuple[bool, bool, int, int, int, int, int, int, float]]: ...
def print_modules(
    ink: NDArray[Any], inverted: bool, sharpening: float, pattern: _Plane | None, /
) -> _Plane: ...
def describe_texture(frame: _Plane, columns: int, rows: int, threads: int, /) -> tuple[_Plane, _Plane]: ...
def lbp_codes(means: NDArray[Any], distance: int, /) -> NDArray[Any]: ...
def run_cascade(
    planes: NDArray[Any],
    window: int,
    stride: int,
    places: NDArray[Any],
    votes: NDArray[Any],
    thresholds: NDArray[Any],
    /,
) -> NDArray[Any]: ...
def count_votes(
    passes: list[tuple[_Plane, float, float]],
    scale: float,
    zero: int,
    min_score: float,
    piece_score: float,
    limit: int,
    /,
) -> list[tuple[Corners, Kind, float]]: ...
def suppress_overlaps(
    found: list[tuple[Corners, Kind, float]], min_score: float, piece_score: float, /
) -> list[tuple[Corners, Kind, float]]: ...

_Source = tuple[_Plane, int, _Plane, int]
_Area = tuple[complex, complex, complex]

def follow(
    source: _Source, stencil: NDArray[Any], expected: _Area, radius: int, /
) -> tuple[complex, complex, complex, float, float]: ...
def learn(
    source: _Source, stencil: NDArray[Any], area: _Area, most_views: int, forgets: bool, /
) -> float: ...
def take_fingerprint(
    source: _Source, area: _Area, width: int, height: int, /
) -> tuple[NDArray[Any], float]: ...
def compare_fingerprints(was: NDArray[Any], now: NDArray[Any], /) -> tuple[float, float]: ...
def measure_change(now: _Plane, reference: _Plane, threshold: int, /) -> tuple[int, float]: ...
def age_cells(now: _Plane, reference: _Plane, ages: _Plane, lit_ages: _Plane, threshold: int, /) -> None: ...
def measure_detail(plane: _Plane, /) -> _Plane: ...
def align(
    tones: NDArray[Any],
    weights: NDArray[Any],
    picture: _Plane,
    clear: _Plane,
    guess: Sequence[float],
    radius: int,
    /,
) -> tuple[list[float], float, float, float]: ...
def compare_blocks(
    known: NDArray[Any], known_weights: Any, tones: NDArray[Any], weights: Any, gain: float, side: int, /
) -> NDArray[Any]: ...
def scatter(
    picture: _Plane,
    to_cells: Sequence[float],
    trust: NDArray[Any],
    tones: NDArray[Any],
    weights: NDArray[Any],
    /,
) -> None: ...
