"""Whether the trace names the right cause, on drawn codes with one condition worsened until they fail."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from numpy.random import Generator

from edge.draw import optics
from edge.frames import Gray
from edge.geometry import Quad
from edge.results import Reason, RegionTrace
from edge.symbols import Symbol
from tools.evaluation.generated.conditions import Conditions, draw_symbol, photograph
from tools.evaluation.readers import Contender
from tools.evaluation.workers import Workers

_FORMATS = ("EAN-13", "CODE-128", "CODE-39", "I2/5", "QR-Code", "DataMatrix", "Aztec", "PDF417")
_SEVERITIES = np.linspace(0.04, 1, 25).tolist()
_MARGIN = 40  # Pixels of blank paper around the label.
_Worsen = Callable[[Generator, Symbol, Conditions, float], Gray]
"""From a severity between 0 and 1, at which no code is read, to a frame."""


def _too_small(rng: Generator, symbol: Symbol, seen: Conditions, severity: float) -> Gray:
    return photograph(rng, symbol, replace(seen, module=1.8 * 0.12**severity, blur=seen.blur / 2), (320, 240))


def _blurred(rng: Generator, symbol: Symbol, seen: Conditions, severity: float) -> Gray:
    modules = 0.4 + 2 * severity
    blur = ({"blur": modules}, {"defocus": 2 * modules}, {"motion": 3.5 * modules})[rng.integers(3)]
    return photograph(rng, symbol, replace(seen, **{name: size * seen.module for name, size in blur.items()}))


def _too_dark(rng: Generator, symbol: Symbol, seen: Conditions, severity: float) -> Gray:
    picture = photograph(rng, symbol, replace(seen, noise=0))
    return optics.add_noise(rng, picture.astype(np.float32) * 0.2 * 0.02**severity, seen.noise)


def _spot(rng: Generator, shape: tuple[int, ...], severity: float) -> Gray:
    """Each pixel's distance from a place in the code, where 1 is the rim of a spot that grows."""
    y, x = np.indices(shape, np.float32) / np.float32(max(shape))
    centre = np.divide(shape, max(shape)) * rng.uniform(0.45, 0.55, 2)
    return np.hypot(y - centre[0], x - centre[1]) / (0.4 * severity)


def _glare(rng: Generator, symbol: Symbol, seen: Conditions, severity: float) -> Gray:
    picture = photograph(rng, symbol, seen)
    return (picture + 600 * np.exp(-(_spot(rng, picture.shape, severity) ** 2))).clip(0, 255).astype(np.uint8)


def _cut_off(rng: Generator, symbol: Symbol, seen: Conditions, severity: float) -> Gray:
    picture = np.pad(photograph(rng, symbol, seen), _MARGIN, "edge")
    picture = picture if picture.shape[1] >= picture.shape[0] else picture.T
    return np.ascontiguousarray(picture[:, round(0.7 * severity * picture.shape[1]) :])


def _damaged(rng: Generator, symbol: Symbol, seen: Conditions, severity: float) -> Gray:
    """A stain or a tear, as wide as a share of the code and as high as all of it."""
    modules = symbol.modules.copy()
    columns = modules.shape[1]
    start = round(rng.uniform(0.3, 0.45) * columns)
    modules[:, start : start + round(0.5 * severity * columns)] = 255 * rng.integers(2)
    return photograph(rng, symbol._replace(modules=modules), seen)


WORSENINGS: dict[Reason, _Worsen] = {
    "too small": _too_small,
    "blurred": _blurred,
    "too dark": _too_dark,
    "glare": _glare,
    "cut off": _cut_off,
    "damaged": _damaged,
}


def _frames(condition: Reason, seed: int) -> Iterator[Gray]:
    rng = np.random.default_rng(seed)
    symbol = draw_symbol(rng, _FORMATS[seed % len(_FORMATS)])
    module, blur, noise, contrast, degrees = rng.uniform((2, 0.3, 1, 120, 0), (4, 0.8, 5, 200, 360)).tolist()
    seen = Conditions(module, blur, noise=noise, contrast=contrast, rotation=degrees)
    for severity in _SEVERITIES:
        yield WORSENINGS[condition](np.random.default_rng(seed), symbol, seen, severity)


def first_failure(contender: Contender, condition: Reason, seed: int) -> RegionTrace | None:
    """The trace of the largest region in the first frame that is not read."""
    for frame in _frames(condition, seed):
        scan = contender.reader.scan(frame)
        if not scan.reads:
            return max(scan.trace, key=lambda each: Quad(each.corners).area, default=None)
    raise AssertionError(f"{condition} never made the code fail")


def _reason(contender: Contender, condition: Reason, seed: int) -> str:
    region = first_failure(contender, condition, seed)
    return (region and region.reason) or "no region"


def measure_reasons(trials: int, seed: int, contender: Contender, workers: Workers) -> list[dict[str, Any]]:
    seeds = range(seed * trials, (seed + 1) * trials)
    rows = []
    for condition in WORSENINGS:
        named = Counter(workers.map(partial(_reason, contender, condition), seeds, condition))
        rows.append(
            {"condition": condition, "codes": trials, "right": named.pop(condition, 0), "others": dict(named)}
        )
    return rows
