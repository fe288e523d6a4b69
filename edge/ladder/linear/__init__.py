"""The ladder for linear codes: bands across the bars propose values, and a search follows where none does."""

from collections.abc import Callable
from functools import partial

from edge.decode import Decoder
from edge.ladder.climb import Climb, Depth, Rung, Turns, always
from edge.ladder.linear.candidates import search, without_borders
from edge.ladder.linear.extent import fitted_strips, is_evenly_spaced, is_generated, is_inverted
from edge.ladder.linear.pose import BarPose
from edge.ladder.linear.profile import Profile, measure
from edge.ladder.linear.restored import BarProposer
from edge.ladder.linear.stacked import has_rows_of_bars, read_databar, read_film
from edge.ladder.linear.strip import FINE_ROWS, NARROW, Array, Rows, Strip
from edge.ladder.linear.verdicts import Verdicts
from edge.ladder.steps import COMPARED_CHARACTERS_A_STEP, STRIP_PIXELS_A_STEP
from edge.results import Read

_LEAST_SURE_BARS = {Depth.USUAL: 20, Depth.FULL: 10}  # That the network must see, to be given more bands.
_FILE_SAMPLES, _WIDEST_FILE_STRIP = 4, 8 * NARROW  # A pixel, since a file's module may be one; and in all.
_PURE_BARS = {True: 0.8, False: 0.97}
"""Share of the contrast that must run along the bars for a search, in a sure region and in another."""
_MOST_FILM_EDGES = 36  # Its clock track has up to 26, and clutter adds some.


class LinearClimb(Climb):
    verdicts: Verdicts
    _whole: Profile | None = None

    def turns(self) -> Turns:
        given = BarPose.of(self.attempt.corners)
        if given.across.real * given.across.imag == 0 and is_generated(self.frame, given):
            width = min(max(NARROW, _FILE_SAMPLES * round(abs(given.across))), _WIDEST_FILE_STRIP)
            yield from self._climb(Strip(self.frame, given, FINE_ROWS, width), FILE_RUNGS, inverted=False)
            if self.verdicts.has_read():
                return
        located = given.leaning_as_in(self.frame)
        yield from self._climb(Strip(self.frame, located.levelled()), FIRST_RUNGS, inverted=False)
        if not self.verdicts.is_open() or self.shows_slats():
            return
        likely = self.depth >= Depth.USUAL
        tried = []
        for strip in fitted_strips(self.strip, located, likely):
            yield from self._climb(strip, STRIP_RUNGS, is_inverted(strip))
            if self.verdicts.has_read() or not (likely or self.verdicts.saw_a_value):
                return
            tried.append((self.verdicts, self._whole))
            self.depth = Depth(max(self.attempt.depth - 1, Depth.GLANCE))
        self.depth = self.attempt.depth
        for state in tried[:2]:
            self.verdicts, self._whole = state
            yield from self._ascend_while_open(LAST_RUNGS)
            if self.verdicts.has_read():
                return

    def _climb(self, strip: Strip, rungs: dict[str, Rung], inverted: bool) -> Turns:
        self.verdicts, self._whole = Verdicts(strip, inverted, self.decoder), None
        return self._ascend_while_open(rungs)

    def _ascend_while_open(self, rungs: dict[str, Rung]) -> Turns:
        for reads in self.ascend(rungs):
            self.refused_a_value |= self.verdicts.saw_a_value and not self.verdicts.has_read()
            yield reads
            if not self.verdicts.is_open():
                return

    @property
    def strip(self) -> Strip:
        return self.verdicts.strip

    @property
    def whole(self) -> Profile:
        """Of all rows but the rim's, following the bars."""
        if self._whole is None:
            rim = self.strip.height // 12
            self._whole = measure(
                self.strip, (rim, self.strip.height - rim), self.verdicts.inverted, follow=True
            )
        return self._whole

    def poll(self, bands: list[Rows], edges_of: Callable[[Profile], Array] = Profile.edges) -> list[Read]:
        return self.verdicts.poll(self.verdicts.bands(bands), self.rung, edges_of)

    def shows_slats(self) -> bool:
        return self.depth < Depth.FULL and self.saw_nothing() and is_evenly_spaced(self.strip.most_edges)

    def shows_rows(self) -> bool:
        return self.saw_nothing() and has_rows_of_bars(self.strip)

    def may_be_film(self) -> bool:
        return self.saw_nothing() and 0 < len(self.strip.most_edges) <= _MOST_FILM_EDGES

    def saw_nothing(self) -> bool:
        return not self.verdicts.saw_a_value

    def is_unread(self) -> bool:
        return not self.verdicts.has_read()

    def restores(self) -> bool:
        return self.restore == "auto"

    def is_worth_a_search(self) -> bool:
        return self.restores() and self.strip.column_slopes()[1] > _PURE_BARS[self.depth == Depth.FULL]


