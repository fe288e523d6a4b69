"""Profiles across linear codes as a camera gives them, each with its ideal bars."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from edge.draw.contents import random_symbol
from edge.restore.linear import LENGTHS, OUTPUTS_PER_SAMPLE, standardize

Array = NDArray[Any]

LENGTH = LENGTHS[0]
_FINE = LENGTH * OUTPUTS_PER_SAMPLE
_PAD = 128  # Keeps the circular blur from wrapping into the profile.
_GRID = np.arange(-_PAD, _FINE + _PAD + 1, dtype=np.float64)
_CENTRES = _GRID[:-1] + 0.5
_SAMPLES = (np.arange(LENGTH) + 0.5) * OUTPUTS_PER_SAMPLE
_FREQUENCIES = np.fft.rfftfreq(len(_CENTRES)).astype(np.float32)
_SHARES = {
    "EAN-13": 30, "UPC-A": 5, "EAN-8": 5, "UPC-E": 3, "CODE-128": 30, "CODE-39": 7, "CODE-93": 4,
    "Codabar": 4, "I2/5": 7, "DataBar": 2, "DataBar-Exp": 1, "DataBar-Ltd": 1, "Telepen": 1,
}  # fmt: skip
_FORMATS = [name for name, share in _SHARES.items() for _ in range(share)]

# A disk of radius 1 seen along one axis, as a table of its spectrum.
_DISK_FREQUENCIES = np.linspace(0, 16, 4096)
_CHORDS = np.linspace(-1, 1, 201)
_DISK = np.cos(2 * np.pi * np.outer(_DISK_FREQUENCIES, _CHORDS)) @ np.sqrt(1 - _CHORDS**2)
_DISK /= _DISK[0]


def _element_widths(rng: Generator) -> Array:
    """Bar, space, …, bar, in modules."""
    symbol = random_symbol(rng, _FORMATS[rng.integers(len(_FORMATS))])
    widths = symbol.element_widths().astype(float)
    if symbol.format in ("I2/5", "Codabar", "CODE-39"):
        widths[widths > 1] = rng.uniform(2, 3.1)
    return widths


def _bend(rng: Generator, along: Array) -> Array:
    """Where the places -1 … 1 of a label appear when it is tilted, wrapped round a can or crumpled."""
    if rng.random() < 0.35:
        arc = rng.uniform(0.2, 1.0)
        along = np.sin(arc * along + rng.uniform(-0.25, 0.25))
    if rng.random() < 0.25:
        waves = rng.uniform(3, 14, (3, 1))
        along = (
            along
            + (np.sin(waves * along + rng.uniform(0, 7, (3, 1))) / waves).sum(0)
            * 0.09
            * np.ptp(along)
            * rng.random()
            / 2
        )
    along = 2 * (along - along[0]) / (along[-1] - along[0]) - 1
    along = along / (1 + np.clip(rng.normal(0, 0.08), -0.3, 0.3) * along)
    return (along - along[0]) / (along[-1] - along[0])


def _coverage(edges: Array) -> Array:
    """The share of each fine cell between alternate edges."""
    inked = np.diff(edges, prepend=edges[0])
    inked[::2] = 0
    return np.diff(np.interp(_GRID, edges, inked.cumsum()))


def _clutter(rng: Generator, module: float) -> Array:
    """Darkness beyond a quiet zone, going outward: the label's end, print or a scene."""
    choice = rng.random()
    if choice < 0.3:
        return np.zeros(len(_CENTRES))
    if choice < 0.55:
        return np.full(len(_CENTRES), rng.uniform(-0.3, 1.1))
    widths = 1 + rng.exponential(module * rng.uniform(1, 8), 80)
    tones = rng.uniform(-0.1, 1.0, 80) * rng.uniform(0.3, 1.1)
    return np.resize(tones.repeat(widths.astype(int)), len(_CENTRES))


def _print(rng: Generator, widths: Array) -> tuple[Array, Array, float]:
    """Darkness as printed, the ideal bars, and a module's width in fine cells."""
    if rng.random() < 0.5:
        widths = widths[::-1]
    modules = widths.sum()
    span = _FINE * rng.uniform(0.6, 0.94)
    if span / modules < 1.7 * OUTPUTS_PER_SAMPLE:  # A long code: one window of a longer profile.
        span = modules * rng.uniform(1.7, 4.0) * OUTPUTS_PER_SAMPLE
    span = min(span, 7 * OUTPUTS_PER_SAMPLE * modules)
    module = span / modules
    start = (_FINE - span) * (rng.uniform(0.1, 0.9) if span < _FINE else rng.uniform(-0.25, 1.25))
    ideal = start + span * _bend(rng, np.concatenate(([0], widths.cumsum())) * (2 / modules) - 1)

    printed = ideal + rng.normal(0, 0.07 * module * rng.random(), len(ideal))
    spread = np.clip(rng.normal(0.02, 0.17), -0.5, 0.5) * module / 2
    printed[::2] -= spread
    printed[1::2] += spread
    darkness = _coverage(np.maximum.accumulate(printed))
    for side, edge in ((darkness, ideal[-1] + _PAD), (darkness[::-1], _FINE + _PAD - ideal[0])):
        beyond = side[max(0, int(edge + module * (4.5 + rng.exponential(6)))) :]
        beyond[:] = _clutter(rng, module)[: len(beyond)]
    if rng.random() < 0.04:  # No code at all.
        return _clutter(rng, module / 2), np.zeros(_FINE), module
    return darkness, _coverage(ideal)[_PAD:-_PAD], module


