"""Bands through the restoring network."""

import math

import cv2
import numpy as np

from edge.ladder.climb import Climb, Depth, Turns
from edge.ladder.linear.bands import Sighting, sightings
from edge.ladder.linear.checks import TWO_WIDTHS
from edge.ladder.linear.strip import Array, Rows, Strip
from edge.ladder.linear.votes import Ballot
from edge.ladder.steps import RESTORED_SAMPLES_A_STEP
from edge.restore.linear import LENGTHS, bar_logits, standardize

_SAMPLES_PER_BAR = 12.6  # An EAN-13's 30 bars just fit the shortest length.
_LEAST_SURE_BARS = {Depth.GLANCE: math.inf, Depth.USUAL: 20, Depth.FULL: 10}
_LEAST_UNCHECKED_LOGIT = 0.8
_MOST_MISFIT = 0.7
_LEAST_SPAN = 0.75
_LEAST_ELEMENTS = 33  # Those of a UPC-E. Shorter symbols are too easily invented.


def _length_for(bars: float) -> int:
    return next((length for length in LENGTHS if length >= _SAMPLES_PER_BAR * bars), LENGTHS[-1])


def restore_bands(
    strip: Strip, ballot: Ballot, climb: Climb, inverted: bool, edges: int, depth: Depth
) -> Turns:
    """A band or two first, and more only while the network sees bars or some band has a value."""
    restorer = _Restorer(strip, _length_for(0.41 * edges), inverted, climb)
    bands, first = strip.bands(6), 1 if depth == Depth.GLANCE else 2
    yield ballot.poll(bands[:first], restorer.sight, "bars")
    # Blur hides edges and noise adds them, so the network's own count is the better guide.
    length = _length_for(restorer.sure_bars)
    if length != restorer.length and not ballot and restorer.sure_bars >= _LEAST_SURE_BARS[depth]:
        restorer = _Restorer(strip, length, inverted, climb)
        yield ballot.poll(bands[:first], restorer.sight, "bars")
    if ballot or restorer.sure_bars >= _LEAST_SURE_BARS[depth]:
        yield ballot.poll(bands[first:], restorer.sight, "bars")
    if ballot:
        restorer.length = length
        yield ballot.poll(strip.bands(3), restorer.sight, "bars")
        yield ballot.poll(strip.bands(12), restorer.sight, "bars")


class _Restorer:
    def __init__(self, strip: Strip, length: int, inverted: bool, climb: Climb) -> None:
        self.strip, self.length, self.inverted, self.climb = strip, length, inverted, climb
        self.sure_bars = 0
        """The most bars that the network was sure of in any band so far."""

    def sight(self, rows: Rows) -> list[Sighting]:
        self.climb.spend(self.length / RESTORED_SAMPLES_A_STEP)
        profile = self.strip.profile(rows, self.inverted)
        # Every other band runs backwards, so that the network's mistakes differ even where the bands do not.
        logits = self._logits(profile, backwards=rows[0] // (rows[1] - rows[0]) % 2 == 1)
        before = (logits[1:] * logits[:-1] < 0).nonzero()[0]
        if len(before) < 2:
            return []
        cells = before + logits[before] / (logits[before] - logits[before + 1]) - 0.5
        edges = (cells * (self.strip.width / (len(logits) - 2))).astype(np.float32)
        peaks = np.maximum.reduceat(np.abs(logits), before + 1)[:-1]
        self.sure_bars = max(self.sure_bars, int(np.count_nonzero(peaks[::2] > 2)))

        def is_trusted(sighting: Sighting) -> bool:
            # The network can blank out bars as clutter, and what is left may pass its check by chance.
            if sighting.stop - sighting.start < _LEAST_SPAN * self.strip.code_width:
                return False
            first, last = np.searchsorted(edges, (sighting.start, sighting.stop))
            if last - first < _LEAST_ELEMENTS:
                return False
            # Without a check character, one bar that the network merely guessed can change the value.
            return (
                sighting.decoded.format not in TWO_WIDTHS or peaks[first:last].min() >= _LEAST_UNCHECKED_LOGIT
            )

        return list(
            filter(is_trusted, sightings(self.strip, rows, profile, edges, self.climb.decoder, _MOST_MISFIT))
        )

    def _logits(self, profile: Array, backwards: bool) -> Array:
        """With a cell of paper at each end."""
        resampling = cv2.INTER_AREA if self.length <= len(profile) else cv2.INTER_LINEAR
        samples = standardize(cv2.resize(profile[None], (self.length, 1), interpolation=resampling)[0])
        order = slice(None, None, -1 if backwards else 1)
        paper = np.array([-1], np.float32)
        return np.concatenate((paper, bar_logits(samples[order])[order] + np.float32(1e-3), paper))