def _plain(climb: LinearClimb) -> Turns:
    climb.show(climb.strip.pixels)
    bands = climb.strip.bands(12)
    reads = climb.poll(bands[:3])
    if climb.verdicts.saw_a_value and not reads:
        reads = climb.poll(bands[3:]) + climb.verdicts.count_thin(climb.rung)
    yield reads


def _fitted(climb: LinearClimb) -> Turns:
    climb.show(climb.strip.pixels)
    climb.spend(climb.strip.pixels.size / STRIP_PIXELS_A_STEP)
    bands = climb.strip.bands(12)
    yield climb.poll(bands[:6])
    if climb.verdicts.saw_a_value or climb.depth >= Depth.USUAL:
        yield climb.poll(bands[6:]) + climb.verdicts.count_thin(climb.rung)


def _followed(climb: LinearClimb) -> Turns:
    reads = climb.verdicts.poll([climb.whole], climb.rung)
    for edges in without_borders(climb.whole.edges()):
        reads = reads or climb.verdicts.poll_edges(climb.whole, edges, climb.rung)
    yield reads


def _stacked(read: Callable[[Strip, Decoder, bool], list[Read]], climb: LinearClimb) -> Turns:
    if reads := read(climb.strip, climb.decoder, climb.verdicts.inverted):
        climb.verdicts.close()
    yield reads


def _bars(climb: LinearClimb) -> Turns:
    proposer, verdicts = BarProposer(climb, len(climb.strip.most_edges)), climb.verdicts
    if climb.is_unread():
        yield verdicts.poll([climb.whole], climb.rung, proposer.edges)
    if climb.depth == Depth.GLANCE or proposer.sure_bars < _LEAST_SURE_BARS[climb.depth]:
        return
    if proposer.adapt_length():
        yield verdicts.poll([climb.whole], climb.rung, proposer.edges)
    yield climb.poll(climb.strip.bands(6), proposer.edges) + verdicts.count_thin(climb.rung)


def _bicubic(climb: LinearClimb) -> Turns:
    strip = climb.strip
    sharp = Strip(strip.frame, strip.pose, strip.height, strip.width, sharpened=True)
    climb.show(sharp.pixels)
    reads = climb.poll(strip.bands(6), lambda plain: measure(sharp, plain.rows, plain.inverted).edges())
    yield reads + climb.verdicts.count_thin(climb.rung)


def _search(climb: LinearClimb) -> Turns:
    for candidate, work in search(climb.whole, climb.decoder):
        climb.spend(work / COMPARED_CHARACTERS_A_STEP)
        yield climb.verdicts.judge(candidate, climb.rung)


_DATABAR = Rung(Depth.USUAL, LinearClimb.saw_nothing, 1, partial(_stacked, read_databar))
_FILM = Rung(Depth.USUAL, LinearClimb.may_be_film, 1, partial(_stacked, read_film))
FILE_RUNGS = {
    "plain/file": Rung(Depth.GLANCE, always, 1, _plain),
    "stacked/file": _DATABAR,
    "stacked/film-file": _FILM,
}
"""On a generator's file, whose bars need no straightening."""
FIRST_RUNGS = {
    "plain": Rung(Depth.GLANCE, always, 1, _plain),
    "stacked/located": _DATABAR._replace(applies=LinearClimb.shows_rows),
    "stacked/film": _FILM,
}
"""On the region as it was located. A film's clock track looks like slats, which go no further."""
STRIP_RUNGS = {
    "fitted": Rung(Depth.GLANCE, always, 3, _fitted),
    "followed": Rung(Depth.GLANCE, LinearClimb.is_unread, 1, _followed),
    "stacked/inverted": _DATABAR._replace(
        applies=lambda climb: climb.verdicts.inverted and climb.shows_rows()
    ),
    "bars": Rung(Depth.GLANCE, LinearClimb.restores, 2, _bars),
    "bicubic": Rung(Depth.GLANCE, lambda climb: climb.restore in ("bicubic", "mosaic"), 1, _bicubic),
}
"""On each strip that is fitted to the bars."""
LAST_RUNGS = {"search": Rung(Depth.USUAL, LinearClimb.is_worth_a_search, 8, _search)}
"""On each of those again, when none has given a read."""
TABLES = FILE_RUNGS, FIRST_RUNGS, STRIP_RUNGS, LAST_RUNGS
