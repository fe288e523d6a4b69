"""Codes that look linear but need several rows at once."""

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

import cv2
import numpy as np

from edge.decode import Decoded, Decoder
from edge.formats import formats_with
from edge.geometry import rectangle
from edge.ladder.linear.candidates import compiled, without_borders
from edge.ladder.linear.grammars import grammar_named
from edge.ladder.linear.profile import Profile, measure
from edge.ladder.linear.strip import Array, Rows, Strip
from edge.ladder.linear.trust import explains
from edge.native import core
from edge.results import Read

_ROW_GRAMMARS = "databar-upper", "databar-lower", "databar-expanded"
_DATABAR = formats_with(grammar="databar") + formats_with(grammar="databar-expanded")
_FILM = formats_with(layout="bars", grammar="")
_ROWS = 96  # Of the strip: eight for each of the most rows that a symbol has.
_HEADROOM = 1.4  # Times the region's height is sampled, since an outline is rough.
_ONE_ROW_HEADROOM = 5  # The same, where the region holds only some of the rows.
_SAME_BARS = 0.7  # Likeness of two rows of the strip that show the same row of the symbol.
_CLEAR_BARS = 0.9  # The same, which a third of the rows must reach.
_WIDEST_SPACE = 11  # Modules. A finder pattern has one of 9.
_WIDEST_SEPARATOR = 4  # Modules between two rows, besides the strip's own coarseness.
_MOST_ROW_EDGES = 220  # Of the widest row.
_LEAST_ROW_EDGES = 16  # Of a last row with one character.
_CLEAR_BIT = 0.15  # Share of the contrast by which a film's bit must be off the middle.
_LAYERED = 0.75  # Likeness of the upper and the lower bars, below which they differ.
_ROW_MODULE, _ROW_HEIGHT = 4, 8  # Pixels in the picture that the decoder gets.


class _Row(NamedTuple):
    rows: Rows
    redrawing: core.Redrawing


