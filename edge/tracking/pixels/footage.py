"""The frame at several sizes, and what has changed in it."""

import cv2
import numpy as np

from edge.frames import Gray
from edge.native import core
from edge.tracking.pixels.area import Box

CELL = 4
"""The frame's pixels along a cell, the unit in which change is noted."""
BORDER = 6
"""Pixels. A region that comes closer to the border may go on beyond it."""
NO_FIXTURES = 256
Source = tuple[Gray, int, Gray, int]
"""What the kernels sample: a level, its number, the cells' ages, and the age from which one is a fixture."""

_LEAST_SIDE = 64  # Pixels. Smaller frames are padded.
_LEAST_CHANGE = 7  # Gray levels. Video compression alters a still cell by less.
_SURE_CHANGE = 24  # Gray levels. When the whole view moves, that would pass for noise.
_NOISE_STEPS_TO_CHANGE = 6  # Mean steps of noise; about five standard deviations.
_LEAST_CHANGED_CELLS = 3
_SETTLED_SECONDS = 0.3
_USUAL_INTERVAL = 1 / 30  # Seconds, for frames that bear the same time.
_SHAKE_FRAMES = 12  # A camera in a hand changes every part of the view within so many frames.
_SHAKEN_SHARE = 0.7  # Of 4×4 parts of the view. Things that pass a fixed camera change fewer.
_LONG_SHARE = 0.6  # Of the view.
_SOLID = np.ones((5, 5), np.uint8)  # Cells. The bars and spaces of a code are narrower.
_WITH_RIM = np.ones((7, 7), np.uint8)


class Pyramid:
    """Level 0 is the frame, and each further one has half the size."""

    def __init__(self, frame: Gray) -> None:
        self._levels = [frame, halve(frame)]
        self._changes: dict[int, Gray] = {}

    def __getitem__(self, number: int) -> Gray:
        while len(self._levels) <= number:
            self._levels.append(cv2.pyrDown(self._levels[-1]))
        return self._levels[number]

    def change_since(self, before: "Pyramid", number: int) -> Gray:
        """Half of the difference, around mid-gray."""
        if number not in self._changes:
            self._changes[number] = cv2.addWeighted(self[number], 0.5, before[number], -0.5, 128)
        return self._changes[number]

    def release_frame(self) -> None:
        """The frame may be a camera's buffer."""
        self._levels[0] = self._levels[1][:1, :1]


