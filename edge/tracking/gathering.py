"""Which labels have their frames fused, and when the sum is read."""

from edge.frames import Gray
from edge.fusion import RUNG, Fusion
from edge.geometry import Quad
from edge.reader import Reader
from edge.results import Read
from edge.tracking.pixels.footage import Footage
from edge.tracking.track import Track
from edge.tracking.values import Vote

_MOST_AT_ONCE = 8  # Labels; bounds the memory and a frame's time.
_MOST_FRAMES = 60  # Noise is then an eighth, and more frames seldom help.
_LONGEST_PAUSE = 3600  # Frames before a label that stays unread is fused again.
_SMALL = 80  # Pixels a side. A larger label gains only where light or the border is the trouble.
_LONG = 0.5  # Share of the view. A label that is still coming in beyond it may never show whole.
_MENDED_REASONS = "too small", "too dark", "glare", "cut off"


class _Gathered:
    def __init__(self) -> None:
        self.fusion: Fusion | None = None
        self.travel = 0j
        """The label's, up to the last frame that was added."""
        self.paused_until, self.pause = 0, _MOST_FRAMES


class Gathering:
    def __init__(self, reader: Reader) -> None:
        self._reader = reader
        self._by_track: dict[Track, _Gathered] = {}

    def add(self, tracks: list[Track], frame: Gray, footage: Footage) -> None:
        """Give the frame to each label that may gain by it, and forget the others."""
        known = self._by_track
        self._by_track = {
            each: known.get(each) or _Gathered() for each in tracks if self._is_wanted(each, footage)
        }
        room = _MOST_AT_ONCE - sum(bool(each.fusion) for each in self._by_track.values())
        for track, gathered in self._by_track.items():
            track.is_fused = bool(gathered.fusion)
            if not track.is_followed or footage.frames < gathered.paused_until:
                continue
            if not gathered.fusion:
                if room <= 0 or not _may_gain(track, footage):
                    continue
                gathered.fusion, track.is_fused, room = Fusion(track.kind), True, room - 1
            if footage.changed or footage.is_noisy:
                gathered.fusion.add(frame, Quad(track.corners), track.motion.travel - gathered.travel)
                gathered.travel = track.motion.travel

    def _is_wanted(self, track: Track, footage: Footage) -> bool:
        if not track.read:
            return track.is_located or bool(track.sightings) or footage.is_noisy  # Noise lowers every score.
        # No single frame could tell what has taken the place of a resting label that needed fusion.
        is_checking = track in self._by_track and self._by_track[track].fusion
        is_swappable = track.read.rung == RUNG and not track.motion.heading
        return is_swappable and bool(is_checking or track.likeness.different)

    def read(self, footage: Footage, budget_ms: float | None) -> list[tuple[Read, Track]]:
        """Of one label at most, whose evidence has grown enough."""
        for track, gathered in self._by_track.items():
            fusion = gathered.fusion
            if not (fusion and track.is_followed) or (footage.cuts(track.box) and track.motion.velocity):
                continue
            is_last = fusion.frames >= _MOST_FRAMES
            read = fusion.read(self._reader, budget_ms, is_last) if fusion.has_news(is_last) else None
            if is_last or (read and track.read and track.has_value(read)):
                gathered.fusion, gathered.paused_until = None, footage.frames + gathered.pause * (not read)
                gathered.pause = min(2 * gathered.pause, _LONGEST_PAUSE)
            if read:
                if read.strongly_checked:
                    gathered.fusion = None
                return [(read, track)]
        return []

    def last_try(self, track: Track) -> None:
        """Before an unread label ends."""
        fusion = self._by_track.pop(track, _Gathered()).fusion
        is_open = fusion and not (track.read or track.votes) and fusion.has_news(is_last_chance=True)
        if fusion and is_open and (read := fusion.read(self._reader, is_last_chance=True)):
            track.votes.add(Vote(read, track.seen, track.motion.travel))


def _may_gain(track: Track, footage: Footage) -> bool:
    """Most labels are read at their first try, so fusion begins after it or when one outgrows the view."""
    left, top, right, bottom = track.box
    if track.motion.velocity and footage.cuts(track.box):
        is_long = footage.share_of_view(complex(right - left, bottom - top)) > _LONG
        return is_long and (track.kind == "linear" or track.motion.was_conveyed)
    is_mendable = track.code.size < _SMALL or footage.is_noisy
    if not is_mendable and track.reason in _MENDED_REASONS:  # A hand soon finds a clear view.
        is_mendable = bool(track.motion.heading) or track.motion.was_conveyed or footage.is_camera_fixed()
    # A camera in a hand sweeps over many look-alikes, and most never get a second sighting.
    is_likely = track.sightings > 1 or bool(track.motion.heading) or footage.is_noisy
    return is_mendable and track.patience.tries > 0 and (is_likely or footage.is_camera_fixed())
