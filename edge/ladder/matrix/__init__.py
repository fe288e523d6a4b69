"""The rungs for a region that may hold a matrix code, in the order of the reads they earn for their cost.

See docs/matrix-codes.md.
"""

from functools import partial

import cv2
import numpy as np

from edge.frames import Gray
from edge.ladder.effort import RESTORED_PIXELS_A_STEP
from edge.ladder.job import Job, Steps
from edge.ladder.matrix import samples
from edge.ladder.matrix.follower import Follower
from edge.ladder.matrix.grid import find_pitch
from edge.ladder.matrix.maxicode import read_maxicode
from edge.ladder.matrix.plain import SQUARE, STACKED, read_plain
from edge.ladder.matrix.view import View, pairs
from edge.results import LIKELY_SCORE, SURE_SCORE, Region

_LEAST_SIDE = 5
_MOSTLY_BARS, _ONLY_BARS = 0.68, 0.97  # Shares of the edges' energy that run one way.
_LONG = 2.5
_USUAL_MODULES = 36
_SMALL, _LARGE = 70, 120
_LARGEST_ENLARGED = 400
_MOST_RESTORED_PIXELS, _MOST_ON_A_GUESS = 30_000, 9_000
_PROBE, _LEAST_PROBE_STRENGTH = 48, 8
_OFF_CENTRE = 0.22 + 0.22j


def climb(frame: Gray, region: Region, job: Job) -> Steps:
    outline = np.array(region.corners, np.float32)
    view = View(frame, outline if cv2.isContourConvex(outline) else cv2.boxPoints(cv2.minAreaRect(outline)))
    if cv2.contourArea(view.outline, oriented=True) >= _LEAST_SIDE * max(*view.size, 1):
        yield from _Ascent(view, region.score, job).steps()


def _window_shares(short_side: float) -> tuple[float, ...]:
    """Smaller windows suit codes of many modules, a larger one those of few, and parts of codes."""
    if short_side > _LARGE:
        return 0.62, 0.27, 0.12
    return (0.62, 1.2, 0.27) if short_side > _SMALL else (1.2, 0.62, 0.27)


