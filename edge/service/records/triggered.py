"""With a trigger: which object it means."""

import math
from collections.abc import Sequence

from edge.service.records.config import Record
from edge.service.records.grouping import Group, group_labels
from edge.service.records.sightings import FRAMES_TO_KNOW_MOTION, Sighting, Sightings
from edge.service.triggers import Window

_ZONE_SHARE = 1 / 3  # Of the view, along the way that things move.
_BELT_SHARE = 1 / 4  # A label that has crossed this much of the view shows which way the belt runs.


class TriggeredObjects:
    """The zone is left, top, width and height in the pixels of the view, or None for its middle."""

    def __init__(self, sightings: Sightings, zone: Sequence[float] | None) -> None:
        self._sightings, self._zone = sightings, zone
        self._heading: complex = 0
        self._places: dict[Window, dict[Sighting, list[complex]]] = {}
        """Where each label was when the window opened, and where it was last within it."""
        self._answered: dict[Sighting, complex] = {}

    def note(self, windows: Sequence[Window], view: complex, seconds: float, captured: float) -> None:
        """After each frame, with all windows that await their answers."""
        seen = [each for each in self._sightings.by_number.values() if each.last_seen == seconds]
        for each in seen:
            if abs(way := each.centre - each.first_centre) > _BELT_SHARE * min(view.real, view.imag):
                self._heading = way / abs(way)
        self._places = {window: self._places.get(window, {}) for window in windows}
        for window, places in self._places.items():
            for each in seen if window.covers(captured) else ():
                if each not in places or each.frames <= FRAMES_TO_KNOW_MOTION:
                    places[each] = [each.centre - each.velocity * (captured - window.opened), each.centre]
                places[each][1] = each.centre
        needed = {each for places in self._places.values() for each in places}
        stale = [each for each in self._sightings.by_number.values() if each.has_left and each not in needed]
        self._sightings.forget(stale)
        known = self._sightings.by_number
        self._answered = {each: place for each, place in self._answered.items() if each.number in known}

    def answer(self, window: Window, record: Record, view: complex, is_closed: bool) -> Group | None:
        """None until the object is whole or the window has closed. A group may be empty."""
        places = self._places.get(window, {})
        known = [each for each in places if each.number in self._sightings.by_number]
        groups = group_labels(known, record, with_undecided=is_closed)
        ranked = [(self._distance(each.members, window, view), each) for each in groups]
        distance, group = min(ranked, key=lambda each: each[0], default=(math.inf, Group([])))
        if distance == math.inf:
            group = Group([])
        if not is_closed:
            if len(group.reads) < len(record.codes) or not group.is_settled(view):
                return None
            own = group.undecided_neighbours(record.gap) if len(record.codes) > 1 else []
            rivals = [each for each in known if not each.is_decided and each not in own]
            if any(self._distance([each], window, view) < distance for each in rivals):
                return None
            # Off the middle, it may be the next object coming in on a belt that has not been seen to move.
            is_sure = self._heading or self._zone or distance <= _ZONE_SHARE * min(view.real, view.imag) / 2
            if not is_sure and not all(each.knows_its_motion for each in group.members):
                return None
        self._answered |= {each: places[each][0] for each in group.members}
        return group

    def _distance(self, members: Sequence[Sighting], window: Window, view: complex) -> float:
        """From the zone's middle. Infinite outside the zone, and for an answered object moving on."""
        places = self._places[window]
        if any(
            abs(places[each][0] - self._answered[each]) > each.size / 2
            for each in members
            if each in self._answered
        ):
            return math.inf
        left, top, width, height = self._zone or (0, 0, view.real, view.imag)
        middle = complex(left + width / 2, top + height / 2)
        first, last = (_middle([places[each][end] for each in members]) - middle for end in (0, 1))
        heading = self._heading or next(
            (each.velocity / abs(each.velocity) for each in members if each.is_moving), 0
        )
        if heading and window.is_held and (first / heading).real < 0 <= (last / heading).real:
            first -= heading * (first / heading).real  # It passed the middle while the trigger was held.
        if self._zone:
            return abs(first) if abs(first.real) <= width / 2 and abs(first.imag) <= height / 2 else math.inf
        if not heading:
            return abs(first)
        along, length = abs((first / heading).real), abs(width * heading.real) + abs(height * heading.imag)
        return along if along <= _ZONE_SHARE * length / 2 else math.inf


def _middle(points: Sequence[complex]) -> complex:
    xs, ys = [each.real for each in points], [each.imag for each in points]
    return complex(min(xs) + max(xs), min(ys) + max(ys)) / 2
