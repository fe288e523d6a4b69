"""The default localizer: a small network on the frame's texture, whose cells vote for the sides of codes.

The same network sees the frame at a quarter of the size, and so on, for codes too large for its sight, and
then takes a second look at each doubtful region, upright and at the size that it knows best.
"""

import cmath
import math
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from edge.errors import EdgeError
from edge.frames import Gray, shrink
from edge.locate import MAX_REGIONS
from edge.locate.parameters import bounded, parse_parameters
from edge.locate.tiny.doubts import DOUBTFUL, LEAST_SCORE, earns_a_look, earns_a_try, is_word_like
from edge.locate.tiny.second_look import SIZE, Window
from edge.native import core
from edge.results import CROWD, SURE_SCORE, Corners, Kind, Region, axes_of, corners_of
from edge.settings import Settings
from edge.tflite import Model

TEXTURE_UNIT = 1 / 64
"""What 1 in the texture's bytes stands for."""
_MOST_BEND = 0.08
_STRIDE = 32
_SIGHT = 260  # A picture larger than this may hold a code that needs a coarser pass.
_SMALL_PIXELS = 480 * 360
_LARGEST_SIDE = 4608
_PIXELS_A_LOOK = 200_000
_Found = tuple[Corners, Kind, float]


@dataclass(frozen=True)
class Parameters:
    min_score: float = bounded(0.72, 0.05, 1)


class Tiny:
    def __init__(
        self,
        run: Callable[[NDArray[Any]], NDArray[Any]],
        quantization: tuple[float, int],
        min_score: float = Parameters.min_score,
        size: int | None = None,
        threads: int = 1,
    ) -> None:
        """`run` takes a batch of one texture to its votes, both int8."""
        self.run, self.quantization = run, quantization
        self.min_score, self.size, self.threads = min_score, size, threads

    def __call__(self, frame: Gray) -> list[Region]:
        return self.with_doubts(frame)[0]

    def with_doubts(self, frame: Gray) -> tuple[list[Region], list[Region]]:
        """The regions, and the candidates that fell short of `min_score`."""
        found, pyramid = self.first_look(frame)
        # Enough for a few false regions, and for a crowd, in which most prove true.
        patience = 3 + frame.size // _PIXELS_A_LOOK
        is_crowd = len(found) >= CROWD and found[CROWD - 1][2] >= SURE_SCORE
        enough = min(self.min_score, DOUBTFUL[1]) if is_crowd else DOUBTFUL[1]
        for index, (corners, kind, score) in enumerate(found):
            if patience and score < enough and earns_a_look(corners, kind, score):
                found[index] = self._second_look(pyramid, corners, kind, score)
                patience -= found[index][2] < Parameters.min_score
        regions = [_squared_to_bars(frame, *each) for each in core.settle_rivals(found, self.min_score)]
        found.sort(key=lambda each: -each[2])
        return regions, [Region(*each) for each in found if each[2] < self.min_score and earns_a_try(*each)]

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
        least = min(LEAST_SCORE, self.min_score)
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
                trust = 0.75 if is_word_like(corners, kind) else 0.5
                both = score + trust * (seen_score - score)
                return window.to_frame(seen) if window.shows_all else corners, seen_kind, both
        return corners, kind, 0.5 * score


def _squared_to_bars(frame: Gray, corners: Corners, kind: Kind, score: float) -> Region:
    """The texture bends the angle of fine bars by a few degrees, which only a long code's sides put right."""
    centre, across, down = axes_of(corners)
    if kind == "linear" and abs(across) < 4 * abs(down):
        lean = core.measure_lean(frame, centre, across, down)[0]
        if abs(lean) < _MOST_BEND:
            turn = cmath.rect(1, -lean)
            corners = corners_of(*(centre + (complex(*point) - centre) * turn for point in corners))
    return Region(corners, kind, score)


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
