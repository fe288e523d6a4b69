"""Whether two reads of one value are two labels, or two parts of one that something lies across."""

import math
from dataclasses import replace

import numpy as np

from edge.formats import FORMATS
from edge.frames import Gray
from edge.geometry import corners_of
from edge.ladder.linear.pose import BarPose
from edge.ladder.linear.rows import RowSlopes
from edge.ladder.linear.strip import Array, Strip
from edge.results import Read

_MOST_ASIDE = 0.3  # Of their length, by which two parts' middles may be out of line.
_WIDEST_GAP = 1.5  # Of their length.
_WIDEST_COVER = 0.5  # The same, where the bars do not show in it.
_WIDEST_STREAK = 3.5  # Modules. A narrower blank is a highlight or a scratch, not the space between labels.
_IN_LINE = 2  # Modules by which a bar may miss its other part, if that is near.
_ALIKE = 0.15  # Of their length, by which two parts differ in length and direction.
_BEND = 0.06  # And further modules for each one between the parts' middles.
_SAME_HEIGHT = 0.93  # The least ratio of two like labels' heights.
_ROWS = 96
_QUIET_ZONE = 2, 5  # Modules from the bars, between which the label's paper is measured.
_LEAST_PRINT = 0.1  # Share of a row that is dark, from which it holds print.
_WIDER = 1.4  # Times the code's length is sampled, to see the label's sides.
_BLOCKS = 5  # Along the code. Each is judged alone, since a strap is never quite level.
_BARLESS = 0.12  # Share of the bars' contrast that may remain in a row without bars.
_PART_HIDDEN = 0.8  # Share of the other part's contrast, below which a part is hidden there.
_PRINT = 0.25  # Share of the contrast from which a darkening is print or the ground.
_UNEVEN_LIGHT = 0.07  # Share by which one paper's tone varies over a label.
_SAME_PAPER = 3  # Gray levels, beyond those by which the quiet zones differ among themselves.


def are_parts_of_one(frame: Gray, one: Read, other: Read) -> bool:
    upper, lower = BarPose.of_read(one.corners), BarPose.of_read(other.corners)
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
    between = BarPose((upper.centre + lower.centre) / 2, 0.8 * upper.across, distance, lean)
    strip = Strip(frame, between, _ROWS)
    slopes, last = RowSlopes(strip.coarse), strip.height
    # From both ends, since beside a faint label any texture has as much contrast as its bars.
    if slopes.label_rows((0, 1))[1] == last and (not has_bars or slopes.label_rows((last - 1, last))[0] == 0):
        return True
    # A thin part's own lean is rough, so the better of the two decides.
    back = (upper.centre - lower.centre) / lower.across
    miss = min(abs(aside), abs(back.real - back.imag * lower.lean)) * length
    is_alike = abs(lower.across / upper.across - 1) < _ALIKE or abs(lower.across / upper.across + 1) < _ALIKE
    if (
        not (has_bars and is_alike)
        or gap > _WIDEST_COVER * length
        or miss > _IN_LINE * module + _BEND * distance
    ):
        return False
    between = between._replace(across=_WIDER * upper.across)
    gap_seen = _Gap(Strip(frame, between, _ROWS), module)
    if not gap_seen.has_paper():
        return True
    return not gap_seen.has_print() and (
        gap_seen.crosses_label() or gap_seen.tints_quiet_zones() or _heights_differ(frame, upper, lower)
    )


