"""From one band of a strip to the values in it that pass their checks."""

from typing import NamedTuple

from edge.decode import Decoded, Decoder
from edge.formats import FORMATS
from edge.ladder.linear.checks import OPEN_ENDED, fits, is_whole, module_width
from edge.ladder.linear.strip import Array, Rows, Strip
from edge.native import core

_FORMATS = tuple(name for name, entry in FORMATS.items() if entry.kind == "linear")
_LEAST_EDGES = 20
_DATABAR_EDGES = range(46, 52)
_MOST_PLAIN_MISFIT = 0.55
_NARROW_SPACE_PIXELS = 10


class Sighting(NamedTuple):
    """One band's value. Positions are in the strip's samples."""

    decoded: Decoded
    rows: Rows
    start: float
    stop: float
    module: float


def plain_sightings(strip: Strip, decoder: Decoder, inverted: bool, rows: Rows) -> list[Sighting]:
    profile = strip.profile(rows, inverted)
    return sightings(strip, rows, profile, strip.edges(profile), decoder, _MOST_PLAIN_MISFIT)


def sightings(
    strip: Strip, rows: Rows, profile: Array, edges: Array, decoder: Decoder, most_misfit: float
) -> list[Sighting]:
    if len(edges) < _LEAST_EDGES:
        return []
    row, places, narrow = core.draw_bar_row(edges)
    values = decoder.decode(row, _FORMATS, "fixed")
    if not values and len(edges) in _DATABAR_EDGES:  # zxing-cpp wants to see this one on several rows.
        values = decoder.decode(row.repeat(4, 0), ("DataBar",), "fixed")
    found = []
    for decoded in values:
        own = edges[_own_edges(decoded, places)]
        if len(own) < _LEAST_EDGES // 2 or not fits(decoded, own, most_misfit):
            continue
        if decoded.format not in OPEN_ENDED or is_whole(
            strip, rows, profile, own, OPEN_ENDED[decoded.format]
        ):
            found.append(
                Sighting(decoded, rows, float(own[0]), float(own[-1]), module_width(decoded, own, narrow))
            )
    return found


def _own_edges(decoded: Decoded, places: Array) -> slice:
    ends = [x for x, _ in decoded.corners]
    first, last = places.searchsorted((min(ends) - 2, max(ends) - 2)).tolist()
    first, end = first + first % 2, last + 2 - last % 2
    # zbar leaves an outer bar out of some symbols' positions.
    if 0 < first < len(places) and places[first] - places[first - 1] < _NARROW_SPACE_PIXELS:
        first -= 2
    if end < len(places) and places[end] - places[end - 1] < _NARROW_SPACE_PIXELS:
        end += 2
    return slice(first, end)
