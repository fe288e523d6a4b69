"""Pairs of a poorly photographed matrix code and its clean modules."""

from collections.abc import Callable, Iterator
from functools import cache, partial

import cv2
import numpy as np
from numpy.random import Generator

from edge.draw import optics
from edge.draw.contents import random_symbol
from edge.draw.optics import Picture
from edge.frames import Gray
from edge.restore.tones import standardize

SIDE = 64
"""Of a sample."""
HELD_OUT_SEED = 10**9
_FINE = 3 * SIDE
_FORMATS = {
    "QR-Code": 0.47,
    "DataMatrix": 0.37,
    "Aztec": 0.06,
    "PDF417": 0.07,
    "Micro-QR": 0.01,
    "rMQR": 0.02,
}
_BORDER = 24  # Modules around a symbol.

Pair = tuple[Gray, Gray, Gray]
"""The standardized sample, the clean code and how much each of its pixels matters."""


class SymbolPrinter:
    """Draws parts of random symbols at three times the size of a sample."""

    def __init__(self, rng: Generator, symbols: int = 1500) -> None:
        self.rng = rng
        formats = rng.choice(list(_FORMATS), symbols, p=list(_FORMATS.values()))
        self._symbols = [random_symbol(rng, str(format)).modules for format in formats]

    def draw(self, pitch: float, turn: float) -> tuple[Picture, Gray, Gray]:
        """As printed, as meant and the weights, for `pitch` pixels of the sample to a module."""
        rng = self.rng
        modules = self._symbols[rng.integers(len(self._symbols))]
        x, y = self._surface(modules.shape, pitch, turn)
        cells = cv2.convertMaps(x, y, cv2.CV_16SC2, nninterpolation=True)[0]
        ideal = np.pad(modules, _BORDER, constant_values=255)
        weights = np.full_like(ideal, 30)
        weights[_BORDER - 1 : 1 - _BORDER, _BORDER - 1 : 1 - _BORDER] = 255
        layers = cv2.merge([_with_clutter(rng, ideal), ideal, weights])
        printed, clean, weights = cv2.split(
            cv2.remap(layers, cells, None, cv2.INTER_NEAREST, borderMode=cv2.BORDER_REPLICATE)  # type: ignore[call-overload]
        )
        if rng.random() < 0.08 and pitch > 2.2:
            outside = np.hypot(x - np.rint(x), y - np.rint(y)) > rng.uniform(0.3, 0.56)
            printed[outside] = 255
        elif rng.random() < 0.6:
            spread = optics.soften(printed, rng.uniform(0.4, 0.75) * pitch)
            level = 128 + float(np.clip(rng.normal(8, 36), -70, 80))
            printed = cv2.addWeighted(spread, 5, spread, 0, 128 - 5 * level)
        if rng.random() < 0.2:
            _scratch(rng, printed, pitch)
        if rng.random() < 0.1:
            printed, clean = 255 - printed, 255 - clean
        return printed.astype(np.float32), clean, weights

    def _surface(self, shape: tuple[int, ...], pitch: float, turn: float) -> tuple[Picture, Picture]:
        """The module under each pixel, on a sheared and crumpled label."""
        rng = self.rng
        reach = SIDE / 2 / pitch
        knots = np.stack(np.meshgrid(*[np.linspace(-reach, reach, 4)] * 2), -1)
        cos, sin = np.cos(turn), np.sin(turn)
        knots = knots @ (np.array([(cos, sin), (-sin, cos)]) + rng.normal(0, 0.045, (2, 2)))
        knots += rng.normal(0, rng.choice([0, 0.004, 0.012, 0.03]) * reach, knots.shape)
        size = np.array(shape[::-1])
        knots += _BORDER + size / 2 + rng.uniform(-1, 1, 2) * np.maximum(size / 2 + 3 - reach, 1.5)
        x, y = (
            _cubic_basis() @ each @ _cubic_basis().T for each in knots.astype(np.float32).transpose(2, 0, 1)
        )
        return x, y


@cache
def _cubic_basis() -> Picture:
    """Takes the values at four even knots to the cubic through them."""
    powers = np.vander(np.linspace(-1, 1, _FINE), 4)
    return (powers @ np.linalg.inv(np.vander(np.linspace(-1, 1, 4), 4))).astype(np.float32)


