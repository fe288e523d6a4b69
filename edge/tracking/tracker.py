"""How much work each frame needs: none, following, locating, or the Reader's whole scan."""

import math
import time as clock
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from enum import Enum, auto

from edge.frames import Gray, to_gray
from edge.reader import Reader
from edge.results import Read, Region
from edge.tracking.labels import Label, LabelEvent
from edge.tracking.scene import Scene
from edge.tracking.showings import Showings
from edge.tracking.track import FAR, NEAR, Neighbours, Track, box_of, polygon_of

_FRAMES_BETWEEN_LOOKS, _FRAMES_BETWEEN_CHECKS = 4, 32
_TRAVEL_BETWEEN_LOOKS = 1 / 8
"""In frame widths, or heights."""
_STILL_FRAMES_OF_RETRY, _STILL_FRAMES_BETWEEN_LOOKS = 8, 64
_KNOWN_SHARE = 0.6
_BORDER = 8
_GOLDEN_SHARE = 0.618  # Its multiples spread evenly over a list of any length.


class _Effort(Enum):
    NONE = auto()
    RETRY = auto()
    """Decode the unread labels where they have been followed to."""
    LOOK = auto()
    """Locate, and decode all but the labels already read."""
    SCAN = auto()
    """All that `Reader.scan` does, which may find more than its localizer."""


@dataclass
class Update:
    shown: list[Track] = field(default_factory=list)
    """The first read of each new showing."""
    missed: list[Track] = field(default_factory=list)
    stage_ms: dict[str, float] = field(default_factory=dict)

    def time_left(self, budget_ms: float | None) -> float | None:
        """For decoding, which gets a quarter of the budget however long the rest has taken."""
        return budget_ms and max(budget_ms - sum(self.stage_ms.values()), budget_ms / 4)


