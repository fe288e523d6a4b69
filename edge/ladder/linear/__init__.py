"""The ladder for linear codes: bands across the bars propose values, and a search follows where none does."""

import os
from collections.abc import Iterator
from functools import partial

from edge.ladder.climb import Climb, Depth, Rung, Turns, always
from edge.ladder.linear.candidates import search, without_borders
from edge.ladder.linear.extent import fitted_length, is_evenly_spaced, is_inverted
from edge.ladder.linear.pose import Pose
from edge.ladder.linear.profile import Profile, measure
from edge.ladder.linear.restored import Restorer, length_for
from edge.ladder.linear.stacked import read_stacked
from edge.ladder.linear.strip import NARROW, WIDE, Array, Rows, Strip
from edge.ladder.linear.verdicts import Verdicts
from edge.ladder.steps import COMPARED_CHARACTERS_A_STEP, STRIP_PIXELS_A_STEP
from edge.results import Read

_MOST_EDGES_IN_NARROW = 130
_MOST_EXTENSIONS = 3
_FINE_ROWS = 48
OFF = os.environ.get("OFF", "")


class LinearClimb(Climb):
    strip: Strip
    verdicts: Verdicts
    inverted = False
    _whole: Profile | None = None

    def turns(self) -> Turns:
        located = Pose.of(self.attempt.corners).leaning_as_in(self.frame)
        self._begin(Strip(self.frame, located.levelled()), inverted=False)
        yield from self._ascend_while_open(FIRST_RUNGS)
        if not self.verdicts.is_open() or self.shows_slats():
            return
        likely = self.depth >= Depth.USUAL
        for strip in _fitted_strips(self.strip, located, likely):
            self._begin(strip, is_inverted(strip))
            yield from self._ascend_while_open(STRIP_RUNGS)
            if self.verdicts.has_read() or not (likely or self.verdicts.saw_a_value):
                return
            self.depth = max(Depth(self.attempt.depth - 1), Depth.GLANCE) if likely else Depth.GLANCE

    def _begin(self, strip: Strip, inverted: bool) -> None:
        self.strip, self.inverted, self._whole = strip, inverted, None
        self.verdicts = Verdicts(strip, inverted, self.decoder)

    def _ascend_while_open(self, rungs: dict[str, Rung]) -> Turns:
        for reads in self.ascend(rungs):
            self.refused_a_value |= self.verdicts.saw_a_value and not self.verdicts.has_read()
            yield reads
            if not self.verdicts.is_open():
                return

    def shows_slats(self) -> bool:
        is_unpromising = self.depth < Depth.FULL and not self.verdicts.saw_a_value
        return is_unpromising and is_evenly_spaced(self.strip.most_edges)

    def is_unread(self) -> bool:
        return not self.verdicts.has_read()

    def restores(self) -> bool:
        return self.restore == "auto"

    @property
    def whole(self) -> Profile:
        """Of all rows but the rim's, following the bars."""
        if self._whole is None:
            rim = self.strip.height // 12
            self._whole = measure(self.strip, (rim, self.strip.height - rim), self.inverted, follow=True)
        return self._whole

    def poll(self, bands: list[Rows]) -> list[Read]:
        return self.verdicts.poll(self.verdicts.bands(bands), self.rung)


def _plain(climb: LinearClimb) -> Turns:
    climb.show(climb.strip.pixels)
    bands, verdicts = climb.strip.bands(12), climb.verdicts
    reads = climb.poll(bands[:3])
    if verdicts.saw_a_value and not reads:
        reads = climb.poll(bands[3:]) + verdicts.count_thin(climb.rung)
    yield reads


def _fitted(climb: LinearClimb) -> Turns:
    climb.show(climb.strip.pixels)
    climb.spend(climb.strip.pixels.size / STRIP_PIXELS_A_STEP)
    bands, verdicts = climb.strip.bands(12), climb.verdicts
    yield climb.poll(bands[:6])
    if verdicts.saw_a_value or climb.depth >= Depth.USUAL:
        yield climb.poll(bands[6:]) + verdicts.count_thin(climb.rung)


def _followed(climb: LinearClimb) -> Turns:
    yield climb.verdicts.poll([climb.whole], climb.rung)


def _bordered(climb: LinearClimb) -> Turns:
    reads: list[Read] = []
    for edges in without_borders(climb.whole.edges()):
        reads = reads or climb.verdicts.poll([climb.whole], climb.rung, lambda _, edges=edges: edges)
    yield reads


def _bars(climb: LinearClimb) -> Turns:
    verdicts, restorer = climb.verdicts, Restorer(climb, length_for(0.41 * len(climb.strip.most_edges)))
    if climb.is_unread():
        yield verdicts.poll([climb.whole], climb.rung, restorer.edges)
    if climb.depth == Depth.GLANCE or restorer.sure_bars < 10:
        return
    length = length_for(restorer.sure_bars)
    if length != restorer.length:
        restorer.length = length
        yield verdicts.poll([climb.whole], climb.rung, restorer.edges)
    yield verdicts.poll(
        verdicts.bands(climb.strip.bands(6)), climb.rung, restorer.edges
    ) + verdicts.count_thin(climb.rung)


def _search(climb: LinearClimb) -> Turns:
    profile = climb.whole
    for candidate, work in search(profile, climb.decoder):
        climb.spend(work / COMPARED_CHARACTERS_A_STEP)
        yield climb.verdicts.judge(candidate, climb.rung)
        if not climb.verdicts.is_unread(profile.rows):
            return


def _bicubic(climb: LinearClimb) -> Turns:
    strip, verdicts = climb.strip, climb.verdicts
    sharp = Strip(strip.frame, strip.pose, strip.height, strip.width, sharpened=True)
    climb.show(sharp.pixels)

    def sharp_edges(profile: Profile) -> Array:
        return measure(sharp, profile.rows, profile.inverted).edges()

    yield verdicts.poll(verdicts.bands(strip.bands(6)), climb.rung, sharp_edges) + verdicts.count_thin(
        climb.rung
    )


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
    "followed": Rung(Depth.GLANCE, LinearClimb.is_unread, 1, _followed),
    "followed/bordered": Rung(Depth.USUAL, LinearClimb.is_unread, 1, _bordered),
    "stacked": Rung(Depth.USUAL, lambda climb: not climb.verdicts.saw_a_value, 1, _stacked),
    "bars": Rung(Depth.GLANCE, LinearClimb.restores, 2, _bars),
    "bicubic": Rung(Depth.GLANCE, lambda climb: climb.restore in ("bicubic", "mosaic"), 1, _bicubic),
    "search": Rung(Depth.USUAL, lambda climb: climb.restores() and climb.is_unread(), 8, _search),
}
"""On each strip that is fitted to the bars."""
for _n in OFF.split():
    del STRIP_RUNGS[_n]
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
