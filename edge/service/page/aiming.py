"""For an installer: whether each label can be read now, with what margin, and what to do about it.

The tracker never reads a label twice, so the page tries each again, but only while it is open.
"""

import math
import threading
import time
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from edge.formats import Kind
from edge.frames import Gray
from edge.geometry import Quad
from edge.ladder.climb import Attempt, Depth
from edge.reader import Reader
from edge.results import Diagnosis, Reason
from edge.service.config import Config
from edge.service.monitor import Snapshot
from edge.service.page.sharpness import blur_of
from edge.tracking.labels import Label

GOOD_MARGIN = 1.8
"""Times the limit. With that much, worse print or a parcel of another height still reads."""
_SHARE_OF_A_CORE = 0.15  # What checking labels may take, so that reading them is not held up.
_SECONDS_A_ROUND = 0.03  # After this long, the remaining labels wait for the next round.
_MOST_STEPS = 300  # For one label. Counted, not timed, so a busy machine changes no finding.
_MOST_EASY_STEPS = 30  # A clear code takes one or two; beyond this it needed the late rungs.
_RESTING_SPEED = 20  # Pixels a second; less is the jitter of an outline.


class _Limits(NamedTuple):
    """Where single frames stop being read, from the envelope in docs/accuracy.md."""

    pixels_per_module: float
    blur_modules: float
    """As `blur_of` measures it, which is more than the lens's σ once neighbouring edges run together."""
    smear_modules: float


_LIMITS: dict[Kind, _Limits] = {"linear": _Limits(1.0, 1.5, 2.7), "matrix": _Limits(1.2, 0.8, 1.6)}
_REMEDIES: dict[Reason, str] = {
    "too small": "move closer",
    "blurred": "focus, or shorten the exposure",
    "too dark": "add light, or lengthen the exposure",
    "glare": "tilt the camera, or move the lamp",
    "cut off": "bring the whole label into view",
    "damaged": "check the print, and what lies across it",
    "format not wanted": "add it to the formats",
    "not trusted": "check the print and the blank space at its ends",
    "out of time": "raise budget_ms, or name your formats",
}


def remedy_for(reason: str) -> str | None:
    return next((remedy for start, remedy in _REMEDIES.items() if reason.startswith(start)), None)


def in_words(diagnosis: Diagnosis) -> str:
    if diagnosis.reason == "too small" and diagnosis.pixels_per_module:
        return f"{diagnosis.pixels_per_module:.1f} px a module"
    return f"{diagnosis.format} is switched off" if diagnosis.format else diagnosis.reason


@dataclass(frozen=True)
class Check:
    """One label, as one frame alone shows it."""

    kind: Kind
    diagnosis: Diagnosis | None
    """None if it can be read."""
    pixels_per_module: float | None
    blur: float | None
    is_easy: bool
    when: float

    @property
    def size_margin(self) -> float | None:
        return self.pixels_per_module and self.pixels_per_module / _LIMITS[self.kind].pixels_per_module

    @property
    def blur_margin(self) -> float | None:
        if not self.pixels_per_module:
            return None
        blur = math.inf if self.blur is None else max(self.blur, 0.1)
        return _LIMITS[self.kind].blur_modules * self.pixels_per_module / blur

    @property
    def margin(self) -> float | None:
        """How many times smaller, or more blurred, it could be. None unless it can be read."""
        if self.diagnosis or self.size_margin is None or self.blur_margin is None:
            return None
        return max(min(self.size_margin, self.blur_margin), 1) if self.is_easy else 1


def longest_exposure_us(label: Label, pixels_per_module: float) -> float | None:
    """None for a label at rest. Motion along a linear code's bars smears nothing."""
    velocity, across = complex(*label.velocity), Quad(label.corners).across
    if abs(velocity) < _RESTING_SPEED:
        return None
    speed = abs((velocity * across.conjugate()).real / abs(across) if label.kind == "linear" else velocity)
    smear = _LIMITS[label.kind].smear_modules / GOOD_MARGIN * pixels_per_module
    return 1e6 * smear / max(speed, _RESTING_SPEED)


class Inspector:
    """Several pages may share one."""

    def __init__(self, config: Config) -> None:
        self._config = config
        self._checks: dict[int, Check] = {}
        self._next_round = 0.0
        self._lock = threading.Lock()

    def checks(self, snapshot: Snapshot) -> dict[int, Check]:
        """The latest of each label that has had one, by its number."""
        with self._lock:
            numbers = {label.number for label in snapshot.labels}
            self._checks = {number: each for number, each in self._checks.items() if number in numbers}
            if time.monotonic() >= self._next_round:
                self._check_some(snapshot)
            return dict(self._checks)

    @cached_property
    def _reader(self) -> Reader:
        return Reader(**self._config.reader_keywords() | {"threads": 1})

    def _check_some(self, snapshot: Snapshot) -> None:
        def last_checked(label: Label) -> float:
            return self._checks[label.number].when if label.number in self._checks else 0

        left, top, width, height = self._config.region or (0, 0, *snapshot.image.shape[::-1])
        image, reader = snapshot.image[top : top + height, left : left + width], self._reader
        began = time.thread_time()
        for label in sorted(snapshot.labels, key=last_checked):
            quad = Quad(Quad(label.corners).points - (left, top))
            is_whole = min(quad.box[:2]) >= 0 and quad.box[2] <= image.shape[1] and quad.box[3] <= len(image)
            if is_whole or math.hypot(*label.velocity) < _RESTING_SPEED:  # To come and go is no fault.
                self._checks[label.number] = _check(reader, image, quad, label)
            if time.thread_time() - began > _SECONDS_A_ROUND:
                break
        self._next_round = time.monotonic() + (time.thread_time() - began) * (1 / _SHARE_OF_A_CORE - 1)


def _check(reader: Reader, image: Gray, quad: Quad, label: Label) -> Check:
    (trace,) = reader.attempt(image, [Attempt(quad.corners, label.kind, Depth.FULL, _MOST_STEPS)], math.inf)
    # The size of a label that has been read is known better than a blurred frame lets it be estimated.
    size = label.read.pixels_per_module if label.read and not trace.reads else trace.pixels_per_module
    is_easy = sum(run.steps for run in trace.rungs) <= _MOST_EASY_STEPS
    blur = blur_of(image, Quad(trace.reads[0].corners) if trace.reads else quad)
    return Check(label.kind, trace.diagnosis, size and float(size), blur, is_easy, time.monotonic())
