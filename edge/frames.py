"""From the arrays that users hold to the one 8-bit gray plane that every stage takes."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from edge.errors import EdgeError
from edge.native import core

Gray = NDArray[Any]
"""Two-dimensional uint8, adjacent pixels in a row, any positive row stride."""

SATURATED = 250  # Gray levels, from which a sensor shows no more.
MAX_PIXELS = 120_000_000
MAX_SIDE = 32_000  # OpenCV's warps address pixels with 16 bits.
_COLOUR_SAMPLES = 160  # Along the longer side, at least, in the look for coloured bars.
_COLOUR_WINDOW = 9  # Samples over which detail is averaged: about a small code's height.
_RED_ADVANTAGE = 2.5  # Times gray's detail. Black on pure red has 3.3, and reads well either way.
_LEAST_RED_DETAIL = 10  # Gray levels between neighbouring samples, beyond that.


def check_size(width: int, height: int) -> None:
    if width * height > MAX_PIXELS or max(width, height) > MAX_SIDE:
        raise EdgeError(
            f"{width}×{height} is past the limit of {MAX_PIXELS // 10**6} megapixels"
            f" and {MAX_SIDE} pixels a side"
        )


def to_gray(image: NDArray[Any]) -> Gray:
    """Gray, BGR or BGRA as a viewer shows it on white. A gray uint8 plane is not copied."""
    if not isinstance(image, np.ndarray):
        raise EdgeError(f"the image must be a NumPy array, not {type(image).__name__}")
    if image.ndim == 3 and image.shape[2] == 1:
        image = image[:, :, 0]
    if image.size == 0 or image.ndim < 2 or image.shape[2:] not in ((), (3,), (4,)):
        raise EdgeError(f"the image must be gray, BGR or BGRA and not empty; its shape is {image.shape}")
    check_size(image.shape[1], image.shape[0])
    if image.dtype != np.uint8:
        image = _to_8_bits(image)
    if image.ndim == 3:
        return _flatten_colour(image)
    if image.strides[1] != 1 or image.strides[0] < image.shape[1]:
        return np.array(image, order="C")
    return image


def _to_8_bits(image: NDArray[Any]) -> Gray:
    if image.dtype.kind not in "buif":
        raise EdgeError(f"the image must hold numbers, not {image.dtype}")
    values = np.nan_to_num(image.astype(np.float32), copy=False, posinf=0, neginf=0).clip(0)
    # White is the brightest value, since sensors put 10 or 12 bits into 16 and floats end at 1 or 255.
    return (values * (255 / (values.max() or 1)) + 0.5).astype(np.uint8)


def _flatten_colour(image: NDArray[Any]) -> Gray:
    gray = cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)
    show_red_light(image[:, :, 2], gray)
    if image.shape[2] == 3:
        return gray
    alpha = cv2.extractChannel(image, 3)
    if not alpha.any():  # A camera's BGRX: the fourth byte is padding.
        return gray
    return cv2.bitwise_not(cv2.multiply(cv2.bitwise_not(gray), alpha, scale=1 / 255))


def show_red_light(red: NDArray[Any], gray: Gray) -> None:
    """Put the red channel where it shows fine detail that gray hides.

    Packs are printed for scanners with red light, to which blue or green bars on red are black on white.
    """
    step = max(max(gray.shape) // _COLOUR_SAMPLES, 1)
    samples = [np.ascontiguousarray(plane[::step, ::step]) for plane in (red, gray)]
    if min(samples[0].shape) < 2:
        return
    window = _COLOUR_WINDOW, _COLOUR_WINDOW
    red_detail, gray_detail = (
        cv2.blur(
            cv2.max(cv2.absdiff(each[1:, 1:], each[1:, :-1]), cv2.absdiff(each[1:, 1:], each[:-1, 1:])),
            window,
        )
        for each in samples
    )
    hidden = (cv2.addWeighted(red_detail, 1, gray_detail, -_RED_ADVANTAGE, 0) > _LEAST_RED_DETAIL).view(
        np.uint8
    )
    if hidden.any():
        grown = cv2.dilate(
            hidden, np.ones((3 * _COLOUR_WINDOW,) * 2, np.uint8)
        )  # To take in the quiet zones.
        mask = cv2.resize(grown, gray.shape[::-1], interpolation=cv2.INTER_NEAREST)
        np.copyto(gray, red, where=mask.view(bool))


def shrink(frame: Gray, longest_side: int, threads: int = 1) -> Gray:
    """The frame with at most this longest side, each pixel the mean of the area that it covers."""
    height, width = frame.shape
    scale = longest_side / max(height, width)
    if scale >= 1:
        return frame
    return core.shrink(frame, max(1, round(width * scale)), max(1, round(height * scale)), threads)
