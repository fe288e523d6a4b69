"""When to look, that is, to run the localizer. A look costs as much as following labels for ten frames."""

from collections.abc import Sequence

import numpy as np

from edge.native import core
from edge.tracking.pixels.footage import Footage, slices_of
from edge.tracking.track import Track

_BLOCK = 16  # The frame's pixels along a block whose detail is measured.
_LEAST_DETAIL = 7  # Gray levels a pixel, above what noise gives, in a block that may show a code.
_HUGE_BLOCKS = 25  # Along a side.
_LEAST_NEWS = 3  # Blocks; a small code covers so many.
_FRAMES_BETWEEN_LOOKS = 10  # While anything moves. They catch what has too little detail to be news.
_TRAVEL_BETWEEN_LOOKS = 1 / 3  # Share of the view.
_STILL_FRAMES_BETWEEN_LOOKS = 64
_STILL_FRAMES_TO_REST = 2
_CUT_SHARE = 0.15  # When so much more of the view changes than in the frame before, it shows another scene.
_ENTERED = 0.3  # Detail grows at less than this share of its fastest once a thing has come in.


class Lookout:
    """Watches the amount of fine detail that no followed label accounts for. Movement does not alter it."""

    def __init__(self) -> None:
        self.roughness = 0.0
        """The detail of the smoothest parts of the view."""
        self.is_new_view = False
        """Whether this frame shows another scene than the last, or one that has just come to rest."""
        self._detailed = np.zeros((0, 0), bool)
        self._amount = self._least = self._fastest = 0
        self._alarm = float(_LEAST_NEWS)
        self._is_alarmed = False
        self._frames = self._still_frames = 0
        self._travel = self._changed_share = 0.0
        self._asked_at: int | None = 0

    def measure(self, footage: Footage) -> None:
        detail = core.measure_detail(footage.levels[1])
        sample = detail.ravel()[::7]
        self.roughness = float(np.partition(sample, len(sample) // 5)[len(sample) // 5])
        self._detailed = detail > _LEAST_DETAIL + 1.5 * min(self.roughness, footage.noise)

    def ask(self, frame_number: int) -> None:
        """For a look at that frame, if none comes earlier."""
        self._asked_at = frame_number if self._asked_at is None else min(self._asked_at, frame_number)

    def is_due(self, footage: Footage, tracks: Sequence[Track], is_moving: bool) -> bool:
        is_asked = self._asked_at is not None and footage.frames >= self._asked_at
        self.is_new_view = footage.changed_share > 2 * self._changed_share + _CUT_SHARE
        self._changed_share, self._is_alarmed = footage.changed_share, False
        if not is_moving:
            self._still_frames += 1
            self.is_new_view = self._still_frames == _STILL_FRAMES_TO_REST + 1 and self._frames > 0
            return is_asked or self.is_new_view or self._still_frames % _STILL_FRAMES_BETWEEN_LOOKS == 0
        self._frames, self._still_frames = self._frames + 1, 0
        self._travel += footage.share_of_view(footage.flow * footage.interval)
        self._is_alarmed = self._has_news(footage, tracks)
        is_time = self._frames >= _FRAMES_BETWEEN_LOOKS or self._travel >= _TRAVEL_BETWEEN_LOOKS
        self.is_new_view |= any(_has_just_gone(each, footage) for each in tracks)
        if is_asked or is_time or self.is_new_view or self._is_alarmed:
            return True
        return any(self._has_come_in(each, footage) for each in tracks if each.is_cut)

    def note_look(self, tracks: Sequence[Track], found_news: bool) -> None:
        if found_news:
            self._alarm = _LEAST_NEWS
        elif self._is_alarmed:
            self._alarm *= 2
        else:
            self._alarm = max(0.8 * self._alarm, _LEAST_NEWS)
        self._amount = self._least = int(np.count_nonzero(self._unexplained(tracks)))
        self._frames, self._travel, self._fastest, self._asked_at = 0, 0.0, 0, None

    def _has_come_in(self, track: Track, footage: Footage) -> bool:
        """The border cut an unread label at the last look, and shows no detail there now."""
        is_open = track.is_followed and track.is_located and not track.read
        if not is_open or (footage.cuts(track.box) and not footage.is_long(track.box)):
            return False
        back = (track.motion.velocity or 0j) * footage.interval * (footage.frames - track.outlined_at)
        left, top, right, bottom = track.box
        was = left - back.real, top - back.imag, right - back.real, bottom - back.imag
        rows, columns = slices_of(was, _BLOCK)
        detailed, rim = self._detailed, _BLOCK
        borders = (
            (was[0] < rim, detailed[rows, 0]),
            (was[1] < rim, detailed[0, columns]),
            (was[2] > footage.width - rim, detailed[rows, -1]),
            (was[3] > footage.height - rim, detailed[-1, columns]),
        )
        crossed = [blocks for is_crossed, blocks in borders if is_crossed]
        return (
            self._frames == footage.frames - track.outlined_at
            and bool(crossed)
            and not any(each.any() for each in crossed)
        )

    def _unexplained(self, tracks: Sequence[Track]) -> np.ndarray:
        unexplained = self._detailed.copy()
        for track in tracks:
            # A huge look-alike, such as a row of slats, must not hide what passes in front of it.
            is_huge = not track.read and track.code.size > _HUGE_BLOCKS * _BLOCK
            if (track.is_followed or track.motion.is_conveyed) and not is_huge:
                unexplained[slices_of(track.box, _BLOCK)] = False
        return unexplained

    def _has_news(self, footage: Footage, tracks: Sequence[Track]) -> bool:
        """Something has appeared in mid-view, or has finished coming in."""
        unexplained = self._unexplained(tracks)
        before, self._amount = self._amount, int(np.count_nonzero(unexplained))
        growth = self._amount - before
        self._least, self._fastest = min(self._least, self._amount), max(self._fastest, growth)
        if self._amount - self._least < self._alarm:
            return False
        rim = 2 + int(abs(footage.flow) * footage.interval / _BLOCK)
        has_appeared = np.count_nonzero(unexplained[rim:-rim, rim:-rim]) - before >= self._alarm
        return bool(has_appeared or growth <= _ENTERED * self._fastest)


def _has_just_gone(track: Track, footage: Footage) -> bool:
    """A read label has vanished in mid-view, or has changed, since the frame before."""
    if not track.read or not 0 < footage.now - track.confirmed < 1.5 * footage.interval:
        return False
    has_changed = track.looks_different and track.patience.has_waited(footage)
    return (has_changed or not track.is_followed) and not footage.cuts(track.box)