class _Gap:
    """What lies between a strip's first and last rows, which cross the bars of two reads.

    Each of two labels has paper of its own beyond its bars. A strap or a band of glare has another tone.
    """

    def __init__(self, strip: Strip, module: float) -> None:
        self._tones = strip.coarse.astype(np.float32)
        middle, per_pixel = (
            self._tones.shape[1] / 2,
            strip.samples_per_pixel * self._tones.shape[1] / strip.width,
        )
        half = abs(strip.pose.across) / _WIDER * per_pixel / 2
        first, end = round(middle - half), round(middle + half)
        self._columns_a_module, self._rows_a_module = (
            module * per_pixel,
            module * strip.height / strip.pose.height,
        )
        near, far = (round(modules * self._columns_a_module) for modules in _QUIET_ZONE)
        self._beside = slice(0, max(first - far, 0)), slice(end + far, None)
        self._blocks = np.array_split(np.arange(first, end), _BLOCKS)
        rim = max(strip.height // 16, 1)
        self._own = np.stack((self._tones[:rim].mean(0), self._tones[-rim:].mean(0)))
        zones = (
            slice(max(first - far - 1, 0), max(first - near, 1)),
            slice(min(end + near, len(self._own[0]) - 1), end + far + 1),
        )
        self._zones = zones
        self._quiet = np.stack([self._own[:, zone].mean(1) for zone in zones])
        """By side and by read."""
        if self._quiet.mean() < self._own[:, first:end].mean():  # Light bars.
            self._tones, self._own, self._quiet = 255 - self._tones, 255 - self._own, 255 - self._quiet
        for side, columns in enumerate((self._blocks[0], self._blocks[-1])):
            contrasts = self._own[:, columns].std(1)
            if contrasts.min() < _PART_HIDDEN * contrasts.max():  # A slanting strap covers this corner.
                self._quiet[side] = self._quiet[side, contrasts.argmax()]
        self._papered, self._printed = np.transpose([self._judge_block(block) for block in range(_BLOCKS)])

    def _judge_block(self, block: int) -> tuple[bool, bool]:
        """Whether it has rows of paper, and rows with print or the ground."""
        tones, own = self._tones[:, self._blocks[block]], self._own[:, self._blocks[block]]
        least, most = (np.interp(block, (-0.5, _BLOCKS - 0.5), each) for each in np.sort(self._quiet).T)
        barless = _bar_shares(tones, own).max(1) < _BARLESS
        is_ink = tones < least - _PRINT * np.ptp(own)
        grounds = (tones * ~is_ink).sum(1) / np.maximum((~is_ink).sum(1), 1)
        is_paper = barless & (least * (1 - _UNEVEN_LIGHT) < grounds) & (grounds < most * (1 + _UNEVEN_LIGHT))
        printed = barless & (is_ink.mean(1) > _LEAST_PRINT)
        return is_paper.sum() >= self._rows_a_module / 2, printed.sum() > barless.sum() / 3

    def has_paper(self) -> bool:
        return bool(2 * self._papered.sum() > _BLOCKS)

    def has_print(self) -> bool:
        return bool(2 * self._printed.sum() > _BLOCKS)

    def tints_quiet_zones(self) -> bool:
        """A strap of nearly the paper's tone still makes a step in both quiet zones, where light is even."""
        for zone, columns, quiet in zip(
            self._zones, (self._blocks[0], self._blocks[-1]), self._quiet, strict=True
        ):
            barless = _bar_shares(self._tones[:, columns], self._own[:, columns]).max(1) < _BARLESS
            tones = self._tones[barless, zone].mean(1)
            if 4 * np.count_nonzero(abs(tones - quiet.mean()) < _SAME_PAPER + np.ptp(quiet) / 2) >= len(
                tones
            ):
                return False
        return True

    def crosses_label(self) -> bool:
        """Beside the label lies another ground, but a strap is as light there as on it."""
        paper, slack = self._quiet.mean(), 2 * _SAME_PAPER + np.ptp(self._quiet)
        crossed = (abs(self._own - paper) > 2 * slack).all(0) & (abs(self._tones - paper) < slack).any(0)
        return any(crossed[side].sum() > _QUIET_ZONE[0] * self._columns_a_module for side in self._beside)


def _bar_shares(tones: Array, own: Array) -> Array:
    """For each row of `tones`, how much it shows of the bars in each row of `own`."""
    bars = own - own.mean(1, keepdims=True)
    return tones @ bars.T / ((bars**2).sum(1) + 1)


def _heights_differ(frame: Gray, one: BarPose, other: BarPose) -> bool:
    """Two like labels are equally high at each end, which a strap seldom leaves the parts of one."""
    height = 2 * max(one.height, other.height)
    heights = []
    for pose in one, other._replace(across=one.across, lean=one.lean):
        strip = Strip(frame, pose._replace(height=height), _ROWS)
        blocks = np.array_split(strip.coarse[:, strip.coarse_code].astype(np.float32), _BLOCKS, 1)
        middle = strip.height // 2
        for tones in blocks[0], blocks[-1]:
            has_bars = _bar_shares(tones, tones[middle : middle + 1])[:, 0] > 0.5
            breaks = np.cumsum(~has_bars)
            heights.append(np.count_nonzero(breaks == breaks[middle]))
    return any(min(pair) + 1 < _SAME_HEIGHT * max(pair) for pair in (heights[::2], heights[1::2]))


def joined(one: Read, other: Read) -> Read:
    """The read of the whole label."""
    across = BarPose.of(one.corners).across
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
