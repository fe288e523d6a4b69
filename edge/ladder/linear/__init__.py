"""The ladder for linear codes: a few bands across the bars, decoded as they are and then restored."""

from collections.abc import Iterator
from functools import partial

from edge.ladder.climb import Climb, Depth, Rung, Turns, always
from edge.ladder.linear.bands import plain_sightings
from edge.ladder.linear.extent import fitted_length, is_evenly_spaced, is_inverted
from edge.ladder.linear.pose import Pose
from edge.ladder.linear.restored import restore_bands
from edge.ladder.linear.stacked import read_stacked
from edge.ladder.linear.strip import NARROW, WIDE, Rows, Strip
from edge.ladder.linear.votes import Ballot
from edge.ladder.steps import STRIP_PIXELS_A_STEP
from edge.results import Read

_MOST_EDGES_IN_NARROW = 130
_MOST_EXTENSIONS = 3
_FINE_ROWS = 48


class LinearClimb(Climb):
    strip: Strip
    ballot: Ballot
    inverted = False

    def turns(self) -> Turns:
        located = Pose.of(self.attempt.corners).leaning_as_in(self.frame)
        self.strip = Strip(self.frame, located.levelled())
        self.ballot = Ballot(self.strip)
        yield from self.ascend(FIRST_RUNGS)
        if not self.ballot.is_open() or self.shows_slats():
            return
        likely = self.depth >= Depth.USUAL
        for strip in _fitted_strips(self.strip, located, likely):
            self.strip, self.ballot, self.inverted = strip, Ballot(strip), is_inverted(strip)
            for reads in self.ascend(STRIP_RUNGS):
                yield reads
                if not self.ballot.is_open():
                    return
            if self.ballot.has_read() or not (likely or self.ballot):
                return
            self.depth = max(Depth(self.attempt.depth - 1), Depth.GLANCE) if likely else Depth.GLANCE

    def shows_slats(self) -> bool:
        return self.depth < Depth.FULL and not self.ballot and is_evenly_spaced(self.strip.most_edges)

    def poll(self, bands: list[Rows], strip: Strip | None = None) -> list[Read]:
        strip = strip or self.strip
        reads = self.ballot.poll(
            bands, partial(plain_sightings, strip, self.decoder, self.inverted), self.rung
        )
        self.refused_a_value |= bool(self.ballot) and not self.ballot.has_read()
        return reads


def _plain(climb: LinearClimb) -> Turns:
    climb.show(climb.strip.pixels)
    bands = climb.strip.bands(12)
    reads = climb.poll(bands[:3])
    yield climb.poll(bands[3:]) if climb.ballot and not reads else reads


def _fitted(climb: LinearClimb) -> Turns:
    climb.show(climb.strip.pixels)
    climb.spend(climb.strip.pixels.size / STRIP_PIXELS_A_STEP)
    bands = climb.strip.bands(12)
    yield climb.poll(bands[:6])
    if climb.ballot or climb.depth >= Depth.USUAL:
        yield climb.poll(bands[6:])


def _bars(climb: LinearClimb) -> Turns:
    strip = climb.strip
    yield from restore_bands(strip, climb.ballot, climb, climb.inverted, len(strip.most_edges), climb.depth)


def _bicubic(climb: LinearClimb) -> Turns:
    strip = climb.strip
    sharp = Strip(strip.frame, strip.pose, strip.height, strip.width, sharpened=True)
    climb.show(sharp.pixels)
    yield climb.poll(strip.bands(6), sharp)


def _stacked(climb: LinearClimb) -> Turns:
    yield read_stacked(climb.strip, climb.decoder, climb.inverted)


FIRST_RUNGS = {
    "plain": Rung(Depth.GLANCE, always, 1, _plain),
    # The clock track of a film code looks like slats.
    "stacked/film": Rung(Depth.USUAL, LinearClimb.shows_slats, 1, _stacked),
}
"""On the region as it was located."""
STRIP_RUNGS = {
    "fitted": Rung(Depth.GLANCE, always, 3, _fitted),
    "bars": Rung(Depth.GLANCE, lambda climb: climb.restore == "auto", 2, _bars),
    "bicubic": Rung(Depth.GLANCE, lambda climb: climb.restore in ("bicubic", "mosaic"), 1, _bicubic),
    "stacked": Rung(Depth.USUAL, lambda climb: not climb.ballot, 1, _stacked),
}
"""On each strip that is fitted to the bars."""
TABLES = FIRST_RUNGS, STRIP_RUNGS


def _fitted_strips(strip: Strip, located: Pose, likely: bool) -> Iterator[Strip]:
    """The likeliest places of the code's ends, or none where the region holds no bars.

    Noise and blur hide bars, so a likely region needs to show less of them than a doubtful one.
    """
    strength, likeness = strip.column_slopes()
    if likeness < (0.55 if likely else 0.93):
        return
    given = strip.straightened()
    fitted, open_ended = fitted_length(strip, given, strength)
    for _ in range(_MOST_EXTENSIONS):
        if open_ended:
            strip = Strip(strip.frame, fitted)
            fitted, open_ended = fitted_length(strip, strip.straightened(), strip.column_slopes()[0])
    edges = len(strip.most_edges)
    if edges < (16 if likely else 30):
        return
    long = edges > _MOST_EDGES_IN_NARROW and strip.samples_per_pixel < 2
    fine = partial(Strip, strip.frame, most_rows=_FINE_ROWS, width=WIDE if long else NARROW)
    moved = abs(fitted.centre - given.centre) + abs(fitted.across - given.across) / 2
    if moved > 0.06 * abs(given.across):
        yield fine(fitted)
    yield fine(given)
    if abs(located.lean * located.across) > 0.5 * located.height:  # The scan may have left the bars.
        yield fine(fitted.square_to_bars() if located.levelled() is located else located)
