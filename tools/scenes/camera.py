"""Light, lens and sensor."""

import math

import cv2
import numpy as np

from edge.draw import optics
from edge.frames import Gray
from tools.scenes.chance import Chance


def photograph(
    chance: Chance, scene: Gray, finest_module: float, spots: list[optics.Picture], faint: bool = False
) -> Gray:
    """Blur is in proportion to `finest_module`, and glare prefers the `spots`, which are quadrilaterals.

    A scene with `faint` marks is spared the poor exposures in which they would vanish.
    """
    if chance.odds(0.06):  # A screenshot.
        return scene
    picture = _light(chance, scene, spots)
    blur = chance.random()
    reach = min(max(finest_module, 1.2), 5) * chance.scale(0.4, 2.4)
    if blur < 0.17:
        picture = optics.defocus(picture, min(reach * chance.choice((1, 1, 1.4)), 11))
    elif blur < 0.29:
        picture = optics.smear(picture, min(2.2 * reach, 16), chance.uniform(0, 180))
    elif blur < 0.55:
        picture = optics.soften(picture, 0.3 + 0.45 * reach * chance.random())
    if chance.odds(0.4):
        picture = optics.sharpen(picture, chance.uniform(0.7, 2), chance.uniform(0.3, 1.3))

    if not faint and finest_module > 1.5 and chance.odds(0.08):  # A short exposure in poor light.
        gain = chance.uniform(0.1, 0.3)
        noise = gain * min(85, 35 * finest_module) * chance.uniform(0.4, 1)
        return optics.add_noise(chance.arrays, cv2.convertScaleAbs(picture, alpha=gain), noise)
    gain = chance.uniform(0.75, 1.25) if faint or chance.odds(0.75) else chance.scale(0.15, 0.8)
    fog = chance.uniform(0, 200 * max(0.1, 1 - gain)) * chance.odds(0.35)
    curve = 255 * gain * np.linspace(0, 1, 256) ** chance.scale(0.65, 1.5) + fog
    picture = cv2.LUT(picture, curve.clip(0, 255).astype(np.uint8))
    picture = optics.add_noise(
        chance.arrays, picture, chance.scale(0.3, 3 if faint or chance.odds(0.75) else 45 * gain)
    )
    if chance.odds(0.15):  # Noise reduction, or a picture that was enlarged.
        picture = optics.soften(picture, chance.uniform(0.5, 1))
    return optics.compress(picture, chance.randint(55 if faint else 25, 95)) if chance.odds(0.65) else picture


def through_moire(chance: Chance, picture: Gray, module: float) -> Gray:
    """The dark fringes of a screen's pixels against the sensor's, from finer than a module to far coarser."""
    height, width = picture.shape
    x, y = np.arange(width, dtype=np.float32)[None], np.arange(height, dtype=np.float32)[:, None]
    turn, period = chance.uniform(0, np.pi), max(2.2, module * chance.scale(0.4, 5))
    depth, narrowness = chance.uniform(0.25, 0.85), chance.choice((1, 1, 2, 4))
    for _ in range(chance.choice((1, 2, 2))):
        phase = (x * math.cos(turn) + y * math.sin(turn)) * (math.pi / period)
        fringes = 1 - depth * np.cos(phase) ** 2 * abs(np.cos(phase)) ** (2 * narrowness - 2)
        picture = cv2.multiply(picture, fringes, dtype=cv2.CV_8U)
        turn, period = turn + chance.gauss(math.pi / 2, 0.15), period * chance.scale(0.8, 1.25)
    return picture


def _stripes(chance: Chance, size: tuple[int, int], period: float) -> optics.Picture:
    """A wave from 0 to 1, most often along a side."""
    return 0.5 + 0.5 * np.cos(chance.ramp(*size) * (2 * math.pi / period) + chance.uniform(0, 7))


def _light(chance: Chance, scene: Gray, spots: list[optics.Picture]) -> Gray:
    height, width = scene.shape
    small = width // 4 + 1, height // 4 + 1
    light = 0.92 + chance.clouds(*small, chance.scale(30, 130)) * chance.uniform(0, 0.16)
    if chance.odds(0.2):  # Shadows with an edge.
        shadow = (chance.clouds(*small, chance.scale(20, 100)) * chance.scale(2, 40)).clip(0, 1)
        light *= 1 - chance.uniform(0.25, 0.7) * shadow
    if chance.odds(0.2):  # Creases, cardboard or a screen's moiré.
        light += chance.clouds(*small, chance.scale(1, 8), chance.choice((1, 1, 6))) * chance.uniform(
            0.02, 0.1
        )
    if chance.odds(0.03):  # A flickering lamp under a rolling shutter.
        light *= 1 - chance.uniform(0.4, 0.85) * _stripes(chance, small, chance.scale(8, 50))
    shade = cv2.resize(cv2.convertScaleAbs(light, alpha=200), (width, height))
    picture = cv2.multiply(scene, shade, scale=1 / 200)
    if chance.odds(0.03):  # Tube lamps, mirrored in film.
        size = np.ptp(chance.choice(spots), axis=0).max() if spots else 100
        stripes = _stripes(chance, small, max(6, size / 4 * chance.uniform(0.5, 1.5)))
        stripes = (stripes - chance.uniform(0.7, 0.95)).clip(0) * chance.scale(2000, 10_000)
        return cv2.add(picture, cv2.resize(cv2.convertScaleAbs(stripes), (width, height)))
    if not spots or chance.odds(0.75):
        return picture
    glare = np.zeros(small[::-1], np.float32)
    for corners in chance.choices(spots, k=chance.randint(1, 3)):
        size = np.sqrt(cv2.contourArea(corners.astype(np.float32))) / 4
        centre = chance.arrays.dirichlet(np.full(4, 0.7)) @ corners / 4
        shape = size * chance.scale(0.06, 0.35), size * chance.scale(0.2, 2)
        cv2.ellipse(glare, (centre.tolist(), shape, chance.uniform(0, 180)), chance.uniform(90, 300), -1)
    glare *= 1 + chance.clouds(*small, 2) * chance.uniform(0, 0.5)
    glare = optics.soften(glare, chance.scale(0.5, 3))
    return cv2.add(picture, cv2.resize(cv2.convertScaleAbs(glare), (width, height)))
