"""Why the pixels of a region gave no value, in terms that an installer can act on."""

import math
from functools import cache, partial
from typing import Any

import cv2
import numpy as np

from edge.formats import Kind
from edge.frames import SATURATED, Gray
from edge.geometry import Quad, as_corners, rectangle
from edge.results import Diagnosis, RegionTrace

_INNER = 0.85  # Of each side; the part that lies in the code even if the outline is rough.
_OUTER = (
    1.35  # Of each side; with some quiet zone, and with what has made the localizer end the region early.
)
_MOST_PIXELS = 250_000  # A larger region is thinned out, as its modules are large too.
_AT_BORDER = 3  # Pixels; a localizer's outline is no more exact.

_LEAST_GLARE = 0.005  # Of the area; a few modules, which can ruin a finder pattern.
_DARK_PAPER = 60  # Gray levels; such paper has a twentieth of the light that the sensor could take.
_LEAST_SIGNAL = 3  # Half the contrast over the noise; below it, noise flips one module in a thousand.
_LEAST_MODULATION = 0.66  # 1 in a sharp code; this is where blur reaches about half a module.
# Of `_Tones.fineness`:
_PIXEL_FINE = 3.1  # The tone turns at nearly every pixel, as it never does at 1.5 pixels a module.
_IN_FOCUS = 2.3  # A focused camera shows more, so modules that still run together are too small.
_SMALL_MODULE: dict[Kind, float] = {"linear": 1.0, "matrix": 1.55}
"""Pixels a module for each unit of modulation, in a focused code that is too small."""


class Remains:
    """An unread region's own pixels, copied, since a camera soon fills the frame again."""

    def __init__(self, frame: Gray, quad: Quad, kind: Kind, refused_a_value: bool) -> None:
        left, top, right, bottom = _scaled(quad, _OUTER).crop_box(frame.shape, 0)
        self._step = math.ceil(math.sqrt((right - left) * (bottom - top) / _MOST_PIXELS))
        self._pixels = frame[top : bottom : self._step, left : right : self._step].copy()
        self._origin = complex(left, top)
        self._quad, self._kind, self._refused_a_value = quad, kind, refused_a_value
        (height, width), (x0, y0, x1, y1) = frame.shape, quad.box
        self._at_border = min(x0, y0, width - x1, height - y1) < _AT_BORDER
        sides: tuple[Any, ...] = np.s_[:, 0], np.s_[0], np.s_[:, -1], np.s_[-1]
        reached = left == 0, top == 0, right == width, bottom == height
        self._borders = [side for side, is_reached in zip(sides, reached, strict=True) if is_reached]

    def diagnose(self) -> Diagnosis:
        near = self._mask(_OUTER)
        tones = _Tones(self._pixels, self._mask(_INNER), near & ~self._mask(1))
        if tones.paper < _DARK_PAPER or tones.signal < _LEAST_SIGNAL:
            return Diagnosis("too dark")
        is_saturated = (self._pixels[near] >= SATURATED).sum() > _LEAST_GLARE * near.sum()
        if is_saturated and not tones.has_white_paper:
            return Diagnosis("glare")
        runs_together = tones.modulation < _LEAST_MODULATION
        if self._step == 1 and tones.fineness > (_IN_FOCUS if runs_together else _PIXEL_FINE):
            return Diagnosis("too small", round(_SMALL_MODULE[self._kind] * tones.modulation, 1))
        if runs_together:
            return Diagnosis("blurred")
        if is_saturated and tones.ink > _DARK_PAPER:  # Overexposed; black on white is a drawn picture.
            return Diagnosis("glare")
        on_borders = (self._pixels[side][near[side]] for side in self._borders)
        if self._at_border or any(line.size and line.std() > tones.half_contrast / 2 for line in on_borders):
            return Diagnosis("cut off")
        return Diagnosis("not trusted" if self._refused_a_value else "damaged")

    def _mask(self, scale: float) -> Gray:
        points = _scaled(self._quad, scale).points - (self._origin.real, self._origin.imag)
        corners = np.rint(points / self._step - 0.5).astype(np.int32)
        return cv2.fillConvexPoly(np.zeros_like(self._pixels), corners, (1,)).view(bool)


def _scaled(quad: Quad, scale: float) -> Quad:
    return Quad.from_axes(quad.centre, scale * quad.across, scale * quad.down)


def trace_of_darkness(frame: Gray) -> list[RegionTrace]:
    """The whole frame as an unread region, if it is too dark for a code to be found in it."""
    height, width = frame.shape
    if frame[:: height // 32 + 1, :: width // 32 + 1].max() >= _DARK_PAPER:
        return []
    return [
        RegionTrace(
            as_corners(rectangle(0, 0, width, height)), "matrix", diagnose=partial(Diagnosis, "too dark")
        )
    ]


class _Tones:
    """Measures of a code's pixels that need no knowledge of its value."""

    def __init__(self, pixels: Gray, inside: Gray, around: Gray) -> None:
        inside, around = (mask if mask.any() else np.ones_like(mask) for mask in (inside, around))
        tones = pixels.astype(np.float32)
        ripple, fine, coarse = _energies(tones)
        # The calmest places hold nothing but noise.
        noise = float(np.percentile(cv2.blur(ripple, (7, 7)), 10)) / _of_unit_noise()[0]
        mean, variance = float(tones[inside].mean()), max(float(tones[inside].var()) - noise, 1e-3)
        dim, bright = np.percentile(tones[around], (30, 70)).tolist()
        # A code is about half ink, so its mean lies midway between ink and paper, however blurred it is.
        self.half_contrast = max(bright - mean, mean - dim, math.sqrt(variance))
        self.paper = max(bright, mean + math.sqrt(variance))
        self.signal = self.half_contrast / math.sqrt(noise + 1)
        self.modulation = math.sqrt(variance) / self.half_contrast
        self.has_white_paper, self.ink = dim >= SATURATED, float(np.percentile(tones[inside], 25))
        fine_energy, coarse_energy = (
            max(float(energy[inside].mean()) - noise * unit, 1e-3)
            for energy, unit in zip((fine, coarse), _of_unit_noise()[1:], strict=True)
        )
        self.fineness = fine_energy / coarse_energy
        """How much of the slopes a blur of one pixel takes away: 1 if they are soft already."""


def _energies(tones: Gray) -> tuple[Gray, ...]:
    """For each pixel: its finest ripple, and its slope after a slight and a stronger blur, all squared."""
    fine, coarse = (cv2.GaussianBlur(tones, (0, 0), sigma) for sigma in (0.6, 1))
    step = np.array([(-1, 1)], np.float32)
    slopes = (
        cv2.filter2D(each, -1, step) ** 2 + cv2.filter2D(each, -1, step.T) ** 2 for each in (fine, coarse)
    )
    return (tones - coarse) ** 2, *slopes


@cache
def _of_unit_noise() -> list[float]:
    """The mean `_energies` of white noise with a variance of 1, which are the sums of those of one dot."""
    return [float(each.sum()) for each in _energies(np.pad(np.ones((1, 1), np.float32), 8))]
