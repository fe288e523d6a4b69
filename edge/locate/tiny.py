"""The default localizer: a small network on the frame's texture, whose cells vote for the sides of codes.

The same network sees the frame at a quarter of the size, and so on, for codes too large for its sight, and
then takes a second look at each doubtful region, upright and at the size that it knows best.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from itertools import starmap
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from edge.errors import EdgeError
from edge.frames import Gray, shrink
from edge.locate.maps import MAX_REGIONS
from edge.locate.parameters import bounded, parse_parameters
from edge.locate.second_look import SIZE, Window
from edge.native import core
from edge.results import SURE_SCORE, Corners, Kind, Region
from edge.settings import Settings
from edge.tflite import Model

TEXTURE_UNIT = 1 / 64
"""What 1 in the texture's bytes stands for."""
DOUBTFUL = 0.45, 0.85
"""First scores that earn a second look."""
_LEAST_SCORE = 0.2
_LEAST_DOUBT: dict[Kind, float] = {"linear": 0.5, "matrix": 0.6}  # Weaker candidates earn no reads.
_LARGEST_LOOKED_AT = 400  # Of a larger matrix code, the second look may show no modules.
_CROWD = 6  # Beside so many sure codes, a likely one needs no second look.
_STRIDE = 32
_SIGHT = 260  # A picture larger than this may hold a code that needs a coarser pass.
_SMALL_PIXELS = 480 * 360
_LARGEST_SIDE = 4608
_PIXELS_A_LOOK = 200_000
_Found = tuple[Corners, Kind, float]


@dataclass(frozen=True)
class Parameters:
    min_score: float = bounded(0.72, 0.05, 1)


@dataclass(frozen=True)
class Tiny:
    run: Callable[[NDArray[Any]], NDArray[Any]]
    """From a batch of one texture to its votes, both int8."""
    quantization: tuple[float, int]
    min_score: float = Parameters.min_score
    size: int | None = None
    threads: int = 1

    def __call__(self, frame: Gray) -> list[Region]:
        return self.with_doubts(frame)[0]

    def with_doubts(self, frame: Gray) -> tuple[list[Region], list[Region]]:
        """The regions, and the candidates that fell short of `min_score`."""
        found, pyramid = self.first_look(frame)
        # Enough for a few false regions, and for a crowd, in which most prove true.
        patience = 3 + frame.size // _PIXELS_A_LOOK
        is_crowd = len(found) >= _CROWD and found[_CROWD - 1][2] >= SURE_SCORE
        enough = min(self.min_score, DOUBTFUL[1]) if is_crowd else DOUBTFUL[1]
        for index, (corners, kind, score) in enumerate(found):
            if patience and score < enough and _earns_a_look(corners, kind, score):
                found[index] = self._second_look(pyramid, corners, kind, score)
                patience -= found[index][2] < Parameters.min_score
        regions = list(starmap(Region, core.settle_rivals(found, self.min_score)))
        found.sort(key=lambda each: -each[2])
        return regions, [Region(*each) for each in found if each[2] < self.min_score and _earns_a_try(*each)]

    def first_look(self, frame: Gray) -> tuple[list[_Found], list[tuple[Gray, float]]]:
        """Candidates, best first; and the frame at several sizes, each with the width of its pixels."""
        seen = self._resized(frame)
        pixel_width, pixel_height = frame.shape[1] / seen.shape[1], frame.shape[0] / seen.shape[0]
        passes, pyramid = [], [(frame, 1.0)]
        while True:
            votes, quarter = self._vote(seen)
            passes.append((votes, pixel_width, pixel_height))
            if min(seen.shape) < _SIGHT / 3 or max(seen.shape) <= _SIGHT:
                break
            seen, pixel_width, pixel_height = quarter, 4 * pixel_width, 4 * pixel_height
            pyramid.append((seen, pixel_width))
        least = min(_LEAST_SCORE, self.min_score)
        return core.count_votes(passes, *self.quantization, least, MAX_REGIONS), pyramid

    def _resized(self, frame: Gray) -> Gray:
        """A small frame is enlarged: it is cheap to look at, and its codes are small."""
        longest = self.size or _LARGEST_SIDE
        if frame.size <= _SMALL_PIXELS and 2 * max(frame.shape) <= longest:
            return cv2.resize(frame, None, fx=2, fy=2)
        return shrink(frame, longest, self.threads)

    def _vote(self, picture: Gray) -> tuple[Gray, Gray]:
        """The network's votes, and the picture at a quarter of its size."""
        rows, columns = -(-picture.shape[0] // _STRIDE), -(-picture.shape[1] // _STRIDE)
        texture, quarter = core.describe_texture(picture, 4 * columns, 4 * rows, self.threads)
        votes = self.run(texture.view(np.int8).reshape(1, 4 * rows, -1, 16))
        return votes.view(np.uint8).reshape(rows, -1), quarter

    def _second_look(
        self, pyramid: list[tuple[Gray, float]], corners: Corners, kind: Kind, score: float
    ) -> _Found:
        window = Window.around(corners)
        votes, _ = self._vote(window.cut(pyramid))
        middle = SIZE[0] / 2, SIZE[1] / 2
        for seen, seen_kind, seen_score in core.count_votes([(votes, 1, 1)], *self.quantization, 0.3, 4):
            if cv2.pointPolygonTest(np.array(seen, np.float32), middle, True) > -8:
                trust = 0.75 if _is_word_like(corners, kind) else 0.5
                both = score + trust * (seen_score - score)
                return window.to_frame(seen) if window.shows_all else corners, seen_kind, both
        return corners, kind, 0.5 * score


def _sides(corners: Corners) -> list[float]:
    return sorted(map(math.dist, corners[:2], corners[1:3]))


def _is_word_like(corners: Corners, kind: Kind) -> bool:
    """Until it is upright, a low and oblong Data Matrix looks to the network much like a printed word."""
    short, long = _sides(corners)
    return kind == "matrix" and 18 < short < 50 and 2.5 * short < long < 6 * short


def _earns_a_look(corners: Corners, kind: Kind, score: float) -> bool:
    if score < DOUBTFUL[0]:
        return _is_word_like(corners, kind)
    return kind == "linear" or _sides(corners)[0] < _LARGEST_LOOKED_AT


def _earns_a_try(corners: Corners, kind: Kind, score: float) -> bool:
    return score >= _LEAST_DOUBT[kind] or (score >= DOUBTFUL[0] and _is_word_like(corners, kind))


def load(model: Model, path: Path, settings: Settings) -> Tiny:
    scale, zero = model.input["quantization"]
    if model.input["shape"][-1] != 16 or zero or not math.isclose(scale, TEXTURE_UNIT, rel_tol=1e-3):
        raise EdgeError(f"{path} does not take tiny's input; export it with tools/export.py")
    return Tiny(
        lambda texture: model.run_raw(texture)[0],
        model.outputs[0]["quantization"],
        parse_parameters(Parameters, settings).min_score,
        settings.size,
        settings.threads,
    )
