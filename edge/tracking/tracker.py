"""The Tracker: what is done with each frame, in order."""

import math
import time
from numbers import Real
from typing import Any

from numpy.typing import NDArray

from edge.errors import EdgeError
from edge.frames import Gray, to_gray
from edge.ladder.lone_code import lone_code_attempts
from edge.reader import Reader
from edge.results import Located, Region
from edge.tracking import decoding, following, reads, regions
from edge.tracking.gathering import Gathering
from edge.tracking.labels import Label, LabelEvent
from edge.tracking.lookout import Lookout
from edge.tracking.pixels.darkness import NOISY, Darkness
from edge.tracking.pixels.footage import Footage
from edge.tracking.showings import Showings
from edge.tracking.track import Track

_FRAMES_TO_SECOND_LOOK = 3  # At an unread label whose outline is new or still growing.
_MOST_SECOND_LOOKS = 4
_BRIEFLY_HIDDEN = 0.3  # Seconds for which a lost label still counts as in view.
_LEAST_DECODING_SHARE = 0.25  # Of the budget, however long the rest has taken.


class Tracker:
    """Follows the labels in the frames of one camera, and gives one event for each.

    A label that is lost without a sign of where it went is the same one if it is back within `away_seconds`.
    """

    def __init__(self, reader: Reader | None = None, away_seconds: float = 2.0) -> None:
        if not isinstance(away_seconds, float | Real) or not away_seconds >= 0:
            raise EdgeError(f"away_seconds must be a number from 0 up, not {away_seconds!r}")
        self.stage_ms: dict[str, float] = {}
        """What the last frame took."""
        self._reader = reader or Reader()
        self._showings = Showings(away_seconds)
        self._gathering = Gathering(self._reader)
        self._footage: Footage | None = None
        self._lookout, self._darkness = Lookout(), Darkness()

    def in_view(self) -> list[Label]:
        """The labels in the last frame, read or not, oldest first."""
        footage = self._footage
        return [
            track.as_label()
            for track in sorted(self._showings.tracks, key=lambda each: each.number)
            if footage
            and (track.read or track.votes or (track.is_located and not track.is_piece))
            and (
                track.is_followed or (footage.now - track.seen < _BRIEFLY_HIDDEN and track.gone_since is None)
            )
            and footage.shows_part_of(track.box)
        ]

    def update(self, image: NDArray[Any], seconds: float, budget_ms: float | None = None) -> list[LabelEvent]:
        """Take the next frame, with its time on any clock that does not jump. The frame is not kept.

        `budget_ms` replaces the Reader's own.
        """
        began = time.perf_counter()
        if not isinstance(seconds, float | Real) or not math.isfinite(seconds):
            raise EdgeError(f"seconds must be a number, not {seconds!r}")
        frame = to_gray(image)
        budget_ms = self._reader.settings.budget_ms if budget_ms is None else budget_ms
        self.stage_ms = {}
        footage = self._advance(frame, float(seconds))
        is_moving = self._follow(frame, footage)
        for track in self._showings.take_over(footage):
            self._end(track)
        is_look = self._lookout.is_due(footage, self._showings.tracks, is_moving)
        located = self._look(frame, footage) if is_look else {}
        if budget_ms is not None:
            budget_ms = max(budget_ms - _ms_since(began), _LEAST_DECODING_SHARE * budget_ms)
        self._decode(frame, footage, located, budget_ms)
        if is_look:
            self._read_lone_code(frame, footage, budget_ms)
            self._finish_look(located, footage)
        self._fuse(frame, footage, budget_ms)
        for track in self._showings.followed():
            if not track.read:
                track.keep_picture(frame, footage)
        footage.levels.release_frame()
        self.stage_ms["track"] = _ms_since(began) - sum(self.stage_ms.values())
        return self._showings.take_events()

    def finish(self) -> list[LabelEvent]:
        """The frames have ended, so every label is over. The Tracker can then take others."""
        self._end_all()
        return self._showings.take_events()

    def _end_all(self) -> None:
        for track in sorted(self._showings.tracks, key=lambda each: each.seen):
            self._end(track)
        self._showings.tracks, self._footage = [], None

    def _advance(self, frame: Gray, seconds: float) -> Footage:
        if self._footage and seconds < self._footage.now:  # Another video has begun.
            self._end_all()
        if self._footage and frame.shape == (self._footage.height, self._footage.width):
            self._footage.advance(frame, seconds)
        else:
            self._footage, self._lookout, self._darkness = Footage(frame, seconds), Lookout(), Darkness()
            for track in self._showings.tracks:
                track.forget_footage()
        return self._footage

    def _follow(self, frame: Gray, footage: Footage) -> bool:
        """Move the labels along. False if nothing can have moved."""
        darkness, tracks = self._darkness, self._showings.tracks
        if footage.changed or darkness.is_dark or footage.noise >= NOISY:
            self._lookout.measure(footage)
            darkness.note(footage, self._lookout.roughness)
        is_moving = footage.changed or footage.is_noisy
        if is_moving:
            following.follow(tracks, footage)
        else:
            following.rest(tracks, footage)
        if darkness.is_dark:
            moving = (each.motion.velocity for each in tracks if each.is_followed and each.motion.heading)
            darkness.add(frame, footage, next(moving, None) if is_moving else 0j)
        return is_moving

    def _look(self, frame: Gray, footage: Footage) -> dict[Track, Region]:
        began = time.perf_counter()
        located = self._reader.locate_with_doubts(frame)
        if self._darkness.is_dark:
            more = self._reader.locate_with_doubts(self._darkness.brightened())
            located = Located(located.regions + more.regions, more.weak + located.weak)
        self.stage_ms["locate"] = _ms_since(began)
        return regions.take_regions(self._showings, located, footage)

    def _decode(
        self, frame: Gray, footage: Footage, located: dict[Track, Region], budget_ms: float | None
    ) -> None:
        followed = self._showings.followed()
        if attempts := decoding.plan(followed, located, footage):
            began = time.perf_counter()
            traces = self._reader.attempt(frame, list(attempts.values()), budget_ms)
            found = []
            for (track, attempt), trace in zip(attempts.items(), traces, strict=True):
                found += [(read, track) for read in trace.reads]
                if not trace.reads:
                    decoding.note_failure(track, attempt, trace)
            self.stage_ms["decode"] = _ms_since(began)
            reads.take_reads(self._showings, found, footage)
        for track in followed:
            if track.votes and not track.read and track in self._showings.tracks:
                reads.settle(self._showings, track, footage)

    def _read_lone_code(self, frame: Gray, footage: Footage, budget_ms: float | None) -> None:
        """As the Reader does, for a frame that is nothing but a code. Only in a new view."""
        is_known = any(track.read or track.votes for track in self._showings.followed())
        if self._lookout.is_new_view and not is_known and (attempts := lone_code_attempts(frame)):
            traces = self._reader.attempt(frame, attempts, budget_ms)
            reads.take_reads(
                self._showings, [(read, None) for trace in traces for read in trace.reads], footage
            )

    def _finish_look(self, located: dict[Track, Region], footage: Footage) -> None:
        regions.join_pieces(self._showings, list(located), footage)
        fresh = [track for track in self._showings.followed() if track.outlined_at == footage.frames]
        found_news = any(track.is_located or track.read for track in fresh if track in located)
        self._lookout.note_look(self._showings.tracks, found_news)
        for track in fresh:
            is_open = track.is_located and not (track.read or track.votes or track.is_piece)
            if (
                is_open
                and track.looks <= _MOST_SECOND_LOOKS
                and (not footage.cuts(track.box) or not track.motion.velocity)
            ):
                self._lookout.ask(footage.frames + _FRAMES_TO_SECOND_LOOK)

        is_on_belt = any(track.motion.is_conveyed for track in self._showings.tracks)
        for track in located:
            # A low Data Matrix looks like a word, and is located well in only some frames.
            is_promising = track.is_promising and not track.read
            if (
                is_on_belt
                and is_promising
                and track.motion.velocity
                and track.looks <= 2 * _MOST_SECOND_LOOKS
            ):
                self._lookout.ask(footage.frames + _FRAMES_TO_SECOND_LOOK)

    def _fuse(self, frame: Gray, footage: Footage, budget_ms: float | None) -> None:
        self._gathering.add(self._showings.tracks, frame, footage)
        reads.take_reads(self._showings, self._gathering.read(footage, budget_ms), footage)

    def _end(self, track: Track) -> None:
        self._gathering.last_try(track)
        self._showings.end(track)


def _ms_since(began: float) -> float:
    return 1000 * (time.perf_counter() - began)