def _smooth(rng: Generator, count: int, knots: int) -> Array:
    """Slow random curves of unit size."""
    places = np.linspace(0, knots - 1, len(_CENTRES), dtype=np.float32)
    basis = np.exp(-((places - np.arange(knots, dtype=np.float32)[:, None]) ** 2))
    return rng.standard_normal((count, knots), np.float32) @ basis


def _sometimes(rng: Generator, count: int, share: float, low: float, high: float) -> Array:
    return (rng.uniform(low, high, (count, 1)) * (rng.random((count, 1)) < share)).astype(np.float32)


def _lens(rng: Generator, light: Array, module: Array, pixel: Array) -> Array:
    """Defocus, motion and the pixel's own width; the focus drifts along the code."""
    count = len(light)
    kind = rng.random((count, 1))
    sigma = module * np.where(
        kind < 0.4, rng.uniform(0.2, 1.45, (count, 1)), rng.uniform(0, 0.45, (count, 1))
    )
    radius = module * rng.uniform(0.4, 2.5, (count, 1)) * ((kind > 0.4) & (kind < 0.68))
    motion = module * rng.uniform(0.5, 3.8, (count, 1)) * ((kind > 0.64) & (kind < 0.8))
    # Coarse pixels and heavy blur together leave nothing to learn from.
    ease = np.clip(1.5 - pixel / module, 0.3, 1)
    spectrum = (
        np.fft.rfft(light)
        * np.sinc(_FREQUENCIES * pixel)
        * np.sinc(_FREQUENCIES * (motion * ease).astype(np.float32))
    )
    drift = 1 + _sometimes(rng, count, 0.4, -0.4, 0.3)

    def blurred(scale: Array) -> Array:
        disk = _DISK[(_FREQUENCIES * (radius * scale * 256)).astype(int).clip(0, 4095)]
        gaussian = np.exp(-2 * np.minimum(np.pi * _FREQUENCIES * (sigma * scale).astype(np.float32), 5) ** 2)
        return np.fft.irfft(spectrum * (gaussian * disk).astype(np.float32))

    near, far = blurred(ease), blurred(ease * drift)
    return near + (far - near) * np.linspace(-0.15, 1.15, near.shape[1], dtype=np.float32).clip(0, 1)


def _sensor(rng: Generator, tones: Array, pixel: float, noise: float) -> Array:
    """Pixels, then the ladder's bilinear sampling. Rows that cross the pixel grid average out aliasing."""
    rows = 1 if rng.random() < 0.45 else 3
    sharpening = rng.uniform(0, 0.7) if rng.random() < 0.4 else 0.0
    kernel = np.array((-sharpening, 1 + 2 * sharpening, -sharpening))
    first = rng.random() * pixel
    profile = np.zeros(LENGTH)
    for row in range(rows):
        centres = np.arange(first + (row / rows - 4) * pixel, _FINE + 4 * pixel, pixel)
        pixels = np.interp(centres, _CENTRES, tones) + rng.normal(0, noise * rows**0.5, len(centres))
        profile += np.interp(_SAMPLES, centres, np.convolve(pixels, kernel, "same"))
    return profile / rows


def _batch(rng: Generator, codes: list[Array]) -> tuple[Array, Array]:
    count = len(codes)
    darkness, ideal, module = (
        np.array(part, np.float32) for part in zip(*(_print(rng, code) for code in codes), strict=True)
    )
    module = module[:, None]
    pixel = module / np.exp(rng.uniform(np.log(0.68), np.log(5), (count, 1)), dtype=np.float32)

    ink = rng.uniform(0.02, 0.5, (count, 1)).astype(np.float32)
    light = (1 - darkness * (1 - ink)).clip(0.01)
    shadow_edge = (_CENTRES - rng.uniform(0, _FINE, (count, 1))) / rng.uniform(4, 60, (count, 1))
    light *= np.exp(
        _smooth(rng, count, 4) * _sometimes(rng, count, 0.8, 0, 0.25)
        + _smooth(rng, count, 24) * _sometimes(rng, count, 0.3, 0, 0.15)
        + np.tanh(shadow_edge.astype(np.float32)) * _sometimes(rng, count, 0.15, -0.6, 0.6)
    )
    glare = (_smooth(rng, count, 16) - 0.6).clip(0) * _sometimes(rng, count, 0.2, 0, 0.9)
    light = _lens(rng, light + glare, module, pixel)
    light = light.clip(
        0.004, np.where(rng.random((count, 1)) < 0.2, rng.uniform(0.75, 1.2, (count, 1)), 9)
    ).astype(np.float32)
    tones = light ** np.where(rng.random((count, 1)) < 0.3, 1, rng.uniform(0.4, 1.3, (count, 1))).astype(
        np.float32
    )

    noise = np.abs(1 - ink[:, 0]) * np.exp(rng.uniform(np.log(0.002), np.log(0.07), count))
    noise[rng.random(count) < 0.06] *= 3
    profiles = [_sensor(rng, *each) for each in zip(tones, pixel[:, 0], noise, strict=True)]
    return np.array([standardize(255 * profile) for profile in profiles], np.float32), ideal


def profile_batches(seed: int, size: int) -> Iterator[tuple[Array, Array]]:
    """Standardized profiles, and the share of ink in each output cell."""
    rng = np.random.default_rng(seed)
    codes = [_element_widths(rng) for _ in range(8 * size)]
    while True:
        codes = codes[-4000:] + [_element_widths(rng) for _ in range(size // 4)]
        yield _batch(rng, [codes[index] for index in rng.integers(len(codes), size=size)])
