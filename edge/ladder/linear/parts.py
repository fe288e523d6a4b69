"""Whether two reads of one value are two labels, or two parts of one that something lies across."""

import math
from dataclasses import replace

import numpy as np

from edge.formats import FORMATS
from edge.frames import Gray
from edge.geometry import corners_of
from edge.ladder.linear.pose import Pose
from edge.ladder.linear.rows import RowSlopes
from edge.ladder.linear.strip import Array, Strip
from edge.results import Read

_MOST_ASIDE = 0.3  # Of their length, by which two parts' middles may be out of line.
_WIDEST_GAP = 1.5  # Of their length.
_WIDEST_STREAK = 3.5  # Modules. A narrower blank is a highlight or a scratch, not the space between labels.
_IN_LINE = 2  # Modules by which a bar may miss its other part, if that is near.
_BEND = 0.06  # And further modules for each one between the parts' middles.
_SAME_HEIGHT = 0.85  # The least ratio of two like labels' heights, as reads give them.
_WIDER = 1.4  # Times the code's length is sampled, to see the label's sides.
_BLOCKS = 5  # Along the code. Each is judged alone, since a strap is never quite level.
_BARLESS = 0.12  # Share of the bars' contrast that may remain in a row without bars.
_PART_HIDDEN = 0.8  # Share of the other part's contrast, below which a part is hidden there.
_PRINT = 0.25  # Share of the contrast from which a darkening is print or the ground.
_SAME_PAPER = 3  # Gray levels, beyond those by which the quiet zones differ among themselves.


def are_parts_of_one(frame: Gray, one: Read, other: Read) -> bool:
    upper, lower = Pose.of_read(one.corners), Pose.of_read(other.corners)
    length, offset = abs(upper.across), (lower.centre - upper.centre) / upper.across
    distance = max(abs(offset.imag) * length, 2.0)
    gap = distance - (upper.height + lower.height) / 2
    aside = offset.real - offset.imag * upper.lean
    if min(abs(aside), abs(offset.real)) > _MOST_ASIDE or gap > _WIDEST_GAP * length:
        return False
    has_bars, module = FORMATS[one.format].kind == "linear", one.pixels_per_module
    if has_bars and gap < _WIDEST_STREAK * module:
        return True
    lean = offset.real * length / math.copysign(distance, offset.imag)
    between = Pose((upper.centre + lower.centre) / 2, 0.8 * upper.across, distance, lean)
    strip = Strip(frame, between, 96)
    if RowSlopes(strip.coarse).label_rows((0, 1))[1] == strip.height:
        return True
    # A thin part's own lean is rough, so the better of the two decides.
    back = (upper.centre - lower.centre) / lower.across
    miss = min(abs(aside), abs(back.real - back.imag * lower.lean)) * length
    if not has_bars or miss > _IN_LINE * module + _BEND * distance:
        return False
    heights = sorted((upper.height, lower.height))
    strip = Strip(frame, between._replace(across=_WIDER * upper.across), 96)
    return _lies_across(strip, module, heights[0] < _SAME_HEIGHT * heights[1])


def _lies_across(strip: Strip, module: float, heights_differ: bool) -> bool:
    """Whether something hides the bars between the strip's first and last rows.

    Each of two labels has paper of its own beyond its bars. A strap or a band of glare has another tone, or
    crosses the label's sides, or leaves parts of two heights.
    """
    tones = strip.coarse.astype(np.float32)
    per_pixel = strip.samples_per_pixel * tones.shape[1] / strip.width
    half = abs(strip.pose.across) / _WIDER * per_pixel / 2
    first, end = round(tones.shape[1] / 2 - half), round(tones.shape[1] / 2 + half)
    near, far = round(2 * module * per_pixel), round(5 * module * per_pixel) + 1
    rim = max(strip.height // 16, 1)
    own = np.stack((tones[:rim].mean(0), tones[-rim:].mean(0)))
    quiet = np.stack(
        (own[:, max(first - far, 0) : first - near].mean(1), own[:, end + near : end + far].mean(1))
    )
    if quiet.mean() < own[:, first:end].mean():  # Light bars.
        tones, own, quiet = 255 - tones, 255 - own, 255 - quiet
    blocks = np.array_split(np.arange(first, end), _BLOCKS)
    for side, columns in enumerate((blocks[0], blocks[-1])):
        contrasts = own[:, columns].std(1)
        if contrasts.min() < _PART_HIDDEN * contrasts.max():  # A slanting strap covers this corner.
            quiet[side] = quiet[side, contrasts.argmax()]

    papered, printed = 0, 0
    for block, columns in enumerate(blocks):
        least, most = (np.interp(block, (-0.5, _BLOCKS - 0.5), each) for each in np.sort(quiet).T)
        barless, light, dark = _describe_rows(tones[:, columns], own[:, columns])
        slack = _SAME_PAPER + (light - dark).min() / 2
        is_paper = barless & (least - slack < light) & (light < most + slack)
        if is_paper.sum() * strip.pose.height / strip.height >= module:
            papered += 1
            printed += (barless & (dark < least - _PRINT * np.ptp(own[:, columns]))).sum() > barless.sum() / 3
    if 2 * papered < _BLOCKS:
        return True
    if 2 * printed > papered:
        return False
    # Beside the label lies another ground, but a strap is as light there as on it.
    beside = (abs(own - quiet.mean()) > 4 * slack).all(0) & (
        abs(tones - quiet.mean()) < slack + np.ptp(quiet)
    )[rim:-rim].any(0)
    crosses = max(beside[: first - far].sum(), beside[end + far :].sum()) > 3 * module * per_pixel
    return heights_differ or bool(crosses)


def _describe_rows(tones: Array, own: Array) -> tuple[Array, Array, Array]:
    """For each row: whether it lacks the bars of the `own` ones, and its light and its dark tone."""
    bars = own - own.mean(1, keepdims=True)
    shares = tones @ bars.T / ((bars**2).sum(1) + 1)
    ordered = np.sort(tones)
    tenth = ordered.shape[1] // 10
    return shares.max(1) < _BARLESS, ordered[:, -1 - 2 * tenth], ordered[:, tenth]


def joined(one: Read, other: Read) -> Read:
    """The read of the whole label."""
    across = Pose.of(one.corners).across
    points = [complex(*corner) for corner in one.corners + other.corners]
    middle = sum(points) / len(points)
    left, right = (
        sorted(
            (p for p in points if (((p - middle) / across).real > 0) == side), key=lambda p: (p / across).imag
        )
        for side in (False, True)
    )
    corners = corners_of(left[0], right[0], right[-1], left[-1])
    return replace(one, corners=corners, add_on=one.add_on or other.add_on)
