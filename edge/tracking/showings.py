"""The labels that are in view or remembered, their events, and when each is over."""

from itertools import count
from typing import NamedTuple

from edge.geometry import Corners, Quad
from edge.results import Region
from edge.tracking import absence
from edge.tracking.following.first_step import measure_velocity
from edge.tracking.labels import LabelEvent
from edge.tracking.pixels.area import are_near, box_of
from edge.tracking.pixels.footage import Footage
from edge.tracking.track import Track
from edge.tracking.values import Vote

SAME_PLACE = 0.6
"""An outline with this share inside another is in its place."""
_OVERLAP = 0.3  # With a smaller share of each, two outlines are neighbours.
_GONE_SECONDS = 0.7  # A label that is back sooner has only been fumbled.
_COVERED_SECONDS = 600.0  # Something that stands in front for longer has taken the label's place.
_FRAMES_BETWEEN_FATES = 8  # After the first moments of a loss.
_MOST_LOST = 500


class Overlap(NamedTuple):
    """Of an outline and a track."""

    track: Track
    inside: float
    """The outline's share that lies in the track's."""
    covered: float
    """The track's share that lies in the outline."""

    @property
    def mutual(self) -> float:
        return min(self.inside, self.covered)


class Showings:
    def __init__(self, away_seconds: float) -> None:
        self.tracks: list[Track] = []
        self.away_seconds = away_seconds
        self._gone_seconds = min(_GONE_SECONDS, away_seconds)
        self._numbers = count(1)
        self._events: list[LabelEvent] = []

    def followed(self) -> list[Track]:
        return [track for track in self.tracks if track.is_followed]

    def at(self, corners: Corners) -> list[Overlap]:
        box, quad, found = box_of(corners), Quad(corners), []
        for track in self.tracks:
            if are_near(box, track.box):
                other = Quad(track.corners)
                found.append(Overlap(track, quad.share_in(other), other.share_in(quad)))
        return [each for each in found if max(each.inside, each.covered) > _OVERLAP]

    def start(self, region: Region, footage: Footage) -> Track:
        track = Track(next(self._numbers), region, footage)
        measure_velocity(track, footage)
        self.tracks.append(track)
        return track

    def give_value(self, track: Track, vote: Vote) -> None:
        track.take_value(vote.read)
        self._events.append(LabelEvent("read", track.number, vote.read, vote.seconds, vote.read.corners))

    def take_events(self) -> list[LabelEvent]:
        events, self._events = self._events, []
        return events

    def take_over(self, footage: Footage) -> list[Track]:
        """Remove the labels that are over, in the order in which they were last seen."""
        lost = sorted((track for track in self.tracks if not track.is_followed), key=lambda each: each.seen)
        over = lost[:-_MOST_LOST] + [track for track in lost[-_MOST_LOST:] if self._is_over(track, footage)]
        for track in over:
            self.tracks.remove(track)
        return over

    def end(self, track: Track) -> None:
        if not track.read and (vote := track.votes.last_word(track.length)):
            if any(_is_read_as(other, track, vote) for other in self.tracks):
                return
            self.give_value(track, vote)
        corners = track.last_corners()
        if not track.read:
            if not track.is_clearly_a_code or track.is_piece:
                return
            self._events.append(
                LabelEvent("no-read", track.number, None, track.seen, corners, track.reason, track.picture)
            )
        self._events.append(LabelEvent("left", track.number, track.read, track.seen, corners))

    def _is_over(self, track: Track, footage: Footage) -> bool:
        away, gone_seconds = footage.now - track.seen, self._gone_seconds
        if not track.read and track.motion.was_conveyed and not footage.shows_part_of(track.box):
            return True  # A no-read is wanted while its parcel can still be turned aside.
        if track.read and self._has_heir(track):
            return False
        is_recent = away < gone_seconds / 2
        if not (track.read or track.votes or track.sightings):
            return not is_recent
        is_due = is_recent or track.fate is None or footage.frames % _FRAMES_BETWEEN_FATES == 0
        if track.gone_since is None and is_due:
            fate = absence.fate_of(track, footage)
            if fate == "covered" and self._is_replaced(track):
                fate = "unknown"
            if fate == track.fate == "gone":  # Twice, since a label that is being uncovered can look gone.
                track.gone_since = track.seen if is_recent else footage.now
            track.fate = fate
        if track.gone_since is not None:
            return footage.now - track.gone_since > gone_seconds
        if track.fate == "covered":
            track.covered_at = footage.now
            return away > max(_COVERED_SECONDS, self.away_seconds) and not absence.is_dark(track, footage)
        return footage.now - max(track.seen, track.covered_at) >= self.away_seconds

    def _has_heir(self, track: Track) -> bool:
        """On a belt, where the heir will be read or leave soon."""
        return track.motion.was_conveyed and any(
            each.forerunner is track and each.is_followed for each in self.tracks
        )

    def _is_replaced(self, track: Track) -> bool:
        return any(each.track.is_followed and each.track.read for each in self.at(track.corners))


def _is_read_as(other: Track, track: Track, vote: Vote) -> bool:
    """Whether the vote's value has gone out for a label of which the track is a second outline or a piece."""
    is_alike = other is not track and other.read is not None and other.has_value(vote.read)
    return is_alike and (other is track.forerunner or Quad(other.corners).overlap(Quad(track.corners)) > 0)