def _with_clutter(rng: Generator, ideal: Gray) -> Gray:
    """Print and the label's edge, beyond a quiet zone that may be too narrow."""
    page = ideal.copy()
    for side in (page, page[::-1], page.T, page.T[::-1]):
        if rng.random() < 0.35:
            end = _BORDER - int(rng.integers(1, 5))
            strip = side[max(0, end - int(rng.choice([1, 2, 4, 20]))) : end]
            marks = rng.random((len(strip) if rng.random() < 0.5 else 1, strip.shape[1])) < rng.choice(
                [0.4, 1]
            )
            np.copyto(strip, np.uint8(rng.integers(160)), where=marks)
    return page


def _scratch(rng: Generator, printed: Picture, pitch: float) -> None:
    tone = int(rng.choice([0, 255, 255]))
    for x0, y0, x1, y1 in rng.integers(-40, _FINE + 40, (rng.integers(1, 7), 4)).tolist():
        cv2.line(printed, (x0, y0), (x1, y1), (tone,), max(1, int(rng.uniform(0.3, 1.7) * pitch)))


def _field(rng: Generator, knots: int) -> Picture:
    """Smooth noise of about unit deviation."""
    return cv2.resize(
        rng.standard_normal((knots, knots), np.float32), (_FINE, _FINE), interpolation=cv2.INTER_CUBIC
    )


def _light(rng: Generator, printed: Picture) -> Picture:
    ink = rng.uniform(0.03, 0.3) if rng.random() < 0.7 else rng.uniform(0.3, 0.65)
    scene = printed * np.float32((1 - ink) / 255) + np.float32(ink)
    if rng.random() < 0.15:  # The grain of card or cloth.
        scene += _field(rng, int(rng.integers(40, 120))) * np.float32(rng.uniform(0.03, 0.2) * (1 - ink))
    if rng.random() < 0.5:
        scene *= 1 + _field(rng, 3) * np.float32(rng.uniform(0, 0.16))
    if rng.random() < 0.15:  # A shadow with an edge.
        shadow = (_field(rng, int(rng.integers(2, 4))) * np.float32(rng.uniform(2, 15))).clip(0, 1)
        scene *= 1 - shadow * np.float32(rng.uniform(0.3, 0.8))
    if rng.random() < 0.2:
        glare = (_field(rng, int(rng.integers(3, 12))) - np.float32(rng.uniform(0.2, 1.2))).clip(0, 1)
        scene += glare * np.float32(rng.uniform(0.2, 1.0))
    return scene * np.float32(rng.uniform(150, 270) if rng.random() < 0.75 else rng.uniform(25, 150))


def _lens(rng: Generator, scene: Picture, module: float, most: float) -> Picture:
    """A blur whose deviation is up to `most` modules."""
    sigma, choice = module * most * rng.random(), rng.random()
    if sigma < 0.6:
        return scene
    if choice < 0.65:
        return optics.soften(scene, sigma)
    if choice < 0.8:
        return optics.defocus(scene, 1.7 * sigma)
    return optics.smear(optics.soften(scene, 0.3 * sigma), 4 * sigma, rng.uniform(0, 180))


