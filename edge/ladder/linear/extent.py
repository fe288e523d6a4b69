"""Whether a region holds bars, and where they really begin and end, since a localizer's ends are rough."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from edge.frames import Gray
from edge.ladder.linear.pose import BarPose
from edge.ladder.linear.strip import FINE_ROWS, NARROW, WIDE, Array, Strip

# Noise and blur hide bars, so a likely region (True) needs to show less of them than a weak one.
_LEAST_LIKENESS = {True: 0.55, False: 0.93}  # Share of the contrast that runs along the bars.
_LEAST_EDGES = {True: 16, False: 30}
_MOST_EDGES_IN_NARROW = 130  # More leave a module under two samples.
_MOST_EXTENSIONS = 3  # Times that a strip grows where bars run out of it.
_GROWTH = 0.3  # Of its length, each time.
_SLIGHT_MOVE = 0.06  # Of the length; the strip's margin holds ends that are off by less.
_BAR_STRENGTH = 0.3  # Share of the strong columns' slope from which a column holds an edge.
_SHORTEST_RUN = 0.3  # Of the region's length; a shorter run of bars is not the code.
_LONGEST_SPACE = 0.075  # Of the code's length; EAN-8's is 0.06.
_GLANCE = 200  # Samples a side, in the look at a picture's tones.
_LEAST_PURE, _LEAST_PURE_INK = (
    0.6,
    0.02,
)  # Shares of a generator's pixels with exactly its two tones, and either.
_FLAWLESS = 0.4  # Gray levels by which a generator's bars vary along their length, even in a JPEG.
_LEAST_UNEVENNESS = 1.2  # From one pair of bar and space to the next, codes change by about 1.45 times.


def fitted_strips(strip: Strip, located: BarPose, likely: bool) -> Iterator[Strip]:
    """The likeliest places of the code's ends, or none where the region holds no bars."""
    strength, likeness = strip.column_slopes()
    if likeness < _LEAST_LIKENESS[likely]:
        return
    given = strip.straightened()
    fitted, open_ended = _fitted_length(strip, given, strength)
    for _ in range(_MOST_EXTENSIONS):
        if open_ended:
            strip = Strip(strip.frame, fitted)
            fitted, open_ended = _fitted_length(strip, strip.straightened(), strip.column_slopes()[0])
    edges = len(strip.most_edges)
    if edges < _LEAST_EDGES[likely]:
        return
    long = edges > _MOST_EDGES_IN_NARROW and strip.samples_per_pixel < 2
    fine = partial(Strip, strip.frame, most_rows=FINE_ROWS, width=WIDE if long else NARROW)
    moved = abs(fitted.centre - given.centre) + abs(fitted.across - given.across) / 2
    if moved > _SLIGHT_MOVE * abs(given.across):
        yield fine(fitted)
    yield fine(given)
    if abs(located.lean * located.across) > located.height / 2:  # The scan may have left the bars.
        yield fine(fitted.square_to_bars() if located.levelled() is located else located)


def _fitted_length(strip: Strip, pose: BarPose, strength: Array) -> tuple[BarPose, bool]:
    """The pose around the run of bars that fills most of the region, and whether that run may go on."""
    code = strip.coarse_code
    length = code.stop - code.start
    typical = np.sort(strength[code])[int(0.85 * length)]
    columns = np.flatnonzero(strength > _BAR_STRENGTH * typical)
    if len(columns) < 2:
        return pose, False
    gap = _LONGEST_SPACE * length
    breaks = np.flatnonzero(columns[1:] - columns[:-1] > gap)
    starts, stops = columns[np.append(0, breaks + 1)], columns[np.append(breaks, -1)]
    best = (np.minimum(stops, code.stop) - np.maximum(starts, code.start)).argmax()
    start, stop = int(starts[best]), int(stops[best]) + 1
    open_start, open_stop = start < gap / 2, stop > len(strength) - gap / 2
    left = (start - code.start) / length - 0.5 - _GROWTH * open_start
    right = (stop - code.start) / length - 0.5 + _GROWTH * open_stop
    if right - left < _SHORTEST_RUN:
        return pose, False
    middle = (left + right) / 2
    fitted = pose._replace(
        centre=pose.point(middle, 0),
        across=pose.across * (right - left),
        lean=pose.lean + pose.fan * middle,
        fan=pose.fan * min(right - left, 1),
    )
    return fitted, open_start or open_stop


def is_inverted(strip: Strip) -> bool:
    """Whether both quiet zones are darker than the code."""
    profile = strip.profile(strip.bands(3)[0])
    code, reach = strip.code_columns, round(0.04 * strip.code_width)
    middle = profile[code].mean()
    before, after = profile[code.start - reach : code.start], profile[code.stop : code.stop + reach]
    return bool(np.median(before) < middle > np.median(after))  # A rough end may hold an outer bar.


def is_evenly_spaced(edges: Array) -> bool:
    """As slats, columns and ribs are."""
    periods = edges[2:] - edges[:-2] + 1e-3
    changes = np.maximum(periods[2:] / periods[:-2], periods[:-2] / periods[2:])
    return 2 * int(np.count_nonzero(changes < _LEAST_UNEVENNESS)) > len(changes)


def is_generated(frame: Gray, pose: BarPose) -> bool:
    """Whether the picture is a generator's file: it has two pure tones, or its bars follow its pixels."""
    glance = frame[:: len(frame) // _GLANCE + 1, :: frame.shape[1] // _GLANCE + 1]
    ink, paper = (np.count_nonzero(glance == tone) / glance.size for tone in (glance.min(), glance.max()))
    if _LEAST_PURE_INK < min(ink, paper) < 1 and ink + paper > _LEAST_PURE:
        return True
    is_level = abs(pose.across.real) > abs(pose.across.imag)
    lines, middle = (frame, pose.centre.imag) if is_level else (frame.T, pose.centre.real)
    index = int(min(max(middle + pose.height / 4, 0), len(lines) - 1))  # A stacked code's middle is no row.
    line, others = lines[index], lines[max(index - 2, 0) : index + 3].astype(np.int16)
    return bool(line.min() < line.max() and np.abs(others - line).mean() < _FLAWLESS)
