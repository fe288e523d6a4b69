"""Values that a profile might show, each redrawn under fitted optics. Whether to trust one comes later."""

from collections.abc import Iterator
from functools import cache
from itertools import product
from typing import NamedTuple

from edge.decode import Decoded, Decoder
from edge.formats import FORMATS, formats_with
from edge.ladder.linear.grammars import Grammar, grammar_named
from edge.ladder.linear.profile import Profile
from edge.ladder.linear.strip import Array
from edge.ladder.linear.trust import PROPOSED, SEARCHED, Limits
from edge.native import core

_LINEAR = formats_with(layout="bars")
_SEARCHED_GRAMMARS = ("ean-13", "ean-8", "upc-e", "code-128", "code-93", "code-39", "codabar", "itf")
"""The others have thousands of characters, or are rare."""
_LEAST_EDGES = 20  # Fewer make no symbol.
_DATABAR_EDGES = range(46, 52)  # With up to three bars of clutter.
_NEAREST_BORDER, _FULL_QUIET = 2.2, 10  # Modules of space, between which a bar is a border to leave out.
_ROW_MODULE = 6  # Pixels in the row that the decoder gets.


class Proposal(NamedTuple):
    """What the decoder made of a row of edges. It takes the nearest pattern, however far off that is."""

    decoded: Decoded
    edges: Array
    """Of this symbol's bars, in the strip's columns."""


class Candidate(NamedTuple):
    decoded: Decoded
    profile: Profile
    redrawing: core.Redrawing
    limits: Limits = PROPOSED

    @property
    def grammar(self) -> Grammar:
        return grammar_named(FORMATS[self.decoded.format].grammar)

    @property
    def columns(self) -> tuple[float, float]:
        first, *_, last = self.redrawing.bounds
        return min(first, last), max(first, last)


@cache
def compiled(name: str) -> core.Grammar:
    return core.Grammar(grammar_named(name).places)


@cache
def _search() -> core.Search:
    return core.Search([compiled(name) for name in _SEARCHED_GRAMMARS])


def _decode(edges: Array, decoder: Decoder, formats: tuple[str, ...]) -> tuple[list[Decoded], Array]:
    """The values in these bars, and where each edge lies in the row that their corners refer to."""
    row, places, _ = core.draw_bar_row(edges)
    values = decoder.decode(row, formats, "fixed")
    if not values and len(edges) in _DATABAR_EDGES:  # zxing-cpp wants to see this one on several rows.
        values = decoder.decode(row.repeat(4, 0), formats_with(grammar="databar"), "fixed")
    return values, places


def propose(edges: Array, decoder: Decoder) -> list[Proposal]:
    if len(edges) < _LEAST_EDGES:
        return []
    values, places = _decode(edges, decoder, _LINEAR)
    proposals = (
        Proposal(each, edges[_own_edges(each, places)]) for each in values if FORMATS[each.format].grammar
    )
    return [each for each in proposals if len(each.edges) >= _LEAST_EDGES // 2]


def _own_edges(decoded: Decoded, places: Array) -> slice:
    left, right = min(decoded.corners)[0], max(decoded.corners)[0]
    first, last = places.searchsorted((left - 2, right - 2)).tolist()
    first, end = first - first % 2, last + 2 - last % 2
    # Decoders leave an outer bar out of some symbols' positions.
    if 0 < first < len(places) and places[first] - places[first - 1] < 2 * _ROW_MODULE:
        first -= 2
    if end < len(places) and places[end] - places[end - 1] < 2 * _ROW_MODULE:
        end += 2
    return slice(first, end)


def without_borders(edges: Array) -> Iterator[Array]:
    """The edges less outer bars that stand apart. Decoders want more room than a form's box leaves."""
    if len(edges) < _LEAST_EDGES:
        return
    spaces = (edges[2::2] - edges[1:-1:2]) / core.draw_bar_row(edges)[2]
    left, right = (
        [0, *(2 * bar + 2 for bar in range(2) if _NEAREST_BORDER < side[bar] < _FULL_QUIET)]
        for side in (spaces, spaces[::-1])
    )
    for first, last in list(product(left, right))[1:]:
        yield edges[first : len(edges) - last]


def _value_of(redrawing: core.Redrawing, grammar: str, decoder: Decoder) -> Decoded | None:
    """What the ideal bars say, if they pass their check."""
    values, _ = _decode(redrawing.edges * _ROW_MODULE, decoder, formats_with(grammar=grammar))
    return values[0] if values else None


def redraw(proposal: Proposal, profile: Profile, decoder: Decoder) -> Candidate | None:
    """The proposal, fitted to this profile, which need not be the one that its edges came from."""
    decoded, edges = proposal
    grammar = FORMATS[decoded.format].grammar
    backwards = decoded.corners[0] > decoded.corners[1]
    # Not every decoder tells the direction.
    for way, settled in (backwards, False), (not backwards, False), (backwards, True):
        redrawing = compiled(grammar).redraw(profile.tones, profile.weights, edges, way, settled)
        if redrawing and (value := _value_of(redrawing, grammar, decoder)):
            return Candidate(value, profile, redrawing)
    return None


def search(profile: Profile, decoder: Decoder) -> Iterator[tuple[Candidate | None, int]]:
    """For each likely pair of ends, the symbol that explains the profile best and the work that it took."""
    columns = profile.strip.code_columns
    for ends in core.find_ends(profile.tones, columns.start, columns.stop):
        redrawings, work = _search().find(profile.tones, profile.weights, ends)
        # Only the best may pass its check, or each further one would be another chance to pass by luck.
        value = (
            _value_of(redrawings[0], _SEARCHED_GRAMMARS[redrawings[0].grammar], decoder)
            if redrawings
            else None
        )
        yield Candidate(value, profile, redrawings[0], SEARCHED) if value else None, work
