"""Whether two things are one label: pieces that lie together, or a lost label and a newcomer."""

import cv2
import numpy as np

from edge.geometry import Corners, Quad, as_corners
from edge.tracking.pixels.appearance import Fingerprint
from edge.tracking.pixels.area import Area, are_near
from edge.tracking.pixels.footage import CELL, NO_FIXTURES, Footage
from edge.tracking.track import Track

_PARALLEL = 0.15  # Sine of the angle between the pieces of one linear code.
_ENDS_APART = 0.06  # Share of the length by which the ends of an upper and a lower piece may differ.
_WIDEST_STRAP = 0.12  # Share of the length. Between codes that lie one above the other there is more.
_WIDEST_TEAR = 0.35  # Share of the whole length that may be missing between a left and a right piece.
_FULL_HEIGHT = 0.8  # Share of an outline from which a piece shows the bars from end to end.
_SIZES_APART = 3  # Times. Something so much smaller, and of another kind, lies in front of a look-alike.
_SAME_PLACE = 0.7  # In sizes of the label.
_UNMOVED = 0.25  # In sizes of the label.
_FORECAST_ERROR = 0.2  # Share of the way travelled unseen.
_SAME_PACE = 0.25


def are_upper_and_lower(one: Corners, other: Corners) -> bool:
    """Whether these may be the same bars, with a strap or a cable across them."""
    area, second = Area.of(one), Area.of(other)
    if not _are_parallel(area, second):
        return False
    left, top, right, bottom = area.extent_of(other)
    gap = (max(top, -bottom) - 0.5) * abs(area.down)
    widest = min(_WIDEST_STRAP * abs(area.across), max(abs(area.down), abs(second.down)))
    return max(abs(left + 0.5), abs(right - 0.5)) < _ENDS_APART and gap < widest


def are_pieces(one: Track, other: Track, footage: Footage) -> bool:
    """Whether two outlines, of which no read says anything, belong to one code."""
    velocity, second_velocity = one.motion.velocity, other.motion.velocity
    if velocity is not None and second_velocity is not None:
        slip = abs(velocity - second_velocity) * footage.interval
        if slip > 3 + _SAME_PACE * abs(velocity) * footage.interval:
            return False
    most_shared = Quad(one.corners).overlap(Quad(other.corners))
    if one.kind != other.kind:
        return most_shared > 0.6 and 1 / _SIZES_APART < one.code.size / other.code.size < _SIZES_APART
    if most_shared > 0.3:
        return True
    if one.kind == "linear":
        return _are_left_and_right(one, other) or has_same_bars(one, other, footage)
    return _are_parted_by_fixture(one, other, footage)


def has_same_bars(track: Track, other: Track, footage: Footage) -> bool:
    """Whether the track's bars go on above or below it, in the other."""
    if not (track.kind == other.kind == "linear" and are_upper_and_lower(track.corners, other.corners)):
        return False
    beyond = track.code.moved(track.code.down * track.code.to_own(other.code.centre).imag)
    beyond = beyond._replace(down=other.code.down)
    likeness = Fingerprint(footage, track.code, "linear", NO_FIXTURES).compare(footage, beyond, NO_FIXTURES)
    return likeness.same > 0.5 and not likeness.different


def joined(track: Track, corners: Corners) -> Corners:
    """An outline around both."""
    if track.kind == "linear":
        left, top, right, bottom = track.code.extent_of(track.corners + corners)
        _, new_top, _, new_bottom = track.code.extent_of(corners)
        if (
            new_bottom - new_top > _FULL_HEIGHT and abs(new_top + new_bottom) < 1
        ):  # Or each error of following would make the outline taller.
            top, bottom = new_top, new_bottom
        return track.code.part((left, top, right, bottom))
    points = cv2.boxPoints(cv2.minAreaRect(np.array(track.corners + corners, np.float32)))
    return as_corners(points)


def _are_parallel(one: Area, other: Area) -> bool:
    turn = one.across / other.across
    return abs(turn.imag) < _PARALLEL * abs(turn)


def _are_left_and_right(one: Track, other: Track) -> bool:
    left, top, right, bottom = one.code.extent_of(other.corners)
    gap, length = max(left, -right) - 0.5, max(right, 0.5) - min(left, -0.5)
    shared_height = min(bottom, 0.5) - max(top, -0.5)
    is_level = shared_height > 0.65 * max(1, bottom - top)
    return _are_parallel(one.code, other.code) and is_level and gap < _WIDEST_TEAR * length


def _are_parted_by_fixture(one: Track, other: Track, footage: Footage) -> bool:
    """One follows closely on the other, and something that stands still fills the space between them."""
    offset, velocity = other.code.centre - one.code.centre, one.motion.velocity or other.motion.velocity
    longest = max(abs(side) for track in (one, other) for side in track.code[1:])
    if (
        not velocity
        or not 0 < abs(offset) < 1.2 * longest
        or abs((offset / velocity).imag) > abs((offset / velocity).real)
    ):
        return False
    ages, between = footage.fixture_ages(), (one.code.centre + offset * np.linspace(0.3, 0.7, 5)) / CELL
    rows, columns = between.imag.clip(0, len(ages) - 1), between.real.clip(0, ages.shape[1] - 1)
    return bool(ages[rows.astype(int), columns.astype(int)].max() >= min(one.fixture_age, other.fixture_age))


def is_unmoved(lost: Track, new: Track) -> bool:
    reach = _UNMOVED * lost.code.size
    return abs(new.code.centre - lost.code.centre) < reach and not new.motion.is_conveyed


def has_turned_up(lost: Track, new: Track) -> bool:
    """For a lost label without a value to know it by."""
    if _overlap(lost, new):
        return lost.home is None or not new.motion.is_conveyed
    is_adrift = lost.home is None and not lost.motion.was_conveyed and not new.motion.was_conveyed
    return is_adrift and lost.kind == new.kind and lost.seen <= new.born and lost.fate == "unknown"


def _overlap(one: Track, other: Track) -> bool:
    return are_near(one.box, other.box) and Quad(one.corners).overlap(Quad(other.corners)) > 0.3


def could_be(lost: Track, new: Track, footage: Footage) -> bool:
    """Whether a newcomer with a lost label's value may be that label, and not the next one of its kind."""
    overlaps = _overlap(lost, new)
    if lost.confirmed > new.born:  # They have been in view together.
        return overlaps
    heading = lost.motion.heading
    if not heading:
        return True
    size = lost.code.size
    course = (new.motion.velocity or 0j) * footage.interval
    course = course / abs(course) if abs(course) > 2 else new.motion.heading
    if (course / heading).real < -0.5:  # It is coming back.
        return True
    if not course and not lost.motion.is_conveyed:
        return True
    # Both go the same way, as on a belt, where nothing falls behind or changes lanes.
    first_seen = (new.motion.origin - lost.motion.centre) / heading
    reach = _SAME_PLACE * max(size, new.code.size)
    if not course and lost.gone_since is None and not footage.cuts(lost.box):
        return True
    if first_seen.real < -reach and not (overlaps and new.born <= lost.seen):
        return False
    unseen = abs(lost.code.centre - lost.motion.centre)
    if overlaps or abs(new.code.centre - lost.code.centre) < reach + _FORECAST_ERROR * unseen:
        return True
    pace = (new.motion.velocity or 0j) / (lost.motion.velocity or 1)
    return abs(pace - 1) > _SAME_PACE and (abs(first_seen.imag) < reach or not lost.motion.is_conveyed)
