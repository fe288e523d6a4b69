"""A conveyor seen from above: labelled parcels pass from left to right."""

from bisect import bisect_left
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from functools import lru_cache

import cv2
import numpy as np

from edge.draw.conveyor import LINE_HAZARDS, Conveyor
from edge.draw.label import draw_label
from edge.frames import Gray
from edge.symbols import Symbol, make_symbol

WIDTH, HEIGHT = 1280, 720
FRAMES_A_SECOND = 30
_LABEL_HAZARDS = {"straps": 0.1, "tears": 0.03, "fading": 0.1}
"""The share of the labels that each befalls. A torn label cannot be read."""
HAZARDS = (*_LABEL_HAZARDS, *LINE_HAZARDS)
_RAIL = 24
_LANE = (HEIGHT - 2 * _RAIL) // 2
_LONGEST_PARCEL = 520
_SURFACE_PERIOD = 1531
_SENSOR_NOISE = 3.0
_DISTANT_MODULE = 0.72  # Pixels; too few for any single frame.
_DISTANT_PARCEL = 160, 120  # Pixels.
_FINE = 4  # Samples across a pixel, for a place between two pixels.


@dataclass(frozen=True)
class _Parcel:
    behind: int
    """How far the belt travels before the parcel starts to enter the picture."""
    lane: int | None
    """0 or 1 beside another parcel; None alone."""
    value_seed: int
    look_seed: int
    hazard: str | None = None


class Belt:
    """Labels at any angle, under motion blur and sensor noise. A fifth repeat the value before them."""

    def __init__(
        self,
        labels: int,
        seed: int = 0,
        pixels_a_frame: float = 37.0,
        hazards: Collection[str] = (),
        planted: Mapping[int, str] | None = None,
    ) -> None:
        """`planted` gives hazards by the place in line. One is "distance", which takes fusion."""
        rng = np.random.default_rng(seed)
        self._line = Conveyor(hazards, seed)
        self._parcels = [_with_hazard(parcel, hazards) for parcel in _lay_out(rng, labels)]
        for place, hazard in (planted or {}).items():
            if place < labels:
                self._parcels[place] = replace(self._parcels[place], hazard=hazard)
        self._starts = [parcel.behind for parcel in self._parcels]
        self._travels = [0.0]
        while self._travels[-1] < self._starts[-1] + WIDTH + _LONGEST_PARCEL + 5 * pixels_a_frame:
            self._travels.append(self._travels[-1] + pixels_a_frame * self._line.pace(len(self._travels)))
        self._surface = _draw_surface(rng)
        noise = rng.standard_normal((HEIGHT + 64, WIDTH + 64), np.float32) * _SENSOR_NOISE
        self._noise = np.rint(noise).astype(np.int8)
        self._sprite = lru_cache(16)(_draw_parcel)

    def __len__(self) -> int:
        """The number of frames until the last parcel has left."""
        return len(self._travels)

    def symbols(self) -> list[Symbol]:
        """Of the labels that can be read."""
        return [_symbol(parcel) for parcel in self._parcels if parcel.hazard != "tears"]

    def count_torn(self) -> int:
        return sum(parcel.hazard == "tears" for parcel in self._parcels)

    def frame(self, index: int, noise_seed: int | None = None) -> Gray:
        """The frame at this index. Another `noise_seed` gives the same scene with other noise."""
        travel = round(self._travels[min(index, len(self) - 1)])
        offset = -travel % _SURFACE_PERIOD
        frame = self._surface[:, offset : offset + WIDTH].copy()
        first = bisect_left(self._starts, travel - WIDTH - _LONGEST_PARCEL)
        for parcel in self._parcels[first : bisect_left(self._starts, travel)]:
            is_distant = parcel.hazard == "distance"
            sprite, top = _draw_distant_parcel(parcel, index) if is_distant else self._sprite(parcel)
            left = travel - parcel.behind - sprite.shape[1]
            shown = sprite[:, max(0, -left) : max(0, WIDTH - left)]
            frame[top : top + len(shown), max(0, left) : max(0, left) + shown.shape[1]] = shown
        self._line.apply(frame, index)
        y, x = np.random.default_rng(index if noise_seed is None else noise_seed).integers(64, size=2)
        return cv2.add(frame, self._noise[y : y + HEIGHT, x : x + WIDTH], dtype=cv2.CV_8U)


def _lay_out(rng: np.random.Generator, labels: int) -> list[_Parcel]:
    parcels: list[_Parcel] = []
    behind = 0
    while len(parcels) < labels:
        for lane in (0, 1) if rng.random() < 0.35 else (None,):
            repeats = parcels and rng.random() < 0.2
            value_seed = parcels[-1].value_seed if repeats else int(rng.integers(2**62))
            parcels.append(_Parcel(behind, lane, value_seed, int(rng.integers(2**62))))
            behind += int(rng.integers(40))
        behind += _LONGEST_PARCEL + int(rng.integers(80))
    return parcels[:labels]


