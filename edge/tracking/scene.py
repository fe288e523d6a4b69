"""What has changed in the picture, and how much of that is mere movement. Works on small copies."""

from collections.abc import Iterable
from typing import NamedTuple

import cv2
import numpy as np

from edge.frames import Gray
from edge.tracking.matching import find_patch

FINE, _COARSE, _CELL = 4, 8, 16
"""The frame's pixels to one pixel of each small copy."""
Box = tuple[float, float, float, float]

_FAINT_CHANGE, _SURE_CHANGE = 7, 16
_TONE_TOLERANCE = 14
_LEAST_NEW_PIXELS = 4
_CUT_SHARE = 0.12
_PROBE = 24
_AROUND = np.ones((3, 3), np.uint8)


class _Planes(NamedTuple):
    half: Gray
    fine: Gray
    tone: Gray
    detail: Gray
    """Local contrast, which shows a code coming into focus."""


class Scene:
    """Compares each frame with the last one that differed."""

    def __init__(self) -> None:
        self.velocity = 0j
        """Of whatever moves most, in pixels a second."""
        self.interval = 0.0
        """Seconds from the frame before to this one."""
        self._now: _Planes | None = None
        self._before: _Planes | None = None
        self._changed: Gray | None = None
        self._changed_since_mark: Gray | None = None
        self._time = 0.0

    @property
    def fine(self) -> Gray:
        assert self._now
        return self._now.fine

    @property
    def fine_before(self) -> Gray | None:
        return self._before.fine if self._before else None

    def advance(self, frame: Gray, time: float) -> bool:
        """Whether the frame differs by more than noise."""
        self.interval, self._time = max(time - self._time, 1e-4), time
        half = _halve(_whole_cells(frame))
        before = self._now if self._now and self._now.half.shape == half.shape else None
        self._changed = None
        if before:
            cells = _halve(_halve(_halve(cv2.absdiff(half, before.half))))
            threshold = min(1.75 * cv2.mean(cells)[0] + 3, _SURE_CHANGE)
            if cv2.minMaxLoc(cells)[1] <= threshold:
                return False
            self._changed = cells > min(threshold, _FAINT_CHANGE)  # Much movement raises the mean.
        if self._changed is None or self._changed_since_mark is None:
            self._changed_since_mark = None
        else:
            self._changed_since_mark |= self._changed
        fine = cv2.pyrDown(half)
        detail = _halve(_halve(cv2.morphologyEx(half, cv2.MORPH_GRADIENT, _AROUND)))
        self._before, self._now = before, _Planes(half, fine, cv2.pyrDown(fine), cv2.blur(detail, (3, 3)))
        return True

    def changed_within(self, box: Box, since_mark: bool = False) -> bool:
        changed = self._changed_since_mark if since_mark else self._changed
        return changed is None or bool(changed[_slices(box, _CELL)].any())

    def mark(self, everything_changed: bool = False) -> None:
        shape = self.fine.shape[0] * FINE // _CELL, self.fine.shape[1] * FINE // _CELL
        self._changed_since_mark = np.full(shape, everything_changed)

    def novelty(self, known: Iterable[Box]) -> tuple[bool, bool]:
        """Whether something has appeared outside these boxes, and whether so much has that this is a cut."""
        if not self._before:
            return True, True
        assert self._now
        limits = (
            cv2.subtract(cv2.erode(self._before.tone, _AROUND), _TONE_TOLERANCE),  # type: ignore[call-overload]
            cv2.add(cv2.dilate(self._before.tone, _AROUND), _TONE_TOLERANCE),  # type: ignore[call-overload]
            cv2.convertScaleAbs(cv2.dilate(self._before.detail, _AROUND), alpha=1.25, beta=_TONE_TOLERANCE),
        )
        unsettled = self._outside(limits, 0j)
        if np.count_nonzero(unsettled) < _LEAST_NEW_PIXELS:
            self.velocity = 0j
            return False, False
        for box in known:
            unsettled[_slices(box, _COARSE)] = False
        new = np.count_nonzero(unsettled & self._outside(limits, self.velocity))
        if new >= _LEAST_NEW_PIXELS and (velocity := self._measure_velocity()) is not None:
            left_over = np.count_nonzero(unsettled & self._outside(limits, velocity))
            if left_over < new:
                new, self.velocity = left_over, velocity
        cut = new > _CUT_SHARE * unsettled.size
        if cut:
            self.velocity = 0j
        return bool(new >= _LEAST_NEW_PIXELS), bool(cut)

    def _outside(self, limits: tuple[Gray, Gray, Gray], velocity: complex) -> Gray:
        """The pixels that the frame before, moved along, does not account for. What it pulls in is spared."""
        assert self._now
        shift = velocity * self.interval / _COARSE
        height, width = self._now.tone.shape
        rows, rows_before = _overlap(height, round(shift.imag))
        columns, columns_before = _overlap(width, round(shift.real))
        darkest, lightest, most_detail = (limit[rows_before, columns_before] for limit in limits)
        tone, detail = self._now.tone[rows, columns], self._now.detail[rows, columns]
        outside = np.zeros((height, width), bool)
        outside[rows, columns] = (tone < darkest) | (tone > lightest) | (detail > most_detail)
        return outside

    def _measure_velocity(self) -> complex | None:
        """Looks in the frame before for the place that has changed most, away from the borders."""
        assert self._now and self._before
        tone, before = self._now.tone, self._before.tone
        height, width = tone.shape
        side = min(_PROBE, height // 2, width // 2)
        top, left = height // 8, width // 8
        change = cv2.blur(cv2.absdiff(tone, before), (side, side), anchor=(0, 0))
        x, y = cv2.minMaxLoc(change[top : height - top - side, left : width - left - side])[3]
        x, y = x + left, y + top
        match = find_patch(tone[y : y + side, x : x + side], before, complex(x, y), max(height, width) // 3)
        if match is None or match.correlation < 0.85:
            return None
        return (complex(x, y) - match.origin) * _COARSE / self.interval


def _whole_cells(frame: Gray) -> Gray:
    height, width = frame.shape
    if min(height, width) < 2 * _CELL:
        frame = np.pad(frame, ((0, max(0, 2 * _CELL - height)), (0, max(0, 2 * _CELL - width))))
        height, width = frame.shape
    return frame[: height - height % _CELL, : width - width % _CELL]


def _halve(plane: Gray) -> Gray:
    return cv2.resize(plane, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)


def _slices(box: Box, step: int) -> tuple[slice, slice]:
    left, top, right, bottom = (int(value // step) for value in box)
    return slice(max(0, top), max(0, bottom + 1)), slice(max(0, left), max(0, right + 1))


def _overlap(length: int, shift: int) -> tuple[slice, slice]:
    """Where a row or column lies now and lay before, without the ends that smoothing has falsified."""
    shift = max(-length // 2, min(length // 2, shift))
    rim = 2 if shift else 0
    start, end = rim + max(0, shift), max(rim + max(0, shift), length - rim + min(0, shift))
    return slice(start, end), slice(start - shift, end - shift)
