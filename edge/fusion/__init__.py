"""Reading across frames what no single one shows. See docs/fusion.md."""

import math
from dataclasses import replace

import numpy as np

from edge.formats import Kind
from edge.frames import Gray
from edge.fusion.canvas import MOST_CELLS, Canvas, shifted
from edge.fusion.disputes import Disputes
from edge.fusion.picture import fused_picture
from edge.geometry import Quad, as_corners, transform
from edge.ladder.climb import Attempt, Depth
from edge.ladder.evidence import Evidence
from edge.reader import Reader
from edge.results import Read

RUNG = "fused"
_MARGIN = 0.2  # Of the code's length on each side: its quiet zones, and what a rough outline leaves out.
_LEAST_MARGIN = 6  # Pixels.
_LEAST_CORRELATION = 0.1  # Chance gives less, and two frames of a code that is fainter than their noise more.
_MOST_MISSES = 2  # Frames in a row that match nothing, after which the canvas has lost its label.
_FIRST_TRY = 4  # Frames' worth of evidence; fewer seldom show what one did not.
_GROWTH = 1.7  # Times the evidence of the last try, before the next.
_LAST_GROWTH = 1.15  # The same, for a label that will not be seen again.
_MOST_NOISE = 0.2  # Of the code's variance, left in the mean; with more, a try mostly fails.
_WHOLE = 0.6  # Of the label's outline; a region that covers less is only a part of the code.
_SAME_CODE = 0.3  # Overlap of a read with the label's outline; with less it is a neighbour's.


class Fusion:
    """The evidence of one label."""

    def __init__(self, kind: Kind) -> None:
        self.frames = 0
        """Those that it has been given."""
        self._kind, self._frames_at_try = kind, 0
        self._canvas: Canvas | None = None

    def add(self, frame: Gray, outline: Quad, step: complex) -> None:
        """The label has this outline in the frame, and has moved by about `step` since the last one."""
        self.frames += 1
        if not (self._canvas and self._add_to(self._canvas, frame, outline, step)):
            self._begin(frame, outline)

    def _begin(self, frame: Gray, outline: Quad) -> None:
        self._canvas = canvas = Canvas(self._with_margin(outline))
        self._disputes, self._misses, self._outline = Disputes(), 0, outline
        self._evidence, self._tried_at = 1.0, _FIRST_TRY / _GROWTH
        sample = canvas.cut(frame)
        canvas.add(sample, canvas.measure(sample))

    def _with_margin(self, outline: Quad, share: float = _MARGIN) -> Quad:
        length, height = outline.size
        if self._kind == "matrix" and max(length, height) < 2.5 * min(length, height):
            length = height = max(length, height)  # Glare cuts slices from a square.
        margin = 2 * (share * max(length, height) + _LEAST_MARGIN * share / _MARGIN)
        down = height + (margin if self._kind == "matrix" else margin / 3)
        direction = outline.across / (abs(outline.across) or 1) or 1
        return Quad.from_axes(outline.centre, direction * (length + margin), 1j * direction * down)

    def _add_to(self, canvas: Canvas, frame: Gray, outline: Quad, step: complex) -> bool:
        """False if the canvas shows another label, or none."""
        canvas.to_frame = shifted(step) @ canvas.to_frame
        self._outline = outline
        self._make_room(canvas, outline)
        sample = canvas.align(canvas.cut(frame))
        if sample.correlation < _LEAST_CORRELATION:
            self._misses += 1
            return self._misses <= _MOST_MISSES and self._evidence > 1
        self._misses = 0
        new = canvas.measure(sample)
        disputed = self._disputes.judge(canvas.coarse, new, sample.gain, has_moved=bool(step))
        if self._disputes.is_other_label:
            return False
        if disputed is not None:
            canvas.outvote(new, disputed)
        # A blurred frame has less contrast where the label has detail.
        sharpness = min(max(sample.gain, 0.5), 1.5) ** 2 if self._evidence > 2 else 1
        canvas.add(sample, Evidence(new.tones, new.weights * np.float32(sharpness), new.pose))
        self._evidence += 1
        return True

    def _make_room(self, canvas: Canvas, outline: Quad) -> None:
        """For an outline that has grown, or a code that is longer than the view."""
        needed = canvas.from_frame(self._with_margin(outline, _MARGIN / 3).points)
        lacking = np.concatenate((-needed.min(0), needed.max(0) - canvas.size))
        if lacking.max() > 0:
            # More than is needed, so that this seldom happens.
            left, top, right, bottom = (
                np.ceil((lacking + _MARGIN / 2 * min(outline.size)) * (lacking > 0)).astype(int).tolist()
            )
            width, height = canvas.size
            if (width + left + right) * (height + top + bottom) <= MOST_CELLS:
                canvas.extend(left, top, right, bottom)

    def has_news(self, is_last_chance: bool = False) -> bool:
        """Whether the evidence has grown enough since the last `read`."""
        if not self._canvas:
            return False
        if is_last_chance:
            return self._evidence >= _LAST_GROWTH * self._tried_at
        is_noisy = self._disputes.noise > _MOST_NOISE * self._evidence
        # Frames count too, or a canvas that is cleared again and again would be read as often.
        has_grown = (
            self._evidence >= _GROWTH * self._tried_at and self.frames >= _GROWTH * self._frames_at_try
        )
        return has_grown and not is_noisy

    def picture(self) -> tuple[Gray, np.ndarray]:
        """All frames as one, and the homography from it to the latest."""
        assert self._canvas
        return fused_picture(self._canvas, self._disputes.noise / self._evidence)

    def read(
        self, reader: Reader, budget_ms: float | None = None, is_last_chance: bool = False
    ) -> Read | None:
        """The label's value, under the same rules of trust as in a single frame."""
        self._tried_at, self._frames_at_try = self._evidence, self.frames
        picture, to_frame = self.picture()
        outline = Quad(transform(self._outline.points, np.linalg.inv(to_frame)))
        # Single frames may have given a poor outline, or that of a part.
        regions, weak = reader.locate_with_doubts(picture)
        own = next((each for each in regions + weak if outline.share_in(Quad(each.corners)) > _WHOLE), None)
        corners, kind = (own.corners, own.kind) if own else (outline.corners, self._kind)
        attempt = Attempt(corners, kind, Depth.FULL if is_last_chance else Depth.USUAL)
        (trace,) = reader.attempt(picture, [attempt], budget_ms)
        for read in trace.reads:
            if Quad(read.corners).overlap(outline) > _SAME_CODE:
                pitch = round(read.pixels_per_module * math.sqrt(np.linalg.det(to_frame)), 2)
                corners = as_corners(transform(read.corners, to_frame))
                return replace(read, corners=corners, pixels_per_module=pitch, rung=RUNG)
        return None