class Footage:
    """What the frames of one size have shown so far."""

    def __init__(self, frame: Gray, seconds: float) -> None:
        self.height, self.width = frame.shape
        self.now = seconds
        self.interval = _USUAL_INTERVAL
        """Seconds since the frame before."""
        self.frames = 1
        self.changed = True
        """Whether this frame differs from the earlier ones by more than noise."""
        self.changed_share = 1.0
        self.changed_at = seconds
        self.noise = 0.0
        """At most the standard deviation of a pixel, in gray levels."""
        self.is_noisy = False
        """So much that a faint label can move without changing a cell."""
        self.flow = 0j
        """The velocity of what moved last, in pixels a second."""
        self.levels = Pyramid(_whole_cells(frame))
        self.earlier: list[Pyramid] = []
        """Of the last two frames, the later one first."""
        self.cells = halve(self.levels[1])
        self.settled: Gray | None = None
        """The cells when the whole view was last at rest."""
        self._reference = self.cells.copy()
        self._ages, self._lit_ages = np.zeros_like(self.cells), np.zeros_like(self.cells)
        self._fixture_ages: Gray | None = None

    def advance(self, frame: Gray, seconds: float) -> None:
        self.interval = seconds - self.now if seconds - self.now > 1e-4 else _USUAL_INTERVAL
        self.now, self.frames = seconds, self.frames + 1
        self.earlier, self.levels = [self.levels, *self.earlier[:1]], Pyramid(_whole_cells(frame))
        before, self.cells = self.cells, halve(self.levels[1])
        quiet_step = core.measure_change(self.cells[::4], before[::4], 0)[1]
        self.noise = quiet_step * CELL / 1.13  # The mean step between two normal values is 1.13 deviations.
        threshold = round(min(max(_NOISE_STEPS_TO_CHANGE * quiet_step, _LEAST_CHANGE), _SURE_CHANGE))
        changed_cells = core.measure_change(self.cells, self._reference, threshold)[0]
        self.changed, self.changed_share = changed_cells >= _LEAST_CHANGED_CELLS, changed_cells / before.size
        if self.changed:
            core.age_cells(self.cells, self._reference, self._ages, self._lit_ages, threshold)
            self.changed_at, self._fixture_ages = seconds, None
        elif self.is_settled:
            self.settled = self.cells

    @property
    def is_settled(self) -> bool:
        return self.now - self.changed_at >= _SETTLED_SECONDS

    def has_changed_within(self, box: Box) -> bool:
        return self.is_noisy or (self.changed and not self._ages[slices_of(box, CELL)].all())

    def changed_share_within(self, box: Box) -> float:
        ages = self._lit_ages[slices_of(box, CELL)]
        return 1 - np.count_nonzero(ages) / ages.size if ages.size and self.changed else 0

    def is_camera_fixed(self) -> bool:
        if self.is_settled:
            return True
        recent = (self._ages < min(_SHAKE_FRAMES, self.frames - 1)).astype(np.float32)
        parts = cv2.resize(recent, (4, 4), interpolation=cv2.INTER_AREA)
        return bool(np.mean(parts > 0.01) < _SHAKEN_SHARE)

    def fixture_ages(self) -> Gray:
        """The frames since each cell changed or was out of glare. Only solid stretches count, with a rim."""
        if self._fixture_ages is None:
            self._fixture_ages = cv2.dilate(cv2.erode(self._lit_ages, _SOLID), _WITH_RIM)
        return self._fixture_ages

    def source(self, level: int, fixture_age: int, before: bool = False, of_change: bool = False) -> Source:
        """This frame or the one before, or what has changed in it."""
        now, *earlier = self.earlier if before else (self.levels, *self.earlier)
        plane = now.change_since(earlier[0], level) if of_change else now[level]
        return plane, level, self.fixture_ages() if fixture_age < NO_FIXTURES else self._ages, fixture_age

    def cuts(self, box: Box) -> bool:
        """Whether the frame's border does."""
        left, top, right, bottom = box
        return min(left, top, self.width - right, self.height - bottom) < BORDER

    def shows_part_of(self, box: Box) -> bool:
        return box[2] > 0 and box[3] > 0 and box[0] < self.width and box[1] < self.height

    def shows_point(self, point: complex) -> bool:
        return 0 <= point.real < self.width and 0 <= point.imag < self.height

    def is_long(self, box: Box) -> bool:
        """So long that it may never be seen whole."""
        return self.share_of_view(complex(box[2] - box[0], box[3] - box[1])) > _LONG_SHARE

    def share_of_view(self, step: complex) -> float:
        return max(abs(step.real) / self.width, abs(step.imag) / self.height)


def halve(plane: Gray) -> Gray:
    return cv2.resize(plane, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)


def slices_of(box: Box, step: int) -> tuple[slice, slice]:
    """The rows and columns that hold the box, in a plane with `step` of the frame's pixels to its one."""
    left, top, right, bottom = box
    return (
        slice(max(0, int(top // step)), max(0, int(bottom // step) + 1)),
        slice(max(0, int(left // step)), max(0, int(right // step) + 1)),
    )


def _whole_cells(frame: Gray) -> Gray:
    height, width = frame.shape
    if min(height, width) < _LEAST_SIDE:
        frame = np.pad(frame, ((0, max(0, _LEAST_SIDE - height)), (0, max(0, _LEAST_SIDE - width))), "edge")
        height, width = frame.shape
    return frame[: height - height % CELL, : width - width % CELL]