def _with_hazard(parcel: _Parcel, hazards: Collection[str]) -> _Parcel:
    chance = parcel.look_seed % 1000 / 1000
    for hazard, share in _LABEL_HAZARDS.items():
        if hazard in hazards and 0 <= chance < share:
            return replace(parcel, hazard=hazard)
        chance -= share
    return parcel


def _spoiled(symbol: Symbol, hazard: str | None, rng: np.random.Generator) -> Symbol:
    modules = symbol.modules.copy()
    rows, columns = modules.shape
    if hazard == "straps" and symbol.kind == "linear":
        top = int(rows * rng.uniform(0.3, 0.6))
        modules[top : top + int(rng.integers(2, 6))] = 255 * rng.integers(2)
    elif hazard == "tears" and symbol.kind == "linear":
        modules[:, int(0.42 * columns) : int(0.58 * columns)] = 255
    elif hazard == "tears":
        inner = modules[rows // 4 : -1, columns // 4 : -1]
        inner[:] = 255 * rng.integers(2, size=inner.shape)
    return symbol._replace(modules=modules)


def _draw_surface(rng: np.random.Generator) -> Gray:
    grain = rng.normal(58, 7, (HEIGHT // 4, _SURFACE_PERIOD // 12)).astype(np.uint8)
    surface = cv2.resize(grain, (_SURFACE_PERIOD, HEIGHT), interpolation=cv2.INTER_CUBIC)
    surface[:_RAIL] = surface[-_RAIL:] = 150
    return np.hstack([surface, surface[:, :WIDTH]])


def _symbol(parcel: _Parcel) -> Symbol:
    rng = np.random.default_rng(parcel.value_seed)
    digits = str(rng.integers(10**13, 10**14))
    if parcel.hazard == "distance":
        return make_symbol("QR-Code", f"FUSED FROM MANY FRAMES {digits[:4]}")
    format, content = (
        ("EAN-13", digits[:12]),
        ("UPC-A", digits[:11]),
        ("CODE-128", f"PK{digits[:8]}"),
        ("CODE-39", f"B{digits[:4]}"),
        ("I2/5", digits),
        ("QR-Code", f"https://example.org/p/{digits[:8]}"),
        ("DataMatrix", f"LOT{digits}"),
    )[rng.integers(7)]
    return make_symbol(format, content)


def _draw_parcel(parcel: _Parcel) -> tuple[Gray, int]:
    """The parcel's picture, and its top row in the frame."""
    rng = np.random.default_rng(parcel.look_seed)
    symbol = _symbol(parcel)
    linear = symbol.kind == "linear"
    module = rng.uniform(2.1, 2.6) if linear else rng.uniform(3.4, 4.6)
    degrees = rng.uniform(-12, 12) if linear and parcel.lane is not None else rng.uniform(0, 360)
    tilt, paper = rng.uniform(-12, 12), int(rng.integers(200, 240))
    ink = paper - int(rng.integers(60, 100)) if parcel.hazard == "fading" else 30
    label, _ = draw_label(
        _spoiled(symbol, parcel.hazard, rng), module, degrees, tilt, 12 if linear else 5, ink, paper
    )
    room = 2 * _LANE if parcel.lane is None else _LANE - 4
    height = min(room, label.shape[0] + int(rng.integers(70, 160)))
    width = min(_LONGEST_PARCEL, label.shape[1] + int(rng.integers(60, 160)))
    box = np.full((height, width), rng.integers(120, 165), np.uint8)
    address = f"DOCK {rng.integers(1, 40)}  {rng.uniform(0.2, 20):.1f} kg"
    cv2.putText(box, address, (14, height - 14), cv2.FONT_HERSHEY_SIMPLEX, 0.6, (45,), 1, cv2.LINE_AA)
    y, x = max(0, height - label.shape[0] - 36) // 2, (width - label.shape[1]) // 2
    box[y : y + label.shape[0], x : x + label.shape[1]] = label

    smear = module * rng.uniform(0.3, 1.5)  # The distance moved during the exposure.
    taps = np.clip(smear / 2 + 0.5 - np.abs(np.arange(-4, 5)), 0, 1)
    box = cv2.filter2D(cv2.GaussianBlur(box, (3, 3), 0.5), -1, taps[None] / taps.sum())
    return box, _RAIL + (parcel.lane or 0) * _LANE + int(rng.integers(room - height + 1))


def _draw_distant_parcel(parcel: _Parcel, index: int) -> tuple[Gray, int]:
    """Each frame meets its modules at another fraction of a pixel, as on a belt that trembles."""
    label, _ = draw_label(_symbol(parcel), _DISTANT_MODULE * _FINE, 8, margin_modules=10)
    width, height = _DISTANT_PARCEL
    box = np.full((height * _FINE, width * _FINE), 140, np.uint8)
    y, x = np.subtract(box.shape, label.shape) // 2 + np.random.default_rng(index).integers(_FINE, size=2)
    box[y : y + label.shape[0], x : x + label.shape[1]] = label
    top = _RAIL + (parcel.lane or 0) * _LANE + (_LANE - height) // 2
    return cv2.resize(box, _DISTANT_PARCEL, interpolation=cv2.INTER_AREA), top
