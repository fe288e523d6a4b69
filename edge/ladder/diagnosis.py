"""Why the pixels of a region gave no value, in terms that an installer can act on."""

import math

import cv2
import numpy as np

from edge.formats import Kind
from edge.frames import Gray
from edge.geometry import Quad
from edge.results import Diagnosis, Reason

_MARGIN = 0.2  # Of the short side; enough of the quiet zone to show the paper's tone and the noise.
_MOST_PIXELS = 250_000  # A larger region is thinned out, as its modules are large too.
_INNER = 0.85  # Of each side; the part that lies in the code even if the outline is rough.
_WHITE = 250  # Gray levels, from which a sensor is saturated.
_DARK_PAPER = 60  # Gray levels; paper below this has a twentieth of the light that the sensor could take.
_LEAST_SIGNAL = 1.5  # Half the contrast over the noise, below which a single module cannot be told.
_LEAST_GLARE = 0.1  # Share of a code that is saturated, beyond what its quiet zone's paper explains.
_LEAST_MODULATION: dict[Kind, float] = {"linear": 0.66, "matrix": 0.6}
"""The tones' deviation over half the contrast. It is 1 in a sharp code, and falls as modules run together."""
_SHARP_EDGE = 1.2  # Pixels; the edges of a focused camera are no wider, so the modules must be too small.
_MODULES_A_RUN = 1.9  # Like modules in a row, on average.
_AT_BORDER = 3  # Pixels; a localizer's outline is no more exact.


class Remains:
    """An unread region's own pixels, copied, since a camera soon fills the frame again."""

    def __init__(self, frame: Gray, quad: Quad, kind: Kind, refused_a_value: bool) -> None:
        left, top, right, bottom = quad.crop_box(frame.shape, _MARGIN * min(quad.size) + _AT_BORDER)
        self._step = math.ceil(math.sqrt((right - left) * (bottom - top) / _MOST_PIXELS))
        self._pixels = frame[top : bottom : self._step, left : right : self._step].copy()
        self._origin, self._frame_shape = complex(left, top), frame.shape
        self._quad, self._kind, self._refused_a_value = quad, kind, refused_a_value

    def diagnose(self) -> Diagnosis:
        look = _Look(self._pixels, self._mask(_INNER), ~self._mask(1), self._kind)
        return Diagnosis(self._reason(look), round(look.module * self._step, 1))

    def _reason(self, look: "_Look") -> Reason:
        if look.paper < _DARK_PAPER or look.signal < _LEAST_SIGNAL:
            return "too dark"
        if look.glare > _LEAST_GLARE:
            return "glare"
        if self._is_cut_off():
            return "cut off"
        if look.modulation < _LEAST_MODULATION[self._kind]:
            return "too small" if look.edge_width * self._step < _SHARP_EDGE else "blurred"
        return "not trusted" if self._refused_a_value else "damaged"

    def _mask(self, scale: float) -> Gray:
        centre, across, down = self._quad.axes
        part = Quad.from_axes(centre - self._origin, scale * across, scale * down)
        corners = np.rint(part.points / self._step - 0.5).astype(np.int32)
        return cv2.fillConvexPoly(np.zeros_like(self._pixels), corners, (1,)).view(bool)

    def _is_cut_off(self) -> bool:
        left, top, right, bottom = self._quad.box
        height, width = self._frame_shape
        return min(left, top, width - right, height - bottom) < _AT_BORDER


class _Look:
    """Measures of a code's pixels, which need no knowledge of its value."""

    def __init__(self, pixels: Gray, inside: Gray, outside: Gray, kind: Kind) -> None:
        inside, outside = (mask if mask.any() else np.ones_like(mask) for mask in (inside, outside))
        tones = pixels.astype(np.float32)
        smooth = cv2.GaussianBlur(tones, (0, 0), 1)
        # The calmest places hold nothing but noise.
        ripple = cv2.blur((tones - smooth) ** 2, (7, 7))
        noise = 1.7 * float(np.percentile(ripple, 10))
        mean, variance = float(tones[inside].mean()), max(float(tones[inside].var()) - noise, 1e-3)
        dim, bright = np.percentile(smooth[outside], (30, 70)).tolist()
        half_contrast = max(bright - mean, mean - dim, math.sqrt(variance))
        self.paper = mean + half_contrast
        self.signal = half_contrast / math.sqrt(noise + 1e-3)
        self.modulation = math.sqrt(variance) / half_contrast
        self.glare = float((pixels[inside] >= _WHITE).mean() - (pixels[outside] >= _WHITE).mean() / 2)
        fine, coarse = (
            _slope_energy(each, inside) for each in (cv2.GaussianBlur(tones, (0, 0), 0.6), smooth)
        )
        self.ratio = fine / coarse
        self.edge_width = 1 / self.ratio
        self.period = math.sqrt(variance / fine)
        self.module = self.period


def _slope_energy(tones: Gray, inside: Gray) -> float:
    across, down = (np.diff(tones, axis=axis, append=tones.take([-1], axis)) for axis in (1, 0))
    return float((across**2 + down**2)[inside].mean()) + 1e-6
