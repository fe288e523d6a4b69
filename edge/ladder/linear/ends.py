"""What lies beyond a symbol's ends. A part of a longer code can be a whole, valid symbol of some formats."""

import math
from itertools import pairwise, starmap

import cv2
import numpy as np

from edge.decode import Decoder
from edge.formats import FORMATS
from edge.frames import SATURATED
from edge.geometry import pairs
from edge.ladder.linear.candidates import Candidate, propose
from edge.ladder.linear.extent import is_generated
from edge.ladder.linear.strip import Array, Rows
from edge.ladder.linear.trust import SEARCHED, boldness, median
from edge.native import core

FINE = 3
"""Samples a module beyond an end."""
_QUIET = 4.7  # Modules; wider than any space, so a cover that leaves no bar in view begins within it.
_REACH = 50  # Modules beyond an end in which bars may go on: the width of a strap or a finger.
_LONGEST_NEIGHBOUR = 400  # Modules of another symbol in the same line.
_WIDEST_BAR = 4.5  # Modules.
_SAME_PAPER = {"open": 0.03, "quiet": 0.15}  # Share of the contrast by which a quiet zone may differ from it.
_LIGHT_TREND = 1.5  # Characters over which a change of light may go on, out into the quiet zone.
_NOISE_DEVIATIONS = 3  # By which a mark stands out from noise.
_INSIDE = 8  # Modules of the symbol's own bars, which show how high those are.
_BARS_COMPARED = 8  # A slanting strap hides parts of the first few.
_MARK = 0.3  # Share of the contrast from which a darkening is ink.
_FLAWLESS_END = 0.08  # The most flaw in an end pattern of an open format: a cut or faded bar can mimic one.
_FAINT = 0.06  # Share of the contrast, beyond the noise, from which a bar shows through glare.
_FADED = 0.6  # Share of its usual contrast below which glare may be washing out a symbol's end.
_SAME_MARGINS = 2  # Modules by which a generator's left and right margins differ at most.
_ROWS = 40  # Samples over twice the bars' height.
_SIMILAR_HEIGHT, _SAME_HEIGHT = 0.7, 0.9  # Share of their rows that two bars have in common.


