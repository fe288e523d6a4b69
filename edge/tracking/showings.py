"""Which label each read belongs to: one seen before, or a new showing."""

from collections import defaultdict
from collections.abc import Sequence

from edge.formats import FORMATS
from edge.frames import Gray
from edge.results import LIKELY_SCORE, Read, Region
from edge.tracking.scene import Scene
from edge.tracking.track import Neighbours, Track, polygon_of

_LEAST_SIGHTINGS, _LEAST_FRAMES = 2, 5
_STEADY_SHARE_OF_FRAME = 0.15
_MOST_LOST = 4000


class Showings:
    def __init__(self, scene: Scene, away_seconds: float) -> None:
        self.tracks: list[Track] = []
        self._scene = scene
        self._away_seconds = away_seconds
        self._heading = 0j
        """The scene's last movement, for a label that was unreadable until it stopped."""

    def present(self) -> list[Track]:
        return [track for track in self.tracks if track.present]

    def take_reads(self, reads: Sequence[Read], frame: Gray, time: float) -> list[Track]:
        """The reads that start a showing."""
        self._heading = self._scene.velocity or self._heading
        if not reads:
            return []
        earlier = list(self.tracks)
        places = Neighbours([track.polygon_at(time) for track in earlier])
        confirmed: set[Track] = set()
        unplaced: list[tuple[Read, list[Track]]] = []
        for read in reads:
            here = [earlier[index] for index in places.overlapping(polygon_of(read.corners))]
            if alike := [track for track in here if _has_value(track, read)]:
                track = max(alike, key=lambda each: (each not in confirmed, each.present))
                self._pin(track, read, time)
                confirmed.add(track)
            else:
                unplaced.append((read, here))
            for track in here:
                if track not in confirmed and not track.is_known:
                    track.present, track.sightings = False, 0
        by_text = defaultdict(list)
        for track in earlier:
            if track.read and track not in confirmed and not track.is_known:
                by_text[track.read.text].append(track)
        least_run = _STEADY_SHARE_OF_FRAME * min(frame.shape)
        newcomers = [self._start(read, here, time) for read, here in unplaced]
        return self._reunite(newcomers, by_text, time, least_run)

    def take_unread(self, regions: Sequence[Region], frame: Gray, time: float) -> None:
        """Follow the regions that no read explains. An unread label that is not among them is lost."""
        earlier = list(self.tracks)
        places = Neighbours([track.polygon_at(time) for track in earlier])
        found: set[Track] = set()
        for region in regions:
            if region.score < LIKELY_SCORE:  # Mostly print and edges. Each look tries them anyway.
                continue
            polygon = polygon_of(region.corners)
            here = [earlier[index] for index in places.overlapping(polygon)]
            if any(track.read and track.present for track in here):
                continue
            track = next((each for each in here if not each.read and each not in found), None)
            if track:
                track.pin(region.corners, region.kind, self._scene, time)
            else:
                self.tracks.append(track := Track(region.corners, region.kind, self._scene, time))
            found.add(track)
            whole = (polygon > 4).all() and (polygon + 4 < frame.shape[::-1]).all()
            if any(each.read for each in here):  # What has been read is no no-read, however it looks now.
                track.sightings = -(1 << 30)
            elif whole:
                track.sightings += 1
        for track in earlier:
            if not track.read and track not in found:
                track.present = False

    def forget(self, time: float) -> list[Track]:
        """Drop what has been away too long. Returns those that were read or clearly followed."""
        kept, missed = [], []
        for index, track in enumerate(self.tracks):
            remembered = time - track.seen < self._away_seconds and index >= len(self.tracks) - _MOST_LOST
            if track.present or (remembered and (track.read or track.sightings > 0)):
                kept.append(track)
            elif track.read or (track.sightings >= _LEAST_SIGHTINGS and track.frames >= _LEAST_FRAMES):
                missed.append(track)
        self.tracks = kept
        return missed

    def _pin(self, track: Track, read: Read, time: float) -> None:
        was_lost = not track.present
        track.pin(read.corners, FORMATS[read.format].kind, self._scene, time)
        track.read, track.crop = read, None
        if was_lost:
            track.measure_velocity(self._scene, thorough=False)

    def _start(self, read: Read, here: Sequence[Track], time: float) -> Track:
        track = Track(read.corners, FORMATS[read.format].kind, self._scene, time)
        track.read = read
        followed = [each for each in here if not each.read and each.run and each.seen == time]
        if followed:
            track.velocity, track.run = followed[0].velocity, followed[0].run
            track.showing = followed[0].showing
        else:
            track.measure_velocity(self._scene, thorough=True)
        return track

    def _reunite(
        self, newcomers: Sequence[Track], missing: dict[str, list[Track]], time: float, least_run: float
    ) -> list[Track]:
        """Pair newcomers with missing labels of their value, nearest first. The rest are new showings."""
        pairs = [
            (abs(old.centre + old.travel_by(time) - new.centre), old, new)
            for new in newcomers
            if new.read
            for old in missing.get(new.read.text, ())
            if _has_value(old, new.read) and old.could_be(new, self._heading, time, least_run)
        ]
        replaced: set[Track] = set()
        returned: set[Track] = set()
        for _, old, new in sorted(pairs, key=lambda pair: pair[0]):
            if old not in replaced and new not in returned:
                replaced.add(old)
                returned.add(new)
                new.showing = old.showing
                if old.velocity and new.velocity and abs(new.velocity / old.velocity - 1) < 0.5:
                    new.run = max(new.run, old.run)
        self.tracks = [track for track in self.tracks if track not in replaced] + list(newcomers)
        return [new for new in newcomers if new not in returned]


def _has_value(track: Track, read: Read) -> bool:
    return track.read is not None and (track.read.format, track.read.bytes) == (read.format, read.bytes)