def _sensor(rng: Generator, scene: Picture, scale: float, degrees: float, strain: float) -> Gray:
    """Seen by a turned sensor with `scale` pixels to one of the sample's, and sampled upright again."""
    turn = np.radians(degrees)
    side = int(SIDE * scale * (abs(np.cos(turn)) + abs(np.sin(turn)))) + 2
    fine = max(1, min(3, round(2.2 / scale)))

    def to_sensor(source: int, oversampling: int) -> Picture:
        centre = (source - 1) / 2
        matrix: Picture = cv2.getRotationMatrix2D(
            (centre, centre), degrees, scale * oversampling * SIDE / source
        )
        matrix[:, 2] += (side * oversampling - 1) / 2 - centre
        return matrix

    size = (side * fine, side * fine)
    image = cv2.warpAffine(scene, to_sensor(_FINE, fine), size, borderMode=cv2.BORDER_REPLICATE)
    if fine == 3 and rng.random() < 0.4:  # A picture that was shrunk with a bicubic filter.
        taps = np.array([-1, -2, 0, 9, 21, 27, 21, 9, 0, -2, -1], np.float32) / 81
        image = cv2.sepFilter2D(image, -1, taps, taps)[1::3, 1::3]
    else:
        image = cv2.resize(image, (side, side), interpolation=cv2.INTER_AREA)
    if rng.random() < 0.3:
        image = cv2.pow(image.clip(1) / 255, rng.uniform(0.55, 1.2)) * 255
    if rng.random() < 0.3:
        image = optics.sharpen(image, rng.uniform(0.7, 1.8), rng.uniform(0.2, 1.2))
    contrast = cv2.meanStdDev(image)[1].item()
    photo = optics.add_noise(rng, image, contrast * strain * rng.random() ** 2)
    if rng.random() < 0.4:
        photo = optics.compress(photo, int(rng.integers(60 if strain > 0.2 else 80, 96)))
    flags = cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(
        photo, to_sensor(SIDE, 1), (SIDE, SIDE), flags=flags, borderMode=cv2.BORDER_REPLICATE
    )


def _shrunk(picture: Gray, side: int) -> Gray:
    return cv2.resize(picture, (side, side), interpolation=cv2.INTER_AREA)


def upright_pair(printer: SymbolPrinter) -> Pair:
    """A sample as the ladder takes it, roughly upright, and the clean code at 1.5 times its size."""
    rng = printer.rng
    least, most = ((0.95, 1.3), (1.3, 2.2), (2.2, 4.5))[rng.choice(3, p=(0.48, 0.3, 0.22))]
    pixels_per_module = rng.uniform(least, most)
    pitch = min(1.7 * 2.4 ** (rng.random() ** 1.3), pixels_per_module * rng.uniform(1.9, 2.6))
    printed, clean, weights = printer.draw(pitch, rng.normal(0, 0.05))
    blur = float(np.interp(pixels_per_module, (1, 1.4, 2.5), (0.4, 0.7, 1.05)))
    scene = _lens(rng, _light(rng, printed), 3 * pitch, blur)
    degrees = rng.normal(0, 5) if rng.random() < 0.5 else rng.uniform(-45, 45)
    sample = _sensor(rng, scene, min(pixels_per_module / pitch, 1.3), degrees, 0.11 * pixels_per_module)
    return standardize(sample), _shrunk(clean, 3 * SIDE // 2), _shrunk(weights, 3 * SIDE // 2)


def native_pair(printer: SymbolPrinter) -> Pair:
    """The sensor's own pixels, at any rotation, and the clean code at twice their size."""
    rng = printer.rng
    pitch = rng.uniform(1.05, 2.2)
    printed, clean, weights = printer.draw(
        pitch, rng.normal(0, 0.1) if rng.random() < 0.5 else rng.uniform(0, 7)
    )
    photo = _sensor(rng, _lens(rng, _light(rng, printed), 3 * pitch, 0.4), 1, 0, 0.1)
    return standardize(photo), _shrunk(clean, 2 * SIDE), _shrunk(weights, 2 * SIDE)


def pair_batches(seed: int, pair: Callable[[SymbolPrinter], Pair], size: int) -> Iterator[list[Gray]]:
    rng = np.random.default_rng(seed)
    return reused(rng, partial(pair, SymbolPrinter(rng)), size, 4)


def reused(rng: Generator, draw: Callable[[], Pair], size: int, times: int) -> Iterator[list[Gray]]:
    """Each pair serves several times, differently flipped, so that drawing does not starve the training."""
    pool = [draw() for _ in range(10 * times * size)]
    while True:
        chosen = rng.choice(len(pool), size, replace=False)
        flip_x, flip_y, transpose = rng.choice((-1, 1), 3)
        stacks = [
            np.stack(part)[:, ::flip_y, ::flip_x] for part in zip(*(pool[i] for i in chosen), strict=True)
        ]
        yield [
            np.ascontiguousarray(each.swapaxes(1, 2) if transpose < 0 else each)[:, None] for each in stacks
        ]
        for index in chosen[: size // times]:
            pool[index] = draw()
