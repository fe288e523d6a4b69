"""Whether a region holds bars, and where they really begin and end, since a localizer's ends are rough."""

import numpy as np

from edge.ladder.linear.pose import Pose
from edge.ladder.linear.strip import Array, Strip

_LONGEST_SPACE = 0.075  # Of the code's length; EAN-8's is 0.06.
_LEAST_UNEVENNESS = 1.2  # From one pair of bar and space to the next, codes change by about 1.45 times.


def fitted_length(strip: Strip, pose: Pose, strength: Array) -> tuple[Pose, bool]:
    """The pose around the run of bars that fills most of the region, and whether that run may go on."""
    code = strip.coarse_code
    length = code.stop - code.start
    typical = np.sort(strength[code])[int(0.85 * length)]
    columns = np.flatnonzero(strength > 0.3 * typical)
    if len(columns) < 2:
        return pose, False
    gap = _LONGEST_SPACE * length
    breaks = np.flatnonzero(columns[1:] - columns[:-1] > gap)
    starts, stops = columns[np.append(0, breaks + 1)], columns[np.append(breaks, -1)]
    best = (np.minimum(stops, code.stop) - np.maximum(starts, code.start)).argmax()
    start, stop = int(starts[best]), int(stops[best]) + 1
    open_start, open_stop = start < gap / 2, stop > len(strength) - gap / 2
    left = (start - code.start) / length - 0.5 - 0.3 * open_start
    right = (stop - code.start) / length - 0.5 + 0.3 * open_stop
    if right - left < 0.3:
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
