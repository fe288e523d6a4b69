"""How blurred a part of a picture is, whatever its noise.

An edge of contrast C under a Gaussian blur σ has a steepest slope of C / (σ √(2π)). Noise has slopes too,
so the picture is smoothed until its edges stand clear of them. That smoothing is taken out of the answer.
"""

import math

import cv2
import numpy as np

from edge.frames import Gray
from edge.geometry import Quad

_SMOOTHINGS = (0.8, 1.1, 1.6, 2.3, 3.2, 4.5, 6.4, 9)  # σ in pixels, finest first.
_NOISE_MARGIN = 24  # Pixels around the code, where something flat shows the noise alone.
_PAPER_MARGIN = 0.15  # Of the short side; the quiet zone shows the paper's tone.
_LONGEST_SIDE = 400  # Pixels; of a larger code only the part around one corner is measured.
_CALM_PERCENTILE, _STEEP_PERCENTILE = 5, 99
_STEEP_TO_CALM_IN_NOISE = 9.5  # The ratio of those percentiles in a Rayleigh distribution.
_STEEP_TO_CALM_AT_EDGES = 20  # From here on, the steep slopes are mostly not the noise's.
_LEAST_CONTRAST = 6  # Gray levels; less is rounding.
_DIFFERENCE_VARIANCE = 0.5  # Pixels squared; Sobel's kernel smooths as a blur of this variance does.


def blur_of(image: Gray, quad: Quad) -> float | None:
    """The σ, in pixels, of the blur that the steepest edges show. None if there is no edge."""
    left, top, right, bottom = quad.crop_box(image.shape, _NOISE_MARGIN + _PAPER_MARGIN * min(quad.size))
    x, y = quad.points[0]
    left = int(max(left, min(x - _LONGEST_SIDE / 2, right - _LONGEST_SIDE)))
    top = int(max(top, min(y - _LONGEST_SIDE / 2, bottom - _LONGEST_SIDE)))
    tones = image[top:bottom, left:right][:_LONGEST_SIDE, :_LONGEST_SIDE].astype(np.float32)
    outline = np.rint(quad.points - (left, top)).astype(np.int32)
    code = cv2.fillConvexPoly(np.zeros(tones.shape, np.uint8), outline, (1,))
    rim = min(round(2 * _PAPER_MARGIN * min(quad.size)) + 1, _LONGEST_SIDE)
    inside, on_paper = code.view(bool), cv2.polylines(code.copy(), [outline], True, (1,), rim).view(bool)
    for smoothing in _SMOOTHINGS if inside.any() else ():
        smooth = cv2.GaussianBlur(tones, (0, 0), smoothing)
        slopes = cv2.magnitude(*(cv2.Sobel(smooth, -1, *axis, scale=1 / 8) for axis in ((1, 0), (0, 1))))
        calm, steep = (
            np.percentile(slopes, _CALM_PERCENTILE),
            np.percentile(slopes[inside], _STEEP_PERCENTILE),
        )
        # Blur runs the ink into the paper, but leaves the code's mean halfway between them.
        contrast = 2 * np.abs(np.percentile(smooth[on_paper], (5, 95)) - smooth[inside].mean()).max()
        if contrast > _LEAST_CONTRAST and steep > calm * _STEEP_TO_CALM_AT_EDGES:
            edge_slope = math.sqrt(steep**2 - (calm * _STEEP_TO_CALM_IN_NOISE) ** 2 / 2)
            width = contrast / (edge_slope * math.sqrt(2 * math.pi))
            return math.sqrt(max(width**2 - smoothing**2 - _DIFFERENCE_VARIANCE, 0))
    return None


def sharpness(blur: float | None) -> int:
    """The share of the contrast, in percent, that an edge crosses within one pixel."""
    return 0 if blur is None else round(100 * math.erf(0.5 / math.sqrt(2 * blur**2 + 1 / 6)))
