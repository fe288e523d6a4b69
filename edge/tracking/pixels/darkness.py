"""A dark scene is averaged along its motion before it is searched."""

from collections import deque

import cv2
import numpy as np

from edge.frames import Gray
from edge.tracking.pixels.appearance import Stencil
from edge.tracking.pixels.area import Area
from edge.tracking.pixels.footage import CELL, NO_FIXTURES, Footage

NOISY = 6.0  # Gray levels of noise, from which faint codes are lost to the localizer.
_DIM = 60  # Gray levels. Nothing in a dim scene is brighter.
_FRAMES_AVERAGED = 6
_MOST_BYTES = 12 << 20
_SMOOTHING = 0.7  # Pixels.
_MOST_GAIN = 4.0
_PROBE = 96  # Pixels: the side of the place whose motion is measured.
_PROBE_REACH = 0.12  # Share of the view.
_LEAST_CORRELATION = 0.4


class Darkness:
    def __init__(self) -> None:
        self.is_dark = False
        self._frames: deque[tuple[Gray, complex]] = deque()
        """Each with how far the scene had moved by then."""
        self._travel = 0j

    def note(self, footage: Footage, roughness: float) -> None:
        """`roughness` is the detail of the smoothest parts. Noise raises it, but motion does not."""
        footage.is_noisy = min(roughness, footage.noise) >= NOISY
        self.is_dark = footage.is_noisy or cv2.minMaxLoc(footage.cells[::2])[1] < _DIM
        if not self.is_dark:
            self._frames.clear()

    def add(self, frame: Gray, footage: Footage, velocity: complex | None) -> None:
        """`velocity` is that of a followed label, if there is one."""
        self._travel += _measure_step(footage) if velocity is None else velocity * footage.interval
        self._frames.append((frame.copy(), self._travel))
        while len(self._frames) > max(1, min(_FRAMES_AVERAGED, _MOST_BYTES // frame.size)):
            self._frames.popleft()

    def brightened(self) -> Gray:
        """The latest frames, laid over the last one, with their contrast raised."""
        total: Gray = np.zeros(self._frames[-1][0].shape, np.uint16)
        for frame, travel in self._frames:
            step = self._travel - travel
            shift = np.array([(1, 0, round(step.real)), (0, 1, round(step.imag))], np.float32)
            total += cv2.warpAffine(
                frame, shift, frame.shape[::-1], None, cv2.INTER_NEAREST, cv2.BORDER_REFLECT
            )
        total = cv2.GaussianBlur(total, (5, 5), _SMOOTHING)
        darkest, lightest = np.percentile(total[::4, ::4], (0.1, 99.9))
        gain = min(220 / max(lightest - darkest, 1), _MOST_GAIN / len(self._frames))
        return cv2.convertScaleAbs(total, alpha=gain, beta=128 - gain * (darkest + lightest) / 2)


def _measure_step(footage: Footage) -> complex:
    """Of the place that has changed most since the frame before."""
    if not footage.earlier:
        return 0j
    side = _PROBE // (2 * CELL)
    change = cv2.boxFilter(cv2.absdiff(footage.levels[3], footage.earlier[0][3]), cv2.CV_32F, (side, side))
    probe = Stencil(Area(complex(*cv2.minMaxLoc(change)[3]) * 2 * CELL, _PROBE, _PROBE * 1j))
    probe.learn(footage, NO_FIXTURES, adapts=False)
    match = probe.find(
        footage, probe.area, NO_FIXTURES, _PROBE_REACH * max(footage.width, footage.height), before=True
    )
    step = probe.area.centre - match.area.centre
    if match.correlation < _LEAST_CORRELATION or abs(step) < 1:
        return 0j
    footage.flow = step / footage.interval
    return step
