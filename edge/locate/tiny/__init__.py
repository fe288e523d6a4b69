"""The default localizer: a small network on the frame's texture, whose cells vote for the sides of codes.

The same network sees the frame at a quarter of the size, and so on, for codes too large for its sight, and
then takes a second look at each middling candidate, upright and at the size that it knows best.
"""

import cmath
import math
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from edge.errors import EdgeError
from edge.formats import Kind
from edge.frames import Gray, shrink
from edge.geometry import Corners, axes_of, corners_of
from edge.locate import MAX_REGIONS
from edge.locate.parameters import parse_parameters
from edge.locate.tiny.cutoffs import Cutoffs
from edge.locate.tiny.second_look import SIZE, Viewport
from edge.locate.tiny.weak import earns_a_look, earns_a_try
from edge.native import core
from edge.results import CROWD, SURE_SCORE, Located, Region
from edge.schema import between
from edge.settings import Settings
from edge.tflite import Model

TEXTURE_UNIT = 1 / 64
"""What 1 in the texture's bytes stands for."""
_STRIDE = 32  # Pixels a side for each position of the network's output.
_SIGHT = 260  # Pixels; a larger picture may hold a code that needs a coarser pass.
_SMALL_PIXELS = 480 * 360  # A frame up to this size is doubled for no more than a 720p frame costs.
_LARGEST_SIDE = 4608  # Pixels; that of the Pi's Camera Module 3.
_LOOKS_IN_VAIN = 3  # Second looks that fail, on any frame.
_PIXELS_A_LOOK = 200_000  # One more for each so many pixels, as false candidates grow with the frame.
_MOST_OFF_CENTRE = 8  # Pixels by which a second look's region may miss the middle: half a cell.
_SECOND_LOOK_WEIGHT: dict[Kind, float] = {"linear": 0.5, "matrix": 0.7}
"""Bars show at any turn, but squares are told from print far better when upright."""
_LONG = 4  # Length over height, from which a linear region's own sides give its angle.
_MOST_BEND = 0.08  # Radians; a larger lean of the bars is perspective, not the texture's error.
_Candidate = tuple[Corners, Kind, float]


@dataclass(frozen=True)
class Parameters:
    min_score: float | None = between(0.05, 1, None)


@dataclass
class Tiny:
    run: Callable[[NDArray[Any]], NDArray[Any]]
    """From a batch of one texture to its votes, both int8."""
    quantization: tuple[float, int]
    cutoffs: Cutoffs = field(default_factory=Cutoffs)
    min_score: float | None = None
    size: int | None = None
    threads: int = 1

    def __call__(self, frame: Gray) -> Located:
        cutoffs = self.cutoffs
        min_score = self.min_score or cutoffs.region
        found, pyramid = self.first_look(frame)
        looks_left = _LOOKS_IN_VAIN + frame.size // _PIXELS_A_LOOK
        is_crowd = len(found) >= CROWD and found[CROWD - 1][2] >= SURE_SCORE
        settled = min(min_score, cutoffs.settled) if is_crowd else cutoffs.settled
        for index, (corners, kind, score) in enumerate(found):
            if looks_left and score < settled and earns_a_look(cutoffs, corners, kind, score):
                found[index] = self._second_look(pyramid, corners, kind, score)
                looks_left -= found[index][2] < cutoffs.region
        regions = core.suppress_overlaps(found, min_score, cutoffs.linear)
        found.sort(key=lambda each: -each[2])
        return Located(
            [_squared_to_bars(frame, *each) for each in regions],
            [Region(*each) for each in found if each[2] < min_score and earns_a_try(cutoffs, *each)],
        )

    def first_look(self, frame: Gray) -> tuple[list[_Candidate], list[tuple[Gray, float]]]:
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
        return self._count(passes, min(self.cutoffs.candidate, self.min_score or 1)), pyramid

    def _count(self, passes: list[tuple[Gray, float, float]], least: float) -> list[_Candidate]:
        return core.count_votes(passes, *self.quantization, least, self.cutoffs.linear, MAX_REGIONS)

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
    ) -> _Candidate:
        viewport = Viewport.around(corners)
        votes, _ = self._vote(viewport.cut(pyramid))
        middle = SIZE[0] / 2, SIZE[1] / 2
        for seen, seen_kind, seen_score in self._count([(votes, 1, 1)], self.cutoffs.small):
            if cv2.pointPolygonTest(np.array(seen, np.float32), middle, True) > -_MOST_OFF_CENTRE:
                both = score + _SECOND_LOOK_WEIGHT[kind] * (seen_score - score)
                return viewport.to_frame(seen) if viewport.shows_all else corners, seen_kind, both
        return corners, kind, (1 - _SECOND_LOOK_WEIGHT[kind]) * score


def _squared_to_bars(frame: Gray, corners: Corners, kind: Kind, score: float) -> Region:
    """The texture bends the angle of fine bars by a few degrees, which only a long code's sides put right."""
    centre, across, down = axes_of(corners)
    if kind == "linear" and abs(across) < _LONG * abs(down):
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
        Cutoffs(**model.description.get("cutoffs", {})),
        parse_parameters(Parameters, settings).min_score,
        settings.size,
        settings.threads,
    )