class _Ascent:
    def __init__(self, region: View, score: float, job: Job) -> None:
        self._region, self._score = region, score
        self._job, self._restore = job, job.settings.restore
        self._follower = Follower(job)

    def steps(self) -> Steps:
        (centre,) = pairs(self._region.axes[0])
        has_read = False
        for reads in self._central_code():
            yield reads
            has_read |= bool(reads)
            if any(
                cv2.pointPolygonTest(np.array(read.corners, np.float32), centre, False) > 0 for read in reads
            ):
                break
        # A classic localizer's region may hold several codes.
        if (has_read or self._follower.saw_lattice) and max(self._region.size) > _LARGE:
            yield from self._upright(self._region, 600 if has_read else 300)

    def _central_code(self) -> Steps:
        follower, region = self._follower, self._region
        short, long = sorted(region.size)
        first, *others = _window_shares(short)
        yield from follower.follow(region, first, "grid")
        is_likely = self._score >= LIKELY_SCORE
        may_be_maxicode = long < samples.OBLONG * short and "MaxiCode" in self._job.decoder.formats
        if is_likely and may_be_maxicode and not follower.symbol:  # Early, as its hexagons mislead lattices.
            yield read_maxicode(region, self._job.decoder)
        for share in others:
            if not follower.symbol and share * short > 20:
                yield from follower.follow(region, share, "grid")
        if not (follower.saw_lattice or is_likely):
            return
        if short < 200 and long < 600:
            yield from follower.follow_pixels(region)

        tight, across = region.tightened()
        one_way = 0.5 if follower.symbol else max(across, 1 - across)
        if one_way > _ONLY_BARS:
            return
        yield from self._upright(self._best(tight), 120)
        if one_way > _MOSTLY_BARS:
            yield from self._stacked(tight, across > 0.5)
        elif self._score >= SURE_SCORE and long > _LONG * short and not follower.symbol:
            # A PDF417 whose rows are as low as a module.
            yield from self._stacked(tight, region.size[0] > region.size[1])
        if short > 30:  # The centre may hold a logo or a glare.
            yield from follower.follow(self._best(tight), 0.42, "grid", _OFF_CENTRE)
        if self._restore == "auto":
            yield from self._network(tight, one_way < _MOSTLY_BARS and long < samples.OBLONG * short)
        elif self._restore != "off" and long < _LARGEST_ENLARGED:
            yield from self._enlarged(tight)
        if follower.saw_lattice:
            yield from follower.follow(self._best(tight), 0.42, "grid", -_OFF_CENTRE)

    def _best(self, view: View) -> View:
        symbol = self._follower.symbol
        return view.outlined(symbol.corners) if symbol else view

    def _upright(self, view: View, side: float) -> Steps:
        sample = samples.plain_sample(view, *samples.proportioned(view, side), self._restore == "auto")
        yield read_plain(sample, self._job, SQUARE, "upright")

    def _stacked(self, tight: View, bars_across: bool) -> Steps:
        auto = self._restore == "auto"
        # Only the region's own outline follows perspective.
        for outline in (self._region, tight) if self._score >= SURE_SCORE else (self._region,):
            view = samples.with_start_and_stop(outline, bars_across)
            across, down = view.size
            scale = max(1, min(2, 1000 / across))
            sample = samples.plain_sample(view, min(scale * across, 1600), min(scale * down, 320), auto)
            yield read_plain(sample, self._job, STACKED, "upright")
        if auto and across < 330 and self._score >= SURE_SCORE:
            yield from self._restored(view, samples.network_shape(view, 0.9 * across, 0.55 * down), STACKED)

    def _network(self, tight: View, is_square: bool) -> Steps:
        """A run costs as much as all other rungs together, so the first needs cause and the second more."""
        follower, sure = self._follower, self._score >= SURE_SCORE
        if follower.saw_sharp_modules and not follower.symbol:
            return
        if not (follower.symbol or sure or (is_square and self._score >= LIKELY_SCORE)):
            return
        # Until a symbol is seen, the number of modules is a guess. Noise makes it far too high.
        seen = follower.symbol
        first = seen.columns if seen else samples.guess_modules(tight)
        second = min(0.7 * first, _USUAL_MODULES)
        shape = self._shape(tight, first)
        yield from self._restored(self._best(tight), shape, SQUARE)
        again = self._shape(tight, second)
        if follower.symbol is not seen or (sure and again != shape):
            yield from self._restored(self._best(tight), again, SQUARE)

    def _shape(self, tight: View, guess: float) -> tuple[int, int]:
        symbol = self._follower.symbol
        modules = (symbol.columns, symbol.rows) if symbol else samples.proportioned(tight, guess)
        return samples.network_shape(self._best(tight), *modules)

    def _restored(self, view: View, shape: tuple[int, int], formats: tuple[str, ...]) -> Steps:
        pixels = shape[0] * shape[1]
        if pixels > _MOST_RESTORED_PIXELS:
            return
        # A small part shows whether the whole is worth it.
        if pixels > _MOST_ON_A_GUESS and not self._follower.symbol:
            centre, across, down = view.axes
            part = view.framed(centre, across * min(1, _PROBE / shape[0]), down * min(1, _PROBE / shape[1]))
            if find_pitch(self._redrawn(part, (_PROBE, _PROBE)), 1, 0).strength < _LEAST_PROBE_STRENGTH:
                return
        clean = self._redrawn(view, shape)
        yield from self._follower.follow(clean, min(0.7, 66 / min(clean.size)), "network")
        yield read_plain(clean, self._job, formats, "network", "fixed")

    def _redrawn(self, view: View, shape: tuple[int, int]) -> View:
        from edge.restore.matrix import restore_modules

        self._job.effort.spend(shape[0] * shape[1] / RESTORED_PIXELS_A_STEP)
        return samples.network_sample(view, shape).redrawn(restore_modules)

    def _enlarged(self, view: View) -> Steps:
        if self._restore == "mosaic":
            from edge.restore.mosaic import enlarge

            self._job.effort.spend(view.size[0] * view.size[1] / RESTORED_PIXELS_A_STEP)
        else:
            enlarge = partial(cv2.resize, dsize=None, fx=2, fy=2, interpolation=cv2.INTER_CUBIC)
        large = view.cropped(0.1 * min(view.size) + 2).redrawn(enlarge)
        yield from self._follower.follow(large, 0.62, self._restore)
        yield read_plain(large, self._job, SQUARE + STACKED, self._restore)