def read_databar(code: Strip, decoder: Decoder, inverted: bool) -> list[Read]:
    """Each row is redrawn and trusted as any profile is, and the decoder gets the ideal rows."""
    # Thin bands of the strip at hand, so that most miss the separators, tell whether to sample a finer one.
    thin = (measure(code, (top, (top + bottom + 1) // 2), inverted) for top, bottom in code.bands(12)[:3])
    if not any(_redraw_row(profile, _ROW_GRAMMARS) for profile in thin):
        return []
    for headroom in _HEADROOM, _ONE_ROW_HEADROOM:
        strip = Strip(code.frame, code.pose._replace(height=headroom * code.pose.height), _ROWS, code.width)
        profiles = (measure(strip, rows, inverted) for rows in _like_rows(strip))
        trusted = [row for profile in profiles if (row := _redraw_row(profile, _ROW_GRAMMARS))]
        if not trusted:
            break
        if reads := [read for stack in _stacks(trusted, strip) for read in _decode(stack, strip, decoder)]:
            return reads
    return []


def _like_rows(strip: Strip) -> Iterator[Rows]:
    """The runs of rows that show the same bars, inside the frame."""
    middles = strip.in_frame([(strip.width / 2, row + 0.5) for row in range(strip.height)])
    inside = ((middles > 0) & (middles < strip.frame.shape[::-1])).all(1, keepdims=True)
    tones = strip.coarse[:, strip.coarse_code].astype(np.float32)
    slopes = (tones[:, 2:] - tones[:, :-2]) * inside
    shared = slopes @ slopes.T
    # Each row is compared with its run's first, since under blur it always resembles the one before.
    is_alike = (2 * shared > _SAME_BARS * (shared.diagonal() + shared.diagonal()[:, None])).tolist()
    top = 0
    for row in range(1, strip.height + 1):
        if row == strip.height or not is_alike[top][row]:
            if row - top > 2:
                rim = (row - top) // 4  # Blur mixes the separator into it.
                yield top + rim, row - rim
            top = row


def _redraw_row(profile: Profile, grammars: tuple[str, ...]) -> _Row | None:
    edges = profile.edges()
    if not _LEAST_ROW_EDGES <= len(edges) <= _MOST_ROW_EDGES:
        return None
    spaces = edges[2::2] - edges[1:-1:2]
    bars = max(
        np.split(edges, 2 * np.flatnonzero(spaces > _WIDEST_SPACE * core.draw_bar_row(edges)[2]) + 2), key=len
    )
    for own in (bars, *without_borders(bars)) if len(bars) >= _LEAST_ROW_EDGES else ():
        redrawings = [
            redrawing
            for name, backwards in product(grammars, (False, True))
            if (redrawing := compiled(name).redraw(profile.tones, profile.weights, own, backwards, True))
            and explains(redrawing, grammar_named(name))
        ]
        if redrawings:
            return _Row(profile.rows, min(redrawings, key=lambda each: each.misfit))
    return None


def _stacks(rows: list[_Row], strip: Strip) -> Iterator[list[_Row]]:
    """The rows of each symbol: those of two labels must never meet in the decoder."""
    stack = rows[:1]
    for row in rows[1:]:
        (top, bottom), (next_top, next_bottom) = stack[-1].rows, row.rows
        gap = next_top - bottom - (bottom - top + next_bottom - next_top) / 2 - 3
        if (
            gap * strip.pose.height / strip.height
            > _WIDEST_SEPARATOR * row.redrawing.module / strip.samples_per_pixel
        ):
            yield stack
            stack = []
        stack.append(row)
    yield stack


def _decode(stack: list[_Row], strip: Strip, decoder: Decoder) -> list[Read]:
    module = stack[0].redrawing.module
    middles = (
        np.arange(round(strip.width / module * _ROW_MODULE) + 2 * _ROW_HEIGHT) + 0.5 - _ROW_HEIGHT
    ) / _ROW_MODULE
    lines = []
    for _, redrawing in stack:
        ideal = redrawing.edges[-1] - redrawing.edges[::-1] if redrawing.backwards else redrawing.edges
        edges = ideal + round(min(redrawing.bounds) / module)
        lines.append(np.where(edges.searchsorted(middles) % 2, 0, 255).astype(np.uint8))
    picture = np.array(lines).repeat(_ROW_HEIGHT, 0)
    values = decoder.decode(picture, _DATABAR, "fixed") or decoder.decode(
        cv2.flip(picture, -1), _DATABAR, "fixed"
    )
    return [_as_read(decoded, stack, strip) for decoded in values[:1]]


def _as_read(decoded: Decoded, stack: list[_Row], strip: Strip) -> Read:
    bounds = [bound for row in stack for bound in row.redrawing.bounds]
    (top, first_end), (last_top, bottom) = stack[0].rows, stack[-1].rows
    top, bottom = max(top - (first_end - top) // 2, 0), min(bottom + (bottom - last_top) // 2, strip.height)
    corners = strip.in_frame(rectangle(min(bounds), top, max(bounds), bottom))
    return decoded.as_read(corners, stack[0].redrawing.module / strip.samples_per_pixel, "stacked")


def read_film(code: Strip, decoder: Decoder, inverted: bool) -> list[Read]:
    """A film's edge has a track of even bars, which times the bits in the track beside it."""
    eighth = code.height / 8
    tracks = [measure(code, (round(top * eighth), round((top + 2) * eighth)), inverted) for top in (1, 5)]
    for clock, data in tracks, tracks[::-1]:
        timing = _redraw_row(clock, ("film-clock",))
        if timing and (picture := _draw_film(timing.redrawing, data.tones)) is not None:
            stack = [_Row(each.rows, timing.redrawing) for each in tracks]
            return [_as_read(each, stack, code) for each in decoder.decode(picture, _FILM, "fixed")[:1]]
    return []


def _draw_film(clock: core.Redrawing, tones: Array) -> Array | None:
    """None unless every bit is clearly ink or paper, since one parity bit is all the check there is."""
    middles = (np.arange(round(clock.edges[-1])) + 0.5) / clock.edges[-1]
    bounds = clock.edges[[0, -2, -1]] / clock.edges[-1]
    columns, papers, contrasts = (
        np.interp(middles, bounds, each) for each in (clock.bounds, clock.papers, clock.contrasts)
    )
    ink = (papers - np.interp(columns - 0.5, np.arange(len(tones)), tones)) / np.maximum(contrasts, 1)
    if np.abs(ink - 0.5).min() < _CLEAR_BIT:
        return None
    tracks = np.pad(
        [clock.edges.searchsorted(middles * clock.edges[-1]) % 2 == 1, ink > 0.5], ((3, 0), (6, 6))
    )
    # zxing-cpp looks for film codes in a picture's lower half, clock track first.
    return np.where(tracks, 0, 255).astype(np.uint8).repeat(_ROW_HEIGHT, 0).repeat(_ROW_MODULE, 1)


def has_layers(code: Strip) -> bool:
    """Whether the upper bars differ from the lower ones."""
    sixths = core.shrink(code.coarse, code.coarse.shape[1], 6, 1)
    return core.row_slopes(sixths[1::3, code.coarse_code])[2][0] < _LAYERED


def has_rows_of_bars(code: Strip) -> bool:
    """Whether bars run on from most rows to the next, but not from top to bottom."""
    likeness = core.row_slopes(code.coarse[:, code.coarse_code])[2]
    rim = code.height // 6
    return sorted(likeness)[2 * code.height // 3] > _CLEAR_BARS and (
        min(likeness[rim:-rim]) < _SAME_BARS or has_layers(code)
    )
