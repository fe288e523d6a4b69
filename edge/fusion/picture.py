"""From a canvas to one picture for the Reader."""

import math

import cv2
import numpy as np

from edge.frames import Gray
from edge.fusion.canvas import Canvas, Tones, shifted
from edge.geometry import Homography
from edge.ladder.evidence import Evidence

_PIXEL_BLUR = 0.42  # Pixels of σ: a pixel's own width and a good lens.
_SMOOTHNESS = 0.002  # Against the misfit, for each squared gray level a pixel of slope, without noise.
_SMOOTHNESS_BY_NOISE = 0.5  # More of it for each unit of the mean's noise over the code's variance.
_MOST_NOISE = 0.03  # Of the code's variance; beyond it, sharpening would raise more noise than detail.
_STEPS = 8  # Of conjugate gradients; later ones change no read.
_PAPER = 220  # Gray levels to which a dark label is raised, well below those of glare.


def fused_picture(canvas: Canvas, noise: float) -> tuple[Gray, Homography]:
    """The part that has been seen, and the way from it to the frame.

    `noise` is the variance of a cell's mean, as a share of the code's own.
    """
    seen = (canvas.coarse.weights > 0).view(np.uint8)
    left, top, width, height = cv2.boundingRect(seen)
    part = np.s_[top : top + height, left : left + width]
    tones, seen, scale = canvas.coarse.tones[part], seen[part], 1
    gain = max(1, _PAPER / max(cv2.minMaxLoc(cv2.blur(tones, (3, 3)))[1], 1))
    if canvas.fine and noise < _MOST_NOISE:
        scale = canvas.fineness
        part = np.s_[scale * top : scale * (top + height), scale * left : scale * (left + width)]
        fine = Evidence(canvas.fine.tones[part], canvas.fine.weights[part], canvas.fine.pose)
        start = cv2.resize(tones, None, fx=scale, fy=scale, interpolation=cv2.INTER_CUBIC)
        tones = _sharpest_fit(fine, start, scale, _SMOOTHNESS + _SMOOTHNESS_BY_NOISE * noise)
    picture = cv2.addWeighted(tones, gain, tones, 0, 0, dtype=cv2.CV_8U)
    # Black, where white could pass for a quiet zone.
    picture *= cv2.resize(seen, picture.shape[::-1], interpolation=cv2.INTER_NEAREST)
    return picture, canvas.to_frame @ shifted(complex(left, top)) @ np.diag((1 / scale, 1 / scale, 1))


def _sharpest_fit(fine: Evidence, start: Tones, scale: int, smoothness: float) -> Tones:
    """The smooth picture that, blurred as the camera blurs, comes nearest to every pixel that was seen."""
    weights = fine.weights / np.float32(fine.weights.mean())
    sigma = _PIXEL_BLUR * scale
    side = 2 * math.ceil(2.2 * sigma) + 1

    def blurred(tones: Tones) -> Tones:
        return cv2.GaussianBlur(tones, (side, side), sigma)

    def normal(tones: Tones) -> Tones:
        roughness = cv2.Laplacian(tones, -1, scale=smoothness * scale**2)
        return blurred(weights * blurred(tones)) - roughness

    tones = start
    direction = residual = blurred(weights * fine.tones) - normal(tones)
    energy = cv2.norm(residual, cv2.NORM_L2SQR)
    for _ in range(_STEPS):
        if energy < 1:
            break
        change = normal(direction)
        step = energy / cv2.sumElems(direction * change)[0]
        tones, residual = cv2.scaleAdd(direction, step, tones), cv2.scaleAdd(change, -step, residual)
        before, energy = energy, cv2.norm(residual, cv2.NORM_L2SQR)
        direction = cv2.scaleAdd(direction, energy / before, residual)
    return tones