class Tracker:
    def __init__(self, reader: Reader, away_seconds: float = 2.0) -> None:
        self._reader = reader
        self.stage_ms: dict[str, float] = {}
        self._scene = Scene()
        self._showings = Showings(self._scene, away_seconds)
        self._frames_since_look = self._frames_since_check = 0
        self._travel_since_look = 0.0
        self._still_frames = 0
        self._turn = 0
        self._locate_ms = 0.0
        self._located_any = self._moved_since_scan = False

    def in_view(self) -> list[Label]:
        return [_label(track) for track in self._showings.present()]

    def update(self, image: Gray, seconds: float, budget_ms: float | None = None) -> list[LabelEvent]:
        """Take the next frame, with its time in seconds. The frame is not kept."""
        update = self._update(to_gray(image), seconds, budget_ms)
        self.stage_ms = update.stage_ms
        return _events(update)

    def _update(self, frame: Gray, time: float, budget_ms: float | None) -> Update:
        update = Update(missed=self._showings.forget(time))
        with _timed(update, "track"):
            changed = self._scene.advance(frame, time)
            effort, steady = self._plan_moving(frame, time) if changed else (self._plan_still(time), False)
        if effort is _Effort.NONE:
            return update
        # Where locating alone uses up the budget, a scan would decode nothing. A look always has some time.
        if effort is _Effort.SCAN and budget_ms and self._locate_ms > budget_ms / 2:
            effort = _Effort.LOOK
        reads, regions = self._work(effort, frame, time, steady, budget_ms, update)
        with _timed(update, "track"):
            update.shown = self._showings.take_reads(reads, frame, time)
            if effort is not _Effort.RETRY:
                self._frames_since_look, self._travel_since_look = 0, 0.0
                self._scene.mark()
                self._showings.take_unread(regions, frame, time)
                self._crop_unread(frame)
        return update

    def finish(self) -> list[LabelEvent]:
        """The source has ended, so nothing is in view any longer."""
        for track in self._showings.tracks:
            track.present = False
        return _events(Update(missed=self._showings.forget(math.inf)))

    def _work(
        self, effort: _Effort, frame: Gray, time: float, steady: bool, budget_ms: float | None, update: Update
    ) -> tuple[list[Read], list[Region]]:
        if effort is _Effort.RETRY:
            regions = [track.region() for track in self._unread_and_changed()]
            reads = self._decode(frame, self._worth_decoding(regions, frame, time, steady), budget_ms, update)
        elif effort is _Effort.LOOK:
            with _timed(update, "locate"):
                regions, doubts = self._reader.locate_with_doubts(frame)
            self._located_any = bool(regions)
            regions = self._worth_decoding(regions, frame, time, steady)
            doubts = self._changed_since_look(self._worth_decoding(doubts, frame, time, steady))
            reads = self._decode(frame, self._changed_since_look(regions), budget_ms, update, doubts)
        else:
            scan = self._reader.scan(frame, update.time_left(budget_ms))
            reads, regions = scan.reads, scan.regions
            update.stage_ms["locate"] = scan.stage_ms["locate"]
            update.stage_ms["decode"] = sum(scan.stage_ms.values()) - scan.stage_ms["locate"]
            self._frames_since_check, self._moved_since_scan, self._located_any = 0, False, bool(regions)
        self._locate_ms = update.stage_ms.get("locate", self._locate_ms)
        return reads, regions

    def _plan_still(self, time: float) -> _Effort:
        self._still_frames += 1
        present = self._showings.present()
        for track in present:
            track.rest(time)
        if self._still_frames == 2 and self._moved_since_scan:
            return _Effort.SCAN
        if self._still_frames in (4, 16) or self._still_frames % _STILL_FRAMES_BETWEEN_LOOKS == 0:
            return _Effort.LOOK if any(track.is_known for track in present) else _Effort.SCAN
        if self._still_frames <= _STILL_FRAMES_OF_RETRY and not all(track.is_known for track in present):
            return _Effort.RETRY  # Noise can tip a doubtful code either way.
        return _Effort.NONE

    def _plan_moving(self, frame: Gray, time: float) -> tuple[_Effort, bool]:
        """Also says whether the scene moves as expected."""
        self._still_frames, self._moved_since_scan = 0, True
        upset = self._follow(time)
        known = [track.box for track in self._showings.present() if track.is_known]
        surprise, cut = self._scene.novelty(known)
        step = self._scene.velocity * self._scene.interval
        self._frames_since_look += 1
        self._frames_since_check += 1
        self._travel_since_look += max(abs(step.real) / frame.shape[1], abs(step.imag) / frame.shape[0])
        steady = not surprise and not upset
        due = (
            self._frames_since_look >= _FRAMES_BETWEEN_LOOKS
            or self._travel_since_look >= _TRAVEL_BETWEEN_LOOKS
        )
        if steady and not due:
            return _Effort.RETRY, steady
        if self._frames_since_check >= _FRAMES_BETWEEN_CHECKS:  # For a swap too subtle for the small copy.
            self._frames_since_check = 0
            self._scene.mark(everything_changed=True)
            for track in self._showings.present():
                track.unchanged = False
        # A scan cannot skip what is known, or on its way in, so it is for when there is neither.
        nothing_to_skip = not known and not (steady and self._located_any)
        return _Effort.SCAN if cut or nothing_to_skip else _Effort.LOOK, steady

    def _follow(self, time: float) -> bool:
        """Move the tracks along. True if a read label has vanished in mid-view or looks different."""
        present = self._showings.present()
        known = [track for track in present if track.is_known]
        astray = []
        for track in present:
            if not self._scene.changed_within(track.box):
                track.rest(time)
            elif (match := track.search(self._scene, time, NEAR)) is None:
                track.present = False
                known = [each for each in known if each is not track]
            elif not track.follow(match, self._scene, time):
                track.present = False
                astray.append(track)
        for track in astray:
            if (track.read or track.sightings > 0) and (match := track.search(self._scene, time, FAR)):
                centre = track.centre_if(match)
                taken = any(each.present and abs(each.centre - centre) < each.size / 2 for each in present)
                track.present = not taken and track.follow(match, self._scene, time)
        return not all(track.is_known for track in known)

    def _unread_and_changed(self) -> list[Track]:
        return [
            each
            for each in self._showings.present()
            if not each.is_known and self._scene.changed_within(each.box)
        ]

    def _worth_decoding(
        self, regions: Sequence[Region], frame: Gray, time: float, steady: bool
    ) -> list[Region]:
        if not regions:
            return []
        known = Neighbours([track.polygon_at(time) for track in self._showings.present() if track.is_known])
        step = self._scene.velocity * self._scene.interval if steady else 0j
        return [
            region
            for region in regions
            if known.share_of(polygon_of(region.corners)) < _KNOWN_SHARE
            and not _is_crossing(region, frame, step)
        ]

    def _changed_since_look(self, regions: list[Region]) -> list[Region]:
        """Print beside a belt need not fail again at every look. When all is still, there is time for it."""
        if self._still_frames:
            return regions
        return [each for each in regions if self._scene.changed_within(box_of(each.corners), since_mark=True)]

    def _decode(
        self,
        frame: Gray,
        regions: list[Region],
        budget_ms: float | None,
        update: Update,
        doubts: Sequence[Region] = (),
    ) -> list[Read]:
        if not (regions or doubts):
            return []
        # Another comes first each time, in case the time or the effort does not reach the last.
        self._turn += 1
        first = int(self._turn * _GOLDEN_SHARE % 1 * len(regions))
        regions = regions[first:] + regions[:first]
        with _timed(update, "decode"):
            found = self._reader.read_regions(frame, regions, update.time_left(budget_ms), doubts)
        return list(dict.fromkeys(read for reads in found for read in reads))

    def _crop_unread(self, frame: Gray) -> None:
        for track in self._showings.present():
            if not track.read and track.sightings in (1, 2, 3):
                left, top, right, bottom = map(round, track.box)
                rim = round(track.size / 3)
                track.crop = frame[max(0, top - rim) : bottom + rim, max(0, left - rim) : right + rim].copy()


def _label(track: Track) -> Label:
    velocity = track.velocity or 0j
    corners = track.region().corners
    return Label(
        track.showing, track.kind, corners, (velocity.real, velocity.imag), track.read, None, track.seen
    )


def _events(update: Update) -> list[LabelEvent]:
    events = []
    for track in update.missed:
        corners = track.region().corners
        if not track.read:
            events.append(LabelEvent("no-read", track.showing, None, track.seen, corners, None, track.crop))
        events.append(LabelEvent("left", track.showing, track.read, track.seen, corners))
    return events + [
        LabelEvent("read", each.showing, each.read, each.seen, each.region().corners) for each in update.shown
    ]


def _is_crossing(region: Region, frame: Gray, step: complex) -> bool:
    """On its way in or out, and small and slow enough to be seen whole by another look."""
    for values, length, speed in zip(
        zip(*region.corners, strict=True), frame.shape[::-1], (step.real, step.imag), strict=True
    ):
        touches = min(values) < _BORDER or max(values) > length - _BORDER
        passing = 0.7 * abs(step) < abs(speed) < length * _TRAVEL_BETWEEN_LOOKS
        if touches and passing and max(values) - min(values) < length / 2:
            return True
    return False


@contextmanager
def _timed(update: Update, stage: str) -> Iterator[None]:
    start = clock.perf_counter()
    yield
    update.stage_ms[stage] = update.stage_ms.get(stage, 0.0) + (clock.perf_counter() - start) * 1000
