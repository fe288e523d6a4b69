"""What has become of a lost label: it is gone, or covered, or there is no telling."""

import cv2
import numpy as np

from edge.frames import Gray
from edge.tracking.pixels.footage import CELL, Footage, slices_of
from edge.tracking.track import Fate, Track

_LEAST_REST = 0.3  # Seconds in one place, after which a label belongs there.
_CROSSED_VIEW = 0.5  # No hand moves a camera straight for this share of its view.
_DARK_SHARE = 0.35  # Of the light in which the label was seen.
_SAME_TONE = 16  # Gray levels.
_MOSTLY = 0.85
_FIVE = np.ones((5, 5), np.uint8)


def is_dark(track: Track, footage: Footage) -> bool:
    return track.home is not None and cv2.mean(footage.cells)[0] < _DARK_SHARE * cv2.mean(track.home.cells)[0]


def fate_of(track: Track, footage: Footage) -> Fate:
    if not footage.shows_point(track.code.centre):
        return "gone" if track.motion.crossed >= _CROSSED_VIEW or footage.is_camera_fixed() else "unknown"
    if track.motion.is_conveyed and not track.home:
        return "unknown"  # Behind something that stands still, it shows the background too.
    place = slices_of(track.box, CELL)
    has_rested = track.seen - track.motion.resting_since >= _LEAST_REST
    if is_dark(track, footage):
        return "covered" if has_rested else "unknown"
    if track.background is not None and _is_mostly_alike(footage.cells[place], track.background[place]):
        return "gone"
    if track.home is None:
        return "unknown"
    change = _change_around(place, footage.cells, track.home.cells)
    if change[0].any() or change[-1].any() or change[:, 0].any() or change[:, -1].any():
        return "covered" if has_rested else "unknown"  # What covers a label has come from outside.
    surroundings = footage.cells[cv2.dilate(change, _FIVE) > change]
    return "gone" if _is_mostly_alike(surroundings, np.median(footage.cells[place])) else "unknown"


def _is_mostly_alike(cells: Gray, other: Gray | float) -> bool:
    return cells.size > 0 and bool(np.mean(abs(cells.astype(np.int16) - other) <= _SAME_TONE) >= _MOSTLY)


def _change_around(place: tuple[slice, slice], now: Gray, before: Gray) -> Gray:
    """1 in the place, and in all changed cells that are connected with it. The exposure may have changed."""
    gain = float(np.median((now[::4, ::4] + 1.0) / (before[::4, ::4] + 1.0)))
    difference = cv2.absdiff(now, cv2.convertScaleAbs(before, alpha=min(max(gain, 0.75), 1.33)))
    changed = cv2.morphologyEx((difference > _SAME_TONE).view(np.uint8), cv2.MORPH_CLOSE, _FIVE)
    changed[place] = 1
    parts = cv2.connectedComponents(changed)[1]
    return np.isin(parts, parts[place][:1, :1]).view(np.uint8)