class End:
    """One end of a candidate, looking outwards."""

    def __init__(self, candidate: Candidate, last: bool) -> None:
        self.profile, redrawing = candidate.profile, candidate.redrawing
        self.noise, self._kind = redrawing.noise, FORMATS[candidate.decoded.format].ends
        near = 1 + 2 * redrawing.blur  # Modules that the last bar darkens.
        self._past, self._quiet_modules = round(near * FINE), max(_QUIET, near + 1.5)
        order = slice(None, None, -1 if last else 1)
        self.column, inward = redrawing.bounds[order][:2]
        module = redrawing.last_module if last else redrawing.first_module
        self.outward = module if self.column > inward else -module
        self.papers, self._boldness = redrawing.papers[order], boldness(redrawing)[order]
        self.contrast = max(redrawing.contrasts[order][1], 1)
        self._row = sum(self.profile.rows) / 2
        points = (
            (self.column, self._row),
            (self.column + self.outward, self._row),
            (self.column, self._row + 1),
        )
        origin, out, down = starmap(complex, self.profile.strip.in_frame(points).tolist())
        self._origin, self._out, self._down = origin, out - origin, down - origin
        height, width = self.profile.strip.frame.shape
        self.margin = min(
            ((side if step > 0 else 0) - here) / step if step else math.inf
            for here, step, side in (
                (origin.real, self._out.real, width),
                (origin.imag, self._out.imag, height),
            )
        )
        """Modules to the frame's border."""

    def sample(self, rows: tuple[float, float], count: int, start: float, stop: float) -> Array:
        """`count` rows of the frame, dark on light, from `start` to `stop` modules beyond the end."""
        step, fall = self._out / FINE, self._down * (rows[1] - rows[0]) / count
        corner = self._origin + step * (start * FINE + 0.5) + self._down * (rows[0] - self._row) + fall / 2
        pixels = cv2.warpAffine(
            self.profile.strip.frame,
            np.array(pairs(step, fall, corner - 0.5 - 0.5j)).T,
            (round((stop - start) * FINE), count),
            flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
            borderMode=cv2.BORDER_REPLICATE,
        )
        return cv2.bitwise_not(pixels) if self.profile.inverted else pixels

    def line(self, rows: tuple[float, float], stop: float) -> Array:
        """The mean tones of these rows, from the end on."""
        pixels = self.sample(rows, 8, 0, stop)
        return core.band_profile(pixels, False, 0, pixels.shape[1])

    def is_quiet(self) -> bool:
        """Whether this label's own paper lies beyond, and the last bars have not faded into it."""
        zone = self.line(self.profile.rows, self._quiet_modules)[self._past :].tolist()
        # The fit lets the outermost paper follow the quiet zone, so that further in says what it should be.
        outer, inner = self.papers[2:4]
        least, most = sorted((outer, outer + _LIGHT_TREND * (outer - inner)))
        # Light that changes quickly along the code, as a flickering lamp's does, may also turn at its end.
        unevenness = median([abs(one - other) for one, other in pairwise(self.papers)])
        slack, tone = (
            _SAME_PAPER[self._kind] * self.contrast + self.noise + unevenness,
            sum(zone[-FINE:]) / FINE,
        )
        return bool(
            least - slack < tone < most + slack
            and min(zone) > least - _MARK * self.contrast - slack
            and not tone > SATURATED > median(self.papers) + slack
            and min(self._boldness[:2]) > _FADED
        )

    def bars_go_on(self, rows: Rows, decoder: Decoder) -> bool:
        """Whether the next thing beyond the paper is bars as high as these, and no symbol of its own."""
        reach = min(_REACH, self.margin)
        if reach < self._quiet_modules:
            return False
        half, end, bars = (rows[1] - rows[0]) / 2, _INSIDE * FINE, self._next_bars(reach)
        reach_sampled = reach if bars else self._quiet_modules
        pixels = self.sample((rows[0] - half, rows[1] + half), _ROWS, -_INSIDE, reach_sampled)
        slopes = cv2.absdiff(pixels[:, 2:], pixels[:, :-2])
        own, middle = slopes[:, :end].max(1), slice(_ROWS // 4 + 1, -_ROWS // 4 - 1)
        # A slanting cover, or a spot of glare, leaves the next bars in view in some rows.
        next_to = slopes[middle, end + self._past : end + round(self._quiet_modules * FINE) - 2].max(1)
        if (
            np.count_nonzero(next_to > own[middle].mean() / 3 + _NOISE_DEVIATIONS * median(next_to.tolist()))
            >= 2
        ):
            return True
        if not bars:
            return False
        own_rows, shared = _strong_rows(own), []
        for bar in bars[:_BARS_COMPARED]:
            theirs = _strong_rows(slopes[:, end + bar - 3 * FINE : end + bar + 3 * FINE].max(1))
            shared.append((own_rows & theirs).sum() / max((own_rows | theirs).sum(), 1))
        # A frame around the code is as high too, but its top and bottom cross the quiet zone.
        gap = pixels[_ROWS // 8 : -_ROWS // 8, end + (self._past + bars[0]) // 2]
        is_framed = gap.min() < self.papers[0] - 2 * _MARK * self.contrast
        if sum(share > _SIMILAR_HEIGHT for share in shared) < 2 and (shared[0] < _SAME_HEIGHT or is_framed):
            return False
        line = self.line(self.profile.rows, min(_LONGEST_NEIGHBOUR, self.margin))[self._past :]
        others = propose(core.bar_edges(line, 0, int(reach * FINE) - self._past), decoder)
        return not any(other.edges[0] < bars[0] for other in others)

    def _next_bars(self, reach: float) -> list[int]:
        """The middles of the narrow marks beyond the end, unless something wider comes first."""
        darkness = (self.papers[0] - self.line(self.profile.rows, reach)) / self.contrast
        darkness[: self._past] = 0
        faint = min(_FAINT + _NOISE_DEVIATIONS * self.noise / self.contrast, _MARK)
        if darkness.max() < faint:
            return []
        edges = core.bar_edges(darkness * -self.contrast, 0, len(darkness)).reshape(-1, 2).tolist()
        middles = (int(left + right) // 2 for left, right in edges if right - left < _WIDEST_BAR * FINE)
        bars = [middle for middle in middles if middle < len(darkness) and darkness[middle] > faint]
        return bars if bars and darkness[: max(bars[0] - _INSIDE * FINE, 1)].max() < _MARK else []


def _strong_rows(strength: Array) -> Array:
    """The unbroken run around the middle in which it is at least half of what it is there."""
    strong = strength > np.median(strength[_ROWS // 3 : -_ROWS // 3]) / 2
    breaks = np.cumsum(~strong)
    return strong & (breaks == breaks[_ROWS // 2])


def has_clear_ends(candidate: Candidate, rows: Rows, decoder: Decoder) -> bool:
    """Whether the symbol ends where it seems to. `rows` are those of its bars."""
    kind = FORMATS[candidate.decoded.format].ends
    if kind == "closed":
        return True
    flaws = candidate.redrawing.flaws
    if kind == "open" and max(flaws[0], flaws[-1]) > _FLAWLESS_END:
        return False
    ends = End(candidate, False), End(candidate, True)
    margins = [end.margin for end in ends]
    if min(margins) < _QUIET:
        strip = candidate.profile.strip
        is_cropped_evenly = abs(margins[0] - margins[1]) < _SAME_MARGINS
        if not (is_generated(strip.frame, strip.pose) and (kind == "quiet" or is_cropped_evenly)):
            return False
    if not all(margin < _QUIET or end.is_quiet() for end, margin in zip(ends, margins, strict=True)):
        return False
    # A search can fit a short symbol of fine bars to a few coarse ones of a longer code.
    may_be_part = kind == "open" or candidate.limits == SEARCHED
    return not may_be_part or not any(end.bars_go_on(rows, decoder) for end in ends)
